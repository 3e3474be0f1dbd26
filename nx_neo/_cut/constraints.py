"""Repairs a start that keeps the budget, but not the caller's fixed members or greatest size."""

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._neo.sparse import SparseClustering


def with_pinned(state: SparseClustering, pinned: Memberships, budget: Budget) -> Memberships:
    """Add the `pinned` pairs, and drop as many of the weakest others as the budget can spare."""
    cover = state.memberships.union(pinned)
    counts, sizes, kept = cover.counts.copy(), cover.sizes.copy(), np.ones(cover.total, bool)
    excess, spare = cover.total - budget.total, np.count_nonzero(counts) - budget.covered
    order = np.argsort(state.memberships.spread(state.links, cover), kind="stable")
    for pair in order[~pinned.among(cover)[order]].tolist():
        node, community = cover.points[pair], cover.clusters[pair]
        if excess and sizes[community] > 1 and (counts[node] > 1 or spare):
            kept[pair], excess, spare = False, excess - 1, spare - (counts[node] == 1)
            counts[node] -= 1
            sizes[community] -= 1
    if excess:
        raise ValueError("fixed needs more memberships than alpha and beta leave: raise alpha")
    return cover.subset(kept)


def within_size(
    graph: Graph, state: SparseClustering, most: int, pinned: Memberships
) -> Memberships:
    """Move the weakest members of communities above `most` nodes to others that have room."""
    cover = state.memberships
    room, clusters = most - cover.sizes, cover.clusters.copy()
    reached, links = graph.links(cover, cover.counts > 0)
    movable = np.flatnonzero((room < 0)[clusters] & ~pinned.among(cover))
    for pair in movable[np.argsort(state.links[movable], kind="stable")].tolist():
        if room[clusters[pair]] < 0:
            node = cover.points[pair]
            row = slice(*reached.indptr[node : node + 2])
            worth = (room > 0) * 1e-300
            worth[reached.clusters[row]] += links[row] * (room > 0)[reached.clusters[row]]
            worth[clusters[cover.indptr[node] : cover.indptr[node + 1]]] = 0
            if worth.any():
                room[clusters[pair]] += 1
                clusters[pair] = worth.argmax()
                room[clusters[pair]] -= 1
    if room.min() < 0:
        raise no_room(cover.k, most, cover.total)
    return cover.relabelled(clusters, cover.k)


def no_room(k: int, most: int, total: int) -> ValueError:
    """Return the error for a budget that communities of at most `most` nodes cannot hold."""
    return ValueError(
        f"the {k:,} communities of max_size={most} have no room for the {total:,} memberships "
        "that alpha and beta call for: raise max_size or beta, or lower alpha"
    )
