"""The multilevel start: a partition into k communities, without the components too small to count.

Nodes gather into about 3k groups by modularity, those are merged greedily down to k, and the
result is refined at every level on the way back. The label k marks what is left out.
"""

from operator import itemgetter
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.eigen import leading_eigenvectors, partition_by
from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Indices
from nx_neo._cut import limits
from nx_neo._cut._contraction import best_partners, merge_partners
from nx_neo._cut._local_moving import raise_score
from nx_neo._cut.guards import connected_pieces, disconnected
from nx_neo._partition.louvain import louvain_level

Scoring: TypeAlias = dict[str, float]  # the fields of the struct in _score.pxd
# From the graph upwards, each level with the labels that contract it to the next.
_Levels: TypeAlias = list[tuple[Graph, Indices]]
_Scored: TypeAlias = tuple[float, Indices]  # a partition's score, and its labels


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
    scoring = _scoring(graph, k)

    def partition(levels: _Levels, top: Graph) -> _Scored:
        found = refine_levels(merge(levels, top, k, scoring, workers), k, scoring, rng)
        return reconnect(graph, found, k, scoring, workers)

    best = partition(*coarsen(graph, k, rng, workers))
    restarts = min(limits.RESTART_WORK // (graph.n + len(graph.indices)), limits.RESTARTS)
    # Merging neighbours misses those with a common foe, and faint blocks of a dense graph.
    dense = not nested and 2 * len(graph.indices) > graph.n**2
    if (graph.signed or dense) and 1 < k <= min(limits.MOST_EIGENVECTORS, graph.n // 2):
        nested = np.arange(graph.n, dtype=np.int32), _spectral(graph, k, rng)
    if nested and not np.bincount(nested[1], minlength=k)[:k].all():
        nested = None
    for turn in range(max(restarts, nested is not None)):
        if nested and not turn:
            groups = graph.contract(nested[0], len(nested[1]), workers)
            top = groups.contract(nested[1], k + 1, workers), np.arange(k + 1, dtype=np.int32)
            rival = refine_levels([(graph, nested[0]), (groups, nested[1]), top], k, scoring, rng)
        else:
            rival = partition(*coarsen(graph, k, rng, workers))
        agreed = np.unique(best[1].astype(np.int64) * (k + 1) + rival[1], return_inverse=True)[1]
        pieces, count = connected_pieces(graph, agreed.astype(np.int32), workers)
        child = partition([(graph, pieces)], graph.contract(pieces, count, workers))
        best = max(best, rival, child, key=itemgetter(0))
    return _communities(best[1], k)


def _spectral(graph: Graph, k: int, rng: np.random.Generator) -> Indices:
    """Partition by eigenvectors."""
    roots = np.sqrt(graph.degree)
    scale = sp.diags_array(1 / roots)
    with single_threaded_blas():
        _, vectors = leading_eigenvectors(scale @ graph.matrix() @ scale, k, 1e-3, rng)
        return partition_by(vectors, roots, k)[0]


def _communities(labels: Indices, k: int) -> Memberships:
    return Memberships.from_labels(np.where(labels < k, labels, -1), k)


def _scoring(graph: Graph, k: int) -> Scoring:
    n = round(graph.sizes.sum())
    mean = n / k
    return {
        "nodes": n,
        "volume": graph.degree.sum(),
        "prior": min(limits.PRIOR_NODES + limits.PRIOR_SHARE * mean, limits.WHISKER_RATIO * mean),
        # Groups are too coarse to be dealt out as evenly as nodes.
        "cap": max(limits.size_cap(Budget.of(n, k, 0, 0)), -(-1.5 * n // k)),
        "majority": limits.MAJORITY,
        "tie": limits.TIE,
        "size_penalty": k / n,
    }


def coarsen(
    graph: Graph, k: int, rng: np.random.Generator, workers: Workers
) -> tuple[_Levels, Graph]:
    """Contract by Louvain's method, to a few groups a community. Return the top level apart."""
    levels, top, wanted = [], graph, limits.GROUPS_PER_COMMUNITY * k
    while top.n > wanted:
        # At this resolution a community of up to twice the mean volume can still form whole.
        chance = np.full(top.n, (1 + k / 3) / top.degree.sum())
        labels, count = louvain_level(top, chance, rng, workers, wanted, limits.VISITS)
        if count > limits.STALLED * top.n:  # it only joins what is too small for modularity
            break
        levels.append((top, labels))
        top = top.contract(labels, count, workers)
    return levels, top


def merge(levels: _Levels, top: Graph, k: int, scoring: Scoring, workers: Workers) -> _Levels:
    """Merge the nodes of `top` down to k. The labels of the last level are the communities."""
    levels, kept = [*levels, (top, np.arange(top.n, dtype=np.int32))], np.ones(top.n, bool)
    while (excess := np.count_nonzero(kept) - k) > 0:
        partners, losses = best_partners(top, scoring)
        losses[~kept] = np.inf
        choosers = np.argsort(losses, kind="stable")[: int(limits.MERGED_PER_ROUND * excess) or 1]
        kept[choosers[partners[choosers] == choosers]] = False
        labels, count = renumber(merge_partners(choosers, partners, top.degree))
        finer, to_top = levels[-1]
        if top.n > limits.LEVEL_RATIO * finer.n:  # too like the last level to be worth refining
            levels[-1] = finer, labels[to_top]
        else:
            levels.append((top, labels))
        top = top.contract(labels, count, workers)
        kept = np.bincount(labels, kept) > 0
    return [*levels, (top, np.where(kept, np.cumsum(kept) - 1, k).astype(np.int32))]


def refine_levels(levels: _Levels, k: int, scoring: Scoring, rng: np.random.Generator) -> _Scored:
    """Carry the communities down to the graph, moving nodes at every level; return their score."""
    top, labels = levels[-1]
    inner = sum_by(labels, top.loops, k + 1)
    for level, to_coarser in reversed(levels[:-1]):
        labels = labels[to_coarser]
        scores = raise_score(level, labels, level.shuffled(rng), inner, scoring)
    return float(scores[:k].sum()), labels


def reconnect(graph: Graph, found: _Scored, k: int, scoring: Scoring, workers: Workers) -> _Scored:
    """Take apart the communities that moves have left in pieces, and merge down to k again."""
    if not disconnected(graph, _communities(found[1], k), workers).any():
        return found
    pieces, count = connected_pieces(graph, found[1], workers)
    levels = merge([(graph, pieces)], graph.contract(pieces, count, workers), k, scoring, workers)
    top, labels = levels.pop()
    # Each community is one node here, so nothing moves.
    scores = raise_score(top, labels, np.arange(top.n), sum_by(labels, top.loops, k + 1), scoring)
    for _, to_coarser in reversed(levels):
        labels = labels[to_coarser]
    return float(scores[:k].sum()), labels
