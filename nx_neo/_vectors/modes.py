"""The modes of the rows: parts of their neighbour graph, united unless a valley lies between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, distinct, pack, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry
from nx_neo._tree.default import typical_partition
from nx_neo._vectors.neighbours import nearest_neighbours
from nx_neo._vectors.outliers import FEWEST, Fences
from nx_neo._vectors.sample import reweighted, to_means_of
from nx_neo._vectors.valleys import significant, valley_depths

_NEIGHBOURS = 15  # of each row; with 10, mean F1 on generated mixtures is within 0.01
# The standard errors of a valley at a cut that the tree did not choose. At 2.3, one set of small
# blobs in ten gets a cluster too many; at 4, types of cell are united.
_PLAIN = 3
_TINY = 1e-9  # keeps a weight from being 0
_ROUNDS = 8  # of the neighbour search, which is then exact up to 4,096 rows


def find_modes(
    geometry: Geometry[Any], weights: Floats, deviations: float, rng: np.random.Generator
) -> Fences:
    """Cluster distinct rows, so that a valley parts each cluster from its nearest one.

    The rows of `geometry` have weight 1, and each stands for so much of `weights`. Far rows are in
    no cluster.
    """
    n = len(weights)
    if n <= FEWEST:
        everything = Memberships.from_labels(np.zeros(n, np.int32), 1)
        return Fences.around(geometry, everything, deviations)
    neighbours, distances = nearest_neighbours(geometry, min(_NEIGHBOURS, n // 2), _ROUNDS, rng)
    evidence = _Evidence.of(weights, neighbours, distances)
    graph = _neighbour_graph(neighbours, distances, evidence.mass)

    def grown(parts: Memberships) -> Fences:
        return Fences.grown(geometry, parts, distances[:, FEWEST - 2], deviations)

    parts, branch = _first_parts(graph, grown, rng, geometry.workers)
    while True:
        # A far row would drag its part's mean away, so only the rows within the fences are tested.
        fences = grown(parts)
        pairs, density = _linked_pairs(graph, parts, geometry.workers)
        tested = _first_choices(pairs, density).any(axis=1)
        pairs, density = pairs[tested], density[tested]
        if not len(pairs):
            return fences
        depths = evidence.depths(geometry, fences.state.memberships, pairs)
        # A cut that the tree did not choose needs a plain valley.
        alike, chosen = depths < _PLAIN, branch[pairs[:, 0]] != branch[pairs[:, 1]]
        alike[chosen] = ~significant(depths[chosen])
        if not alike.any():
            return fences
        pairs = pairs[alike][_first_choices(pairs[alike], density[alike]).all(axis=1)]
        union = np.arange(parts.k)
        union[pairs[:, 1]] = pairs[:, 0]
        branch = branch[np.unique(union)]
        parts = Memberships.from_labels(*renumber(union[parts.clusters]))


def _neighbour_graph(neighbours: Indices, distances: Floats, mass: Floats) -> Graph:
    """Link each row to its neighbours with weight exp(−2·excess / mean excess).

    The excess is how much farther a neighbour is than the nearest one, as in UMAP. Without these
    weights a cluster of a few rows is lost among its links to other clusters. Links between light
    rows are weak, so that parts end where the weights are low.
    """
    n, count = neighbours.shape
    excess = distances - distances[:, :1]
    mean = excess.mean(axis=1, keepdims=True)
    links = np.exp(-2 * excess / np.where(mean > 0, mean, 1))
    # A link that is longer than all of its target's own is weakened in proportion.
    reach = distances[neighbours, -1]
    links *= np.divide(reach, distances, out=np.ones_like(reach), where=distances > reach) + _TINY
    links *= np.minimum(mass[:, None], mass[neighbours])
    matrix = sp.csr_array((links.ravel(), neighbours.ravel(), count * np.arange(n + 1)), (n, n))
    return Graph.from_matrix(sp.csr_array(matrix + matrix.T))


def _first_parts(
    graph: Graph, grown: Callable[[Memberships], Fences], rng: np.random.Generator, workers: Workers
) -> tuple[Memberships, Indices]:
    """Return small parts of the graph, and the branch of the tree's default that holds each.

    Parts are only ever united, and the default takes related types of cell for one. So its
    branches are also cut along the borders of Louvain's communities.
    """
    tree, default = typical_partition(graph, graph.components()[0], rng, workers)
    louvain = tree.louvain_partition()
    parts = _common_parts(default, louvain)
    # The tree can unite a tiny cluster with a huge one. So where most of a tip lies beyond the
    # fence of its part, those rows become a part of their own.
    far = grown(parts).state.memberships.counts == 0
    far &= (2 * np.bincount(tree.tip, far) >= tree.size)[tree.tip]
    parts = _common_parts(parts.clusters, np.where(far, tree.tip + 1, 0))
    return parts, of_groups(parts.clusters, default, parts.k)


def _common_parts(first: Indices, second: Indices) -> Memberships:
    """Group the rows that have the same label in both partitions."""
    names, labels = np.unique(pack(first, second), return_inverse=True)
    return Memberships.from_labels(labels, len(names))


def _linked_pairs(graph: Graph, parts: Memberships, workers: Workers) -> tuple[Indices, Floats]:
    """Return the m×2 pairs of linked parts, and their links over the product of their volumes."""
    contracted = graph.contract(parts.clusters, parts.k, workers)
    links = sp.triu(contracted.matrix(), 1, format="coo")
    pairs = np.column_stack([links.row, links.col])
    return pairs, links.data / contracted.degree[pairs].prod(axis=1)


def _first_choices(pairs: Indices, density: Floats) -> Mask:
    """Tell for each of the two parts of each pair whether this is its densest pair."""
    order = np.argsort(-np.repeat(density, 2), kind="stable")
    chosen = np.zeros(pairs.size, bool)
    chosen[order[np.unique(pairs.ravel()[order], return_index=True)[1]]] = True
    return chosen.reshape(-1, 2)


@dataclass(frozen=True)
class _Evidence:
    """What the weights of the distinct rows say about the density."""

    mass: Floats
    variance: Floats  # of the mass
    step: float  # of the grid that the rows lie on, or 0

    @classmethod
    def of(cls, weights: Floats, neighbours: Indices, distances: Floats) -> Self:
        """Count a row as one observation however heavy it is, unless the rows lie on a grid.

        Off a grid, it is chance that a row is there at all, so its variance is its mass squared.
        On a grid, the masses are a histogram. Their noise is that of counts, or more if they
        differ from the next cells in a way that a smooth shape does not explain.
        """
        # One heavy row is no peak, so no row counts for more than its heaviest neighbour.
        mass = np.minimum(weights, weights[neighbours].max(axis=1))
        mass = np.maximum(mass / mass.max(), _TINY)
        # On a grid, the nearest neighbour of most rows is exactly one step away.
        low, step = np.quantile(distances[:, 0], [0.1, 0.5])
        if not np.isclose(low, step, rtol=1e-3, atol=0):
            return cls(mass, mass**2, 0)
        beside = mass[neighbours[:, :2]]
        with np.errstate(invalid="ignore", divide="ignore"):  # equal masses have no correlation
            smooth = np.fmax(np.corrcoef(np.log(mass), np.log(beside).mean(axis=1))[0, 1], 0)
        roughness = (1 - smooth) * np.abs(mass[:, None] - beside).min(axis=1)
        return cls(mass, mass * np.maximum(roughness, mass.min()), step)

    def depths(self, geometry: Geometry[Any], parts: Memberships, pairs: Indices) -> Floats:
        """Return the depth of the valley between each pair of parts, on the line of their means."""
        geometry = reweighted(geometry, self.mass)
        state = geometry.fit(parts)
        sides = Memberships.from_labels(pairs.ravel(), parts.k).matrix()
        entries = (parts.matrix() @ sides.T).tocoo()
        row, side = entries.row, entries.col.astype(np.int32)
        mass = self.mass[row]

        # The squared distances from each entry's row to its own mean, and to the other mean.
        wanted = pack(row, pairs.ravel()[np.array([side, side ^ 1])])
        measured = Memberships.from_pairs(distinct(wanted.ravel()), parts.n, parts.k)
        squared = to_means_of(geometry, state, measured)
        own, other = squared[np.searchsorted(measured.pairs, wanted)]
        total = sum_by(side, mass, pairs.size)[side]
        # The squared distance between the means is the mean difference of those, on either side.
        apart = sum_by(side, mass * (other - own) / total, pairs.size)[::2]
        apart = np.where(apart > 0, apart, np.inf)
        # Leave each row out of its own mean. In many dimensions it pulls that mean so far that any
        # two halves of noise would look separate.
        own *= (total / np.where(total > mass, total - mass, total)) ** 2

        # Positions are in units of the distance between the means, from the first to the second.
        position = np.where(side % 2, other - own, own - other) / (2 * apart[side // 2])
        # Half a step is the least blur that leaves no valley between the cells of a grid.
        blur = self.step / 2 / np.sqrt(apart)
        return valley_depths(side, position, mass, self.variance[row], blur)
