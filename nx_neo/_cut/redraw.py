"""Redraws communities by the cut alone, where they lie far above the model's scale."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask

SHARED = 0.4  # of a node's edge weight, in a second community
STRAY = 0.5  # of the share that the median node has in its best community


def by_links(graph: Graph, found: SoftCover, drawn: Mask, workers: Workers) -> SoftCover:
    """Give the `drawn` nodes every pair that they are linked to, with its share of their edges."""
    if not drawn.any():
        return found
    cover = found.memberships
    labels = graph.nearest(cover.labels(found.probability[found.chosen]), found.k)
    start = Memberships.from_labels(np.where(drawn, labels, -1), found.k)
    linked, links = graph.links(start, drawn)
    pairs = start.union(linked)
    share = linked.spread(links, pairs) / graph.degree[pairs.points]
    own = start.among(pairs)
    if not own.any():
        return found
    best = pairs.best(share + 1e-9 * own)
    placed = np.zeros(graph.n, bool)
    edges = share * np.diff(graph.indptr)[pairs.points]
    placed[pairs.points[best]] = (share[best] >= STRAY * np.median(share[best])) | (
        edges[best] >= 3
    )
    chosen = placed[pairs.points] & (
        own | (share >= SHARED) & (np.diff(graph.indptr) > 2)[pairs.points]
    )
    others = ~drawn[found.pairs.points]
    both = pairs.union(found.pairs.subset(others))
    new, probability, kept = pairs.among(both), np.empty(both.total), np.empty(both.total, bool)
    probability[new], probability[~new] = share, found.probability[others]
    kept[new], kept[~new] = chosen, found.chosen[others]
    return SoftCover(both, probability, kept).mainly_connected(graph, workers)
