"""Spends spare memberships on the neighbours that communities gain most from."""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._cut import limits
from nx_neo._cut._growth import grow_communities
from nx_neo._cut.guards import new_duplicates
from nx_neo._cut.rules import Rules
from nx_neo._neo.sparse import SparseClustering


def grow(graph: Graph, state: SparseClustering, rules: Rules) -> SparseClustering:
    """Add memberships until the budget is spent, or the communities can take no more."""
    start, budget = state.memberships, rules.budget
    # A giant may grow by the same factor as the budget, but the rest of the graph, which is outside
    # the giant, may not shrink by more than that factor.
    unshared = np.bincount(start.clusters, 1 / start.counts[start.points])
    ratio = max(budget.total / budget.n, 1)
    in_proportion = np.minimum(unshared * ratio, budget.n - (budget.n - unshared) / ratio)
    caps = np.ceil(in_proportion).astype(np.int64).clip(rules.giant, None).clip(None, rules.most)
    barred = (np.diff(graph.indptr) == 1) & rules.guided
    while (missing := budget.total - state.memberships.total) > 0:
        pairs, gains = _offers(graph, state, missing, caps, barred)
        grown = _take_best(state.memberships, pairs, gains, missing, rules, state.kernel.workers)
        state = state.kernel.fit(grown)
        if budget.total - grown.total > limits.STALLED * missing:
            break
    return state


def _offers(
    graph: Graph, state: SparseClustering, missing: int, caps: Offsets, barred: Mask
) -> tuple[Offsets, Floats]:
    """Return the pairs that the communities would take, each in its order, and their gains."""
    members = state.memberships
    # The offers add up to twice what is missing, so communities with good neighbours can take more.
    quotas = np.ceil(missing * (members.sizes / members.total + 1 / members.k)).astype(np.int64)
    quotas = np.clip(caps - members.sizes, 0, quotas)
    slots = np.concatenate([[0], np.cumsum(quotas, dtype=np.int64)])
    joiners, gains = np.zeros(slots[-1], np.int32), np.full(slots[-1], -np.inf)
    work = (slots + members.by_cluster[0]) * (len(graph.indices) // graph.n)
    state.kernel.workers.map(
        partial(grow_communities, graph, state, barred, slots, joiners, gains),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    clusters = np.repeat(np.arange(members.k, dtype=np.int32), quotas)
    filled = gains > -np.inf
    return pack(joiners, clusters)[filled], gains[filled]


def _take_best(
    before: Memberships, pairs: Offsets, gains: Floats, count: int, rules: Rules, workers: Workers
) -> Memberships:
    """Add the `count` best pairs, but none to a community that would become a near duplicate."""
    frozen = np.zeros(before.k, bool)
    for _ in range(limits.ROUNDS):
        offers = np.flatnonzero(~frozen[pairs.astype(np.int32)])
        if len(offers) > count:
            values = gains[offers]
            least = np.partition(values, -count)[-count]
            # Ties go to the earlier offer, so every community takes a prefix of its list.
            offers = np.concatenate([offers[values > least], offers[values == least]])[:count]
        after = before.union(Memberships.from_pairs(pairs[offers], before.n, before.k))
        flawed = new_duplicates(before, after, frozen, rules.similarity, workers)
        if not flawed.any():
            break
        frozen = frozen | flawed
    return after
