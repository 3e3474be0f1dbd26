"""The modes of the rows: parts of their neighbour graph, united unless a valley lies between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, distinct, pack, sum_by
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.tree import Tree
from nx_neo._vectors.neighbours import NEIGHBOURS, nearest_neighbours
from nx_neo._vectors.outliers import FEWEST, Fences, is_large
from nx_neo._vectors.sample import reweighted, to_means_of
from nx_neo._vectors.valleys import neck_depths, significant, valley_depths

# The standard errors of a valley at a cut that the tree did not choose. At 2.3, one set of small
# blobs in ten gets a cluster too many; at 4, types of cell are united.
_CLEAR = 3
_TINY = 1e-9  # keeps a weight from being 0
_ROUNDS = 8  # of the neighbour search, which is then exact up to 4,096 rows


def find_modes(
    geometry: Geometry[Any],
    weights: Floats,
    k: int | None,
    deviations: float,
    rng: np.random.Generator,
) -> Fences:
    """Cluster distinct rows, so that a valley parts each cluster from its nearest one.

    The rows of `geometry` have weight 1, and each stands for so much of `weights`. Far rows are in
    no cluster. A given `k` only shortens the search.
    """
    n = len(weights)
    if n <= FEWEST:
        everything = Memberships.everyone(n)
        return Fences.around(geometry, everything, deviations)
    neighbours, distances = nearest_neighbours(geometry, min(NEIGHBOURS, n // 2), _ROUNDS, rng)
    evidence = _Evidence.of(weights, neighbours, distances)
    graph = _neighbour_graph(neighbours, _link_weights(neighbours, distances, evidence.mass))
    reach = distances[:, -1]
    evenness = np.mean(distances[:, :-1].mean(axis=1) / np.where(reach > 0, reach, np.inf))

    def grown(parts: Memberships) -> Fences:
        return Fences.grown(geometry, parts, distances[:, FEWEST - 2], deviations)

    # If the graph falls into the k pieces that were asked for, there is nothing left to find.
    component, workers = graph.components()[0], geometry.workers
    if k and component.max() + 1 == k and is_large(np.bincount(component), n, k).all():
        fences = grown(Memberships.from_labels(component, k))
        if fences.state.memberships.total == n:
            return fences

    parts, branch = _first_parts(graph, Tree.of_parts(graph, component, rng, workers), grown)
    linked = graph.contract(parts.clusters, parts.k, workers)
    while True:
        # A far row would drag its part's mean away, so only the rows within the fences are tested.
        fences = grown(parts)
        pairs, density = _linked_pairs(linked)
        choices = _first_choices(pairs, density)
        tested = choices.any(axis=1)
        pairs, density, choices = pairs[tested], density[tested], choices[tested]
        if not len(pairs):
            return fences
        depths, facing = evidence.valleys(geometry, fences.state.memberships, pairs, choices)
        # A neck adds to the evidence of a valley, by Stouffer's method. That raises mean F1 on
        # cells and images by 0.04.
        necks = neck_depths(graph, parts, facing, pairs, evenness, workers)
        depths = np.maximum(depths, (depths + necks) / np.sqrt(2))
        # A cut that the tree did not choose needs a clear valley.
        alike, chosen = depths < _CLEAR, branch[pairs[:, 0]] != branch[pairs[:, 1]]
        alike[chosen] = ~significant(depths[chosen])
        if not alike.any():
            return fences
        pairs = pairs[alike][_first_choices(pairs[alike], density[alike]).all(axis=1)]
        union = np.arange(parts.k)
        union[pairs[:, 1]] = pairs[:, 0]
        branch = branch[np.unique(union)]
        labels, count = renumber(union)
        parts = Memberships.from_labels(labels[parts.clusters], count)
        linked = linked.contract(labels, count, workers)


def _neighbour_graph(neighbours: Indices, links: Floats) -> Graph:
    """Link each row to its neighbours. Two rows that list each other add up their links."""
    n, count = neighbours.shape
    starts = count * np.arange(n + 1, dtype=np.int32 if links.size < 2**31 else np.int64)
    one_way = sp.csr_array((links.ravel(), neighbours.ravel(), starts), (n, n))
    return Graph.from_matrix(one_way + one_way.T)


def _link_weights(neighbours: Indices, distances: Floats, mass: Floats) -> Floats:
    """Return exp(−2·excess / mean excess) for each neighbour of each row.

    The excess is how much farther a neighbour is than the nearest one, as in UMAP. Without these
    weights a cluster of a few rows is lost among its links to other clusters. Links between light
    rows are weak, so that parts end where the weights are low.
    """
    excess = distances - distances[:, :1]
    mean = excess.mean(axis=1, keepdims=True)
    links = np.exp(-2 * excess / np.where(mean > 0, mean, 1))
    # A link that is longer than all of its target's own is weakened in proportion. That raises mean
    # F1 on cells and images by 0.02.
    reach = distances[neighbours, -1]
    links *= np.divide(reach, distances, out=np.ones_like(reach), where=distances > reach) + _TINY
    return np.asarray(links * np.minimum(mass[:, None], mass[neighbours]))


def _first_parts(
    graph: Graph, tree: Tree, grown: Callable[[Memberships], Fences]
) -> tuple[Memberships, Indices]:
    """Return small parts of the graph, and the branch of the tree's default that holds each.

    Parts are only ever united, and the default takes related types of cell for one. So its
    branches are also cut along the borders of Louvain's communities.
    """
    default = tree.partition(most_valuable(tree, branch_values(tree), graph))
    parts = _common_parts(default, tree.louvain_partition())
    # The tree can unite a tiny cluster with a huge one. So where most of a tip lies beyond the
    # fence of its part, those rows become a part of their own. That raises mean F1 on tiny
    # clusters beside large ones by 0.02.
    far = grown(parts).state.memberships.counts == 0
    far &= (2 * np.bincount(tree.tip_of, far) >= tree.tip_sizes)[tree.tip_of]
    parts = _common_parts(parts.clusters, np.where(far, tree.tip_of + 1, 0))
    return parts, of_groups(parts.clusters, default)


def _common_parts(first: Indices, second: Indices) -> Memberships:
    """Group the rows that have the same label in both partitions."""
    names, labels = np.unique(pack(first, second), return_inverse=True)
    return Memberships.from_labels(labels, len(names))


def _linked_pairs(parts: Graph) -> tuple[Indices, Floats]:
    """Return the m×2 pairs of linked parts, and their links over the product of their volumes."""
    links = sp.triu(parts.matrix(), 1, format="coo")
    pairs = np.column_stack([links.row, links.col])
    return pairs, links.data / parts.degree[pairs].prod(axis=1)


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

    def valleys(
        self, geometry: Geometry[Any], parts: Memberships, pairs: Indices, choices: Mask
    ) -> tuple[Floats, Mask]:
        """Return the depth of the valley between each pair of parts, on the line of their means.

        Also mark the half of each part that faces its first choice, which `choices` names.
        """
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
        facing = np.zeros(parts.n, bool)
        facing[row[choices.ravel()[side] & (other - own < apart[side // 2])]] = True
        # Leave each row out of its own mean. In many dimensions it pulls that mean so far that any
        # two halves of noise would look separate.
        own *= (total / np.where(total > mass, total - mass, total)) ** 2

        # Positions are in units of the distance between the means, from the first to the second.
        position = np.where(side % 2, other - own, own - other) / (2 * apart[side // 2])
        # Half a step is the least blur that leaves no valley between the cells of a grid.
        blur = self.step / 2 / np.sqrt(apart)
        return valley_depths(side, position, mass, self.variance[row], blur), facing
