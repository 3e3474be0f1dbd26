"""Hands over to the cut the nodes whose communities lie far above the model's scale."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask

SHARED = 0.4  # of a node's edge weight; with as much in a second community it is in both
STRAY = 0.5  # of the median node's share in its best community; with less it has no home,
AT_HOME = 3  # unless that is so many edges


def by_links(graph: Graph, found: SoftCover, drawn: Mask, workers: Workers) -> SoftCover:
    """Pair the `drawn` nodes with each community that they are linked to, by their share in it.

    The pairs that are chosen give the overlap and the outliers that NEO-K-Means will have.
    """
    if not drawn.any():
        return found
    labels = graph.nearest(found.memberships.labels(found.probability[found.chosen]), found.k)
    start = Memberships.from_labels(np.where(drawn, labels, -1), found.k)
    linked, links = graph.links(start, drawn)
    if not linked.total:
        return found
    pairs = start.union(linked)
    share = linked.spread(links, pairs) / np.maximum(graph.degree, 1e-300)[pairs.points]
    edges, best = np.diff(graph.indptr)[pairs.points], pairs.best(share)
    at_home = (share >= STRAY * np.median(share[best])) | (share * edges >= AT_HOME)
    placed = (pairs.subset(best & at_home).counts > 0)[pairs.points]
    chosen = placed & (start.among(pairs) | (share >= SHARED) & (edges > 2))

    others = ~drawn[found.pairs.points]
    both = pairs.union(found.pairs.subset(others))
    new, probability, kept = pairs.among(both), np.empty(both.total), np.empty(both.total, bool)
    probability[new], probability[~new] = share, found.probability[others]
    kept[new], kept[~new] = chosen, found.chosen[others]
    redrawn = SoftCover(both, probability, kept).mainly_connected(graph, workers)
    return redrawn if redrawn.memberships.sizes.all() else found
