"""The three phases of a multilevel partition: coarsen, merge down to k, and refine on the way back.

All phases raise the score in `_score.pxd`. The label k marks the nodes that are left out.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, pack, sum_by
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


def by_pieces(graph: Graph, pieces: Indices, workers: Workers) -> Levels:
    """Contract the connected pieces of a partition, as `Graph.pieces` returns them."""
    pieces, count = renumber(pieces)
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
    *levels, (level, labels) = levels
    count, kept = level.n, np.ones(level.n, bool)
    while (excess := np.count_nonzero(kept) - k) > 0:
        if count <= limits.LEVEL_RATIO * level.n:
            levels.append((level, labels))
            level, labels = uncontracted(level.contract(labels, count, workers))
        partners, losses, volumes = best_partners(level, labels, count, scoring)
        alone = partners == np.arange(count)
        losses[alone if keep_all else ~kept] = np.inf
        choosers = np.argsort(losses, kind="stable")[: int(limits.MERGED_PER_ROUND * excess) or 1]
        kept[choosers[alone[choosers]]] = False
        merged, count = renumber(merge_partners(choosers, partners, volumes))
        labels, kept = merged[labels], of_groups(merged, kept, count)
    communities = np.where(kept, np.cumsum(kept) - 1, k).astype(np.int32)
    return [*levels, (level, labels), (level.contract(labels, count, workers), communities)]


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
    pairs, both = np.unique(pack(first, second), return_inverse=True)
    return by_pieces(
        graph, graph.pieces(Memberships.from_labels(both, len(pairs)), workers), workers
    )


def restarts(graph: Graph) -> int:
    """Return how many more runs a graph of this size can afford."""
    return min(limits.RESTART_WORK // (graph.n + len(graph.indices)), limits.RESTARTS)
