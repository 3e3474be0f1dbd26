"""The multilevel start: a partition into k communities, without the components too small to count.

Nodes gather into about 3k groups by modularity, those are merged greedily down to k, and the
result is refined at every level on the way back. A small graph gets several runs, and each is
combined with the best so far.
"""

from operator import attrgetter

import numpy as np
import scipy.sparse as sp

from nx_neo._core.eigen import leading_eigenvectors, partition_by
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Indices
from nx_neo._cut import limits
from nx_neo._cut._local_moving import raise_score
from nx_neo._cut.guards import disconnected
from nx_neo._cut.levels import (
    Levels,
    Partition,
    Scoring,
    by_pieces,
    coarsen,
    common_pieces,
    guarded_scoring,
    merge,
    refine_levels,
    restarts,
    uncontracted,
)
from nx_neo._cut.plain_parts import plain_parts


def multilevel(
    graph: Graph,
    k: int,
    rng: np.random.Generator,
    workers: Workers,
    nested: tuple[Indices, Indices] | None = None,
) -> Memberships:
    """Return k disjoint communities. The nodes of small components may be in none.

    `nested` is one more start: each node's group, and each group's community or k.
    """
    scoring = guarded_scoring(graph, k)

    def partition(levels: Levels) -> Partition:
        found = refine_levels(merge(levels, k, scoring, workers), k, scoring, rng)
        return reconnect(graph, found, k, scoring, workers)

    levels = coarsen(graph, k, rng, workers)
    best = partition(levels)
    # Merging neighbours misses groups that only share their foes, and the faint blocks of a dense
    # graph. Eigenvectors find both.
    dense = not nested and 2 * len(graph.indices) > graph.n**2
    if (graph.signed or dense) and 1 < k <= min(limits.MOST_EIGENVECTORS, graph.n // 2):
        nested = np.arange(graph.n, dtype=np.int32), _spectral(graph, k, rng)
    if nested and not np.bincount(nested[1], minlength=k)[:k].all():
        nested = None
    for turn in range(max(restarts(graph), nested is not None)):
        if nested and not turn:
            groups = graph.contract(nested[0], len(nested[1]), workers)
            top = uncontracted(groups.contract(nested[1], k + 1, workers))
            rival = refine_levels([(graph, nested[0]), (groups, nested[1]), top], k, scoring, rng)
        else:
            rival = partition(coarsen(graph, k, rng, workers))
        child = partition(common_pieces(graph, best.labels, rival.labels, workers))
        best = max(best, rival, child, key=attrgetter("score"))
    plain = plain_parts(levels, best.labels, k, rng, workers)
    return _communities(best.labels if plain is None else plain, k)


def _spectral(graph: Graph, k: int, rng: np.random.Generator) -> Indices:
    """Partition by eigenvectors."""
    roots = np.sqrt(graph.degree)
    scale = sp.diags_array(1 / roots)
    with single_threaded_blas():
        _, vectors = leading_eigenvectors(scale @ graph.matrix() @ scale, k, 1e-3, rng)
        return partition_by(vectors, roots, k)[0]


def _communities(labels: Indices, k: int) -> Memberships:
    return Memberships.from_labels(np.where(labels < k, labels, -1), k)


def reconnect(
    graph: Graph,
    found: Partition,
    k: int,
    scoring: Scoring,
    workers: Workers,
) -> Partition:
    """Take apart the communities that moves have left in pieces, and merge down to k again."""
    groups = Memberships.from_labels(found.labels, k + 1)
    pieces = graph.pieces(groups, workers)
    if not disconnected(groups, pieces)[:k].any():
        return found
    levels = merge(by_pieces(graph, pieces, workers), k, scoring, workers)
    top, labels = levels.pop()
    # Each community is one node here, so nothing moves, and only the score is computed.
    scores = raise_score(top, labels, np.arange(top.n), sum_by(labels, top.loops, k + 1), scoring)
    for _, to_coarser in reversed(levels):
        labels = labels[to_coarser]
    return Partition(float(scores[:k].sum()), labels)
