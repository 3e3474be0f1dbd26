"""The modes of distinct rows: parts of their neighbour graph, united unless a valley parts them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, distinct, pack, sum_by
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.distances import Geometry, between_means
from nx_neo._tree.default import typical_partition
from nx_neo._vectors.neighbours import nearest_neighbours
from nx_neo._vectors.outliers import FEWEST, Fences
from nx_neo._vectors.sample import reweighted
from nx_neo._vectors.valleys import valley_depths

_NEIGHBOURS, _ROUNDS = 15, 8
_DECAY = 2
_WITNESSES = 0
_REFINE = 2
TOP=1
LLOYD=0
CUT=0
Q=0.02
VF=1
from scipy.special import ndtri
NONE=True


def find_modes(
    geometry: Geometry[Any], weights: Floats, deviations: float, rng: np.random.Generator
) -> Fences:
    """Cluster distinct rows of weight 1, which stand for `weights`. Far rows are in no cluster."""
    n = len(weights)
    if n <= FEWEST:
        return Fences.around(geometry, Memberships.from_labels(np.zeros(n, np.int32), 1), deviations)
    neighbours, distances = nearest_neighbours(geometry, min(_NEIGHBOURS, n // 2), _ROUNDS, rng)
    evidence = _Evidence.of(weights, neighbours, distances)
    graph = _neighbour_graph(neighbours, distances, evidence.mass)
    tree, labels = typical_partition(graph, graph.components()[0], rng, geometry.workers)
    if _REFINE == 1:
        labels = tree.tip
    if _REFINE == 2:
        coarse = tree.partition(np.append(np.ones(tree.tips, bool), tree.level == 0))
        labels = np.unique(pack(labels, coarse), return_inverse=True)[1]
    parts = Memberships.from_labels(labels, int(labels.max()) + 1)
    memo = None
    while True:
        fences = Fences.grown(geometry, parts, distances[:, FEWEST - 2], deviations)
        first, second, density = _adjacent_pairs(graph, parts)
        if not len(first):
            return fences
        depths = evidence.depths(geometry, fences.state.memberships, first, second)
        z = np.sort(depths[_ranks(first, second, density).min(axis=0) == 0])[::-1]
        need = -ndtri(Q * np.arange(1, len(z) + 1) / len(z))
        DEEP = need[np.append(True, (z >= need)[1:]).nonzero()[0][-1]]
        VETO = DEEP * VF
        shallow = depths < DEEP
        if memo is None:
            rep = parts.by_cluster[1][parts.by_cluster[0][:-1]]
            vol = parts.matrix().T @ graph.degree
            memo = parts, first, second, depths, density * vol[first] * vol[second]
        elif VETO:
            p0, f0, s0, d0, w0 = memo
            now = (p0.matrix().T @ parts.matrix()).toarray()
            now = np.where(now.max(1) > 0, now.argmax(1), parts.k)
            T, W = np.zeros((2, parts.k + 1, parts.k + 1))
            np.add.at(T, (now[f0], now[s0]), d0 * w0)
            np.add.at(W, (now[f0], now[s0]), w0)
            shallow &= ((T + T.T) < VETO * (W + W.T))[first, second] | (NONE & ((W + W.T)[first, second] == 0))
        if not shallow.any():
            return fences
        parts = _united(parts, first[shallow], second[shallow], density[shallow])
        if LLOYD:
            inside = fences.state.memberships
            lab = parts.labels(np.ones(n))
            st = geometry.fit(inside.relabelled(lab[inside.points], parts.k))
            near = geometry.to_means(st).nearest(geometry.workers)[0]
            parts = Memberships.from_labels(*renumber(near))


def _neighbour_graph(neighbours: Indices, distances: Floats, mass: Floats) -> Graph:
    """Link each row to its neighbours, the more weakly the farther they are beyond the nearest."""
    n, count = neighbours.shape
    beyond = distances - distances[:, :1]
    usual = beyond.mean(axis=1, keepdims=True)
    links = np.exp(-_DECAY * beyond / np.where(usual > 0, usual, 1))
    links *= np.minimum(mass[:, None], mass[neighbours])
    matrix = sp.csr_array((links.ravel(), neighbours.ravel(), count * np.arange(n + 1)), (n, n))
    return Graph.from_matrix(sp.csr_array(matrix + matrix.T))


def _adjacent_pairs(graph: Graph, parts: Memberships) -> tuple[Indices, Indices, Floats]:
    """Pair each part with the few that it is most densely linked to, and return that density."""
    members = parts.matrix()
    links = sp.triu(members.T @ graph.matrix() @ members, 1, format="coo")
    volume = members.T @ graph.degree
    density = links.data / volume[links.row] / volume[links.col]
    chosen = _ranks(links.row, links.col, density).min(axis=0) < TOP
    return links.row[chosen], links.col[chosen], density[chosen]


def _ranks(first: Indices, second: Indices, density: Floats) -> Any:
    """Return each pair's rank among the pairs of its first part, and of its second: 0 is densest."""
    part, pair = np.concatenate([first, second]), np.tile(np.arange(len(first)), 2)
    order = np.lexsort((pair, -density[pair], part))
    return (np.argsort(order) - np.searchsorted(part[order], part)).reshape(2, -1)


