"""The levels above and below a cover.

Louvain's method at a falling resolution proposes nested groupings of the communities. A grouping
becomes a level if it shortens the description of the links between the communities below it. A
finer level divides the communities whose own edges that describes more briefly.
"""

from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._louvain.level import louvain_level
from nx_neo._model import constants
from nx_neo._model.edges import Edges, weight_classes
from nx_neo._model.model import Model, Prior
from nx_neo._model.splits import divide


class Level(NamedTuple):
    """A cover, and the community of the next coarser level that holds each of its own."""

    cover: Memberships
    parents: Indices | None


def levels_around(
    graph: Graph, cover: Memberships, strength: Floats, rng: np.random.Generator, workers: Workers
) -> list[Level]:
    """Return the levels from coarse to fine. One of them holds `cover` itself."""
    unmoved = np.arange(graph.n, dtype=np.int32)
    edges = Edges.of(graph, *weight_classes(graph.edge_weight), unmoved, workers)
    levels = [Level(cover, None)]
    for parents in _groupings(_community_links(edges, cover, strength, workers), rng, workers):
        below = levels[0].cover
        levels[:1] = Level(_unite(graph, below, parents), None), Level(below, parents)
    while True:
        finer, parents = divide(edges, cover, cover.sizes > 0, rng, workers)
        if finer.k < constants.LEVEL_GROWTH * cover.k:
            return levels
        levels.append(Level(cover := finer, parents))


def _community_links(edges: Edges, cover: Memberships, strength: Floats, workers: Workers) -> Graph:
    """Return the graph of the communities, in which each one's degree is its mass.

    An edge in no community links the main communities of its ends. A shared node links its main
    community to each other one just once: its edges there are no further evidence.
    """
    model = Model.of(edges, cover, Prior())
    between = np.flatnonzero(model.divide(workers).shares == 1)
    entries = 2 * edges.ranks[edges.marks[between]], edges.indices[between]
    outside = sp.csr_array((*entries, np.searchsorted(between, edges.indptr)), (cover.n,) * 2)
    main = cover.subset(cover.best(strength)).matrix()
    shared = main.T @ (cover.matrix() - main)
    links = Graph.from_matrix(sp.csr_array(main.T @ outside @ main + shared + shared.T))
    return replace(links, degree=np.maximum(model.mass, 1))


def _groupings(links: Graph, rng: np.random.Generator, workers: Workers) -> list[Indices]:
    """Return the parents of the communities, and of each level above, for the greatest saving."""
    merges, graphs = _dendrogram(links, rng, workers)
    # For each step that can be a level: the most that is saved up to it, and by which groupings.
    best: dict[int, tuple[float, list[Indices]]] = {0: (0.0, [])}
    for below, children in enumerate(graphs):
        parents, slight = np.arange(children.n, dtype=np.int32), 0.0
        for above in range(below + 1, len(graphs) if below in best else 0):
            parents = merges[above - 1][parents]
            saved, (so_far, chosen) = _saving(children, graphs[above], parents), best[below]
            if constants.LEVEL_GROWTH * graphs[above].n > children.n:
                # Too few merges for a level. Those that contain them must save more.
                slight = max(slight, saved)
            elif saved > slight and so_far + saved > best.get(above, best[0])[0]:
                best[above] = so_far + saved, [*chosen, parents]
    return max(best.values(), key=itemgetter(0))[1]


def _dendrogram(
    links: Graph, rng: np.random.Generator, workers: Workers
) -> tuple[list[Indices], list[Graph]]:
    """Merge ever more weakly linked communities; return each step's labels, and all graphs."""
    merges: list[Indices] = []
    graphs, resolution = [links], float(links.n)
    while links.n > 2 and np.count_nonzero(links.loops) < len(links.indices):
        labels, count = louvain_level(links, resolution, rng, workers, fewest=2)
        resolution /= constants.RESOLUTION_STEP
        if count < links.n:
            links = links.contract(labels, count, workers)
            if links.degree.max() > constants.LARGEST_PARENT * links.degree.sum():
                break
            merges.append(labels)
            graphs.append(links)
    return merges, graphs


def _saving(children: Graph, groups: Graph, parents: Indices) -> float:
    """Return the nats saved by giving each group its own rate of links, less the cost of saying so.

    Two children are linked in proportion to their degrees, as Poisson counts.
    """
    inside = np.maximum(groups.loops - sum_by(parents, children.loops, groups.n), 0) / 2
    total = (children.edge_weight.sum() - children.loops.sum()) / 2
    own = sum_by(parents, children.degree**2, groups.n)
    pairs = np.append(groups.degree**2 - own, groups.degree.sum() ** 2 - (groups.degree**2).sum())
    links = np.append(inside, max(total - inside.sum(), 0))
    expected = total * pairs / pairs.sum()
    gain = xlogy(links, links / np.maximum(expected, 1e-12)).sum()
    sizes = np.bincount(parents)
    cost = (
        constants.COMMUNITY_COST * np.count_nonzero(sizes > 1)
        - xlogy(sizes, sizes / children.n).sum()
    )
    return float(gain - cost)


def _unite(graph: Graph, cover: Memberships, parents: Indices) -> Memberships:
    """Unite each parent's communities, and the outliers that have most of their edges there."""
    united = cover.matrix() @ Memberships.from_labels(parents, int(parents.max()) + 1).matrix()
    level, outliers = Memberships.from_matrix(united), np.flatnonzero(cover.counts == 0)
    links = graph.matrix()[outliers] @ level.matrix()
    links.sort_indices()
    offers, labels = Memberships.from_matrix(links), np.full(cover.n, -1)
    joins = offers.best(links.data) & (links.data > graph.degree[outliers[offers.points]] / 2)
    labels[outliers[offers.points[joins]]] = offers.clusters[joins]
    return level.union(Memberships.from_labels(labels, level.k))
