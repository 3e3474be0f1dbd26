"""The three phases of a multilevel partition: coarsen, merge down to k, and refine on the way back.

All phases raise the score in `_score.pxd`. The label k marks the nodes that are left out.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._cut import limits
from nx_neo._cut._contraction import best_partners, merge_partners
from nx_neo._cut._local_moving import raise_score
from nx_neo._partition.louvain import louvain_level

Scoring: TypeAlias = dict[str, float]  # the fields of the struct in _score.pxd
# From the graph upwards: each level, and the labels that contract it to the next.
Levels: TypeAlias = list[tuple[Graph, Indices]]


class Partition(NamedTuple):
    """The community of each node, and the sum of the communities' scores."""

    score: float
    labels: Indices


def guarded_scoring(graph: Graph, k: int) -> Scoring:
    """Return the score that discounts whiskers and charges for giants."""
    n = round(graph.sizes.sum())
    mean = n / k
    return {
        "nodes": n,
        "volume": graph.degree.sum(),
        "prior": min(limits.PRIOR_NODES + limits.PRIOR_SHARE * mean, limits.WHISKER_RATIO * mean),
        "cap": max(
            limits.size_cap(Budget.of(n, k, 0, 0)), math.ceil(limits.COARSE_GIANT_RATIO * n / k)
        ),
        "majority": limits.MAJORITY,
        "tie": limits.TIE,
        "size_penalty": k / n,
    }


def coarsen(graph: Graph, k: int, rng: np.random.Generator, workers: Workers) -> Levels:
    """Contract by Louvain's method, until there are a few groups for each community.

    The last level is not contracted any further, so its labels are its nodes.
    """
    levels, top, wanted = [], graph, limits.GROUPS_PER_COMMUNITY * k
    while top.n > wanted:
        # At this resolution a community of up to twice the mean volume can still form whole.
        chance = np.full(top.n, (1 + k / 3) / top.degree.sum())
        labels, count = louvain_level(top, chance, rng, workers, wanted, limits.VISITS)
        if count > limits.STALLED * top.n:  # the few merges are of groups too small for modularity
            break
        levels.append((top, labels))
        top = top.contract(labels, count, workers)
    return [*levels, uncontracted(top)]


def by_pieces(graph: Graph, labels: Indices, workers: Workers) -> Levels:
    """Contract each connected piece of each group of nodes with the same label."""
    pieces, count = renumber(graph.pieces(Memberships.from_labels(*renumber(labels)), workers))
    return [(graph, pieces), uncontracted(graph.contract(pieces, count, workers))]


def uncontracted(graph: Graph) -> tuple[Graph, Indices]:
    """Return a last level, in which each node is its own group."""
    return graph, np.arange(graph.n, dtype=np.int32)


def merge(
    levels: Levels, k: int, scoring: Scoring, workers: Workers, keep_all: bool = False
) -> Levels:
    """Merge the nodes of the last level down to k. The new last labels are the communities.

    A node without neighbours cannot merge, and is left out if that loses least. `keep_all`
    forbids that, and needs a graph of at most k components.
    """
    levels, top = list(levels), levels[-1][0]
    kept = np.ones(top.n, bool)
    while (excess := np.count_nonzero(kept) - k) > 0:
        partners, losses = best_partners(top, scoring)
        losses[partners == np.arange(top.n) if keep_all else ~kept] = np.inf
        choosers = np.argsort(losses, kind="stable")[: int(limits.MERGED_PER_ROUND * excess) or 1]
        kept[choosers[partners[choosers] == choosers]] = False
        labels, count = renumber(merge_partners(choosers, partners, top.degree))
        if count == top.n:
            continue
        finer, to_top = levels[-1]
        if top.n > limits.LEVEL_RATIO * finer.n:  # too like the last level to be worth refining
            levels[-1] = finer, labels[to_top]
        else:
            levels.append((top, labels))
        top = top.contract(labels, count, workers)
        kept = np.bincount(labels, kept) > 0
    return [*levels, (top, np.where(kept, np.cumsum(kept) - 1, k).astype(np.int32))]


def refine_levels(levels: Levels, k: int, scoring: Scoring, rng: np.random.Generator) -> Partition:
    """Carry the communities of the last level down to the first, moving nodes at every level."""
    top, labels = levels[-1]
    inner = sum_by(labels, top.loops, k + 1)
    for level, to_coarser in reversed(levels[:-1]):
        labels = labels[to_coarser]
        scores = raise_score(level, labels, level.shuffled(rng), inner, scoring)
    return Partition(float(scores[:k].sum()), labels)


def common_pieces(graph: Graph, first: Indices, second: Indices, workers: Workers) -> Levels:
    """Contract what two partitions agree on, so that a third can take the best of both."""
    both = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]
    return by_pieces(graph, both.astype(np.int32), workers)


def restarts(graph: Graph) -> int:
    """Return how many more runs a graph of this size can afford."""
    return min(limits.RESTART_WORK // (graph.n + len(graph.indices)), limits.RESTARTS)