def _united(parts: Memberships, first: Indices, second: Indices, density: Floats) -> Memberships:
    """Unite the pairs whose two parts are each other's first choice."""
    mutual, into = _ranks(first, second, density).max(axis=0) == 0, np.arange(parts.k)
    into[second[mutual]] = first[mutual]
    labels, count = renumber(into)
    return parts.relabelled(labels[parts.clusters], count)


@dataclass(frozen=True)
class _Evidence:
    """What each distinct row tells of the density: so many observations, with some variance."""

    mass: Floats
    variance: Floats
    step: float
    nearest: Indices

    @classmethod
    def of(cls, weights: Floats, neighbours: Indices, distances: Floats) -> Self:
        mass = np.minimum(weights, weights[neighbours].max(axis=1))
        mass = np.maximum(mass / mass.max(), 1e-12)
        least, step = np.quantile(distances[:, 0], [0.1, 0.5])
        if step > least * (1 + 1e-3):
            return cls(mass, mass**2, 0, neighbours[:, :_WITNESSES])
        noise = np.abs(mass - mass[neighbours[:, :2]].mean(axis=1))
        return cls(mass, mass * np.maximum(noise, mass.min()), step, neighbours[:, :_WITNESSES])

    def depths(
        self, geometry: Geometry[Any], parts: Memberships, first: Indices, second: Indices
    ) -> Floats:
        """Return the depth of the valley between each pair, on the line through their means."""
        weighted = reweighted(geometry, self.mass)
        state, label = weighted.fit(parts), parts.labels(np.ones(parts.total))
        ends = np.column_stack([first, second]).ravel()
        sides = Memberships.from_labels(ends, parts.k).matrix().T
        seen = np.column_stack([label, label[self.nearest]])
        seen[label < 0] = -1
        rows = np.nonzero(seen >= 0)[0]
        near = Memberships.from_pairs(distinct(pack(rows, seen[seen >= 0])), parts.n, parts.k)
        entries = (near.matrix() @ sides).tocoo()
        row, side = entries.row, entries.col.astype(np.int32)
        keep = label[row] != ends[side ^ 1]
        row, side = row[keep], side[keep]
        wanted = np.concatenate([pack(row, ends[side & ~1]), pack(row, ends[side | 1])])
        pairs = Memberships.from_pairs(distinct(wanted), parts.n, parts.k)
        squared = weighted.to_means(state).of_pairs(pairs, geometry.workers)
        own = label[pairs.points] == pairs.clusters
        masses = sum_by(parts.clusters, self.mass[parts.points], parts.k)[pairs.clusters[own]]
        rest = masses - self.mass[pairs.points[own]]
        squared[own] *= (masses / np.where(rest > 0, rest, masses)) ** 2
        to_first, to_second = squared[np.searchsorted(pairs.pairs, wanted)].reshape(2, -1)
        apart = between_means(weighted, state)[first, second]
        apart = np.where(apart > 0, apart, np.inf)
        position = (to_first - to_second) / (2 * apart[side // 2])
        blur = self.step / 2 / np.sqrt(apart)
        return valley_depths(side, position, self.mass[row], self.variance[row], blur)
