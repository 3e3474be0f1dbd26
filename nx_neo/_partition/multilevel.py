"""The multilevel start: a partition into k communities, without the components too small to count.

Nodes gather into about 3k groups by modularity, those are merged greedily down to k, and the
result is refined at every level on the way back. A small graph gets several runs, and each is
combined with the best so far, which raises F1 on neighbour graphs by 0.005.
"""

import math

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._partition.bottlenecks import parts_between_bottlenecks
from nx_neo._partition.gains import Scoring
from nx_neo._partition.giants import MAJORITY, giant_size
from nx_neo._partition.levels import Level, Search
from nx_neo._partition.spectral import MOST_VECTORS, spectral_start

# A community of _PRIOR_NODES plus _PRIOR_SHARE of the mean size gets half credit for its low cut.
# Without the first, whiskers displace blocks of 25 nodes. Without the second, the median community
# of a collaboration network has half the size.
_PRIOR_NODES, _PRIOR_SHARE = 4, 0.03
# Two groups with a greater normalized cut between them are clearly one, and may merge into a giant.
# It is about the cut between the best halves of a sparse random graph.
_TIE = 0.4
# Here a giant also has this many times the mean size, since groups cannot be dealt out as evenly as
# nodes. With k=2 or 3, that lowers the cut of some small graphs by a tenth.
_COARSE_GIANT_RATIO = 1.5


def multilevel(
    graph: Graph, k: int, rng: np.random.Generator, workers: Workers, start: Indices | None = None
) -> Memberships:
    """Return k disjoint communities. The nodes of small components may be in none.

    `start` is one more partition to try: each node's community, or k for none.
    """
    search = Search(graph, k, _guarded_scoring(graph, k), rng, workers)
    top = search.coarsen()
    best = _partition(search, top)
    rivals = [_partition(search, search.coarsen()) for _ in range(search.restarts)]
    # Merging neighbours misses groups that only share their foes, and the faint blocks of a dense
    # graph. Eigenvectors find both.
    dense = start is None and 2 * len(graph.indices) > graph.n**2
    if (graph.signed or dense) and 1 < k <= min(MOST_VECTORS, graph.n // 2):
        start = spectral_start(graph, k, rng)
    if start is not None and np.bincount(start, minlength=k)[:k].all():
        rivals.append(search.refine(Level(graph), start))
    for rival in reversed(rivals):
        child = _partition(search, search.common_pieces(best, rival))
        best = max(best, rival, child, key=search.score)
    labels = parts_between_bottlenecks(search, top, best)
    return Memberships.from_labels(np.where(labels < k, labels, -1), k)


def _guarded_scoring(graph: Graph, k: int) -> Scoring:
    """Return the score that discounts whiskers and charges for giants."""
    n = round(graph.sizes.sum())
    return Scoring(
        nodes=n,
        volume=graph.degree.sum(),
        prior=_PRIOR_NODES + _PRIOR_SHARE * n / k,
        giant=max(giant_size(n, k, n), math.ceil(_COARSE_GIANT_RATIO * n / k)),
        majority=MAJORITY,
        tie=_TIE,
        size_penalty=k / n,
    )


def _partition(search: Search, top: Level) -> Indices:
    """Merge and refine. Moves can leave a community in pieces, so merge its pieces anew."""
    labels = search.refine(top, search.merge(top.graph))
    communities = Memberships.partition(labels, search.k + 1)
    pieces, count = renumber(search.graph.pieces(communities, search.workers))
    if count == search.k:
        return labels
    return search.merge(search.graph.contract(pieces, count, search.workers))[pieces]
