"""Spends spare memberships on the neighbours that communities gain most from."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import isotonic_regression

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import BLOCK_WORK, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut._growth import grow_communities
from nx_neo._cut.candidates import open_candidates
from nx_neo._cut.moves import Moves
from nx_neo._cut.rules import STALLED, Rules
from nx_neo._neo.sparse import SparseClustering


def grow(graph: Graph, state: SparseClustering, rules: Rules) -> SparseClustering:
    """Add memberships until the budget is spent, or the communities can take no more."""
    caps = _caps(state.memberships, rules)
    rules = replace(rules, giants_may_grow=True)  # the caps take the place of that rule
    while (missing := rules.budget.total - state.memberships.total) > 0:
        offers, gains = _offers(graph, state, missing, caps, rules.guided)
        if not len(offers):
            break
        by_pair = np.argsort(offers)
        offered = Memberships.from_pairs(offers[by_pair], graph.n, rules.budget.k)
        candidates, places = open_candidates(state, offered), np.empty(len(offers), np.int64)
        places[by_pair] = np.flatnonzero(~candidates.held)
        order = places[_best_first(gains, offers.astype(np.int32), missing)]
        moves = Moves(graph, candidates, rules)
        added, state = moves.flip_in_order(order, missing), moves.result()
        if missing - added > STALLED * missing:
            break
    return state


def _caps(start: Memberships, rules: Rules) -> Offsets:
    """Return the size up to which each community may grow.

    A giant may grow by the same factor as the budget, but the rest of the graph, which is outside
    the giant, may not shrink by more than that factor.
    """
    n, ratio = start.n, max(rules.budget.total / start.n, 1)
    unshared = np.bincount(start.clusters, 1 / start.counts[start.points])
    in_proportion = np.minimum(unshared * ratio, n - (n - unshared) / ratio)
    return np.asarray(np.ceil(in_proportion).clip(rules.giant, None).clip(0, rules.most), np.int64)


def _offers(
    graph: Graph, state: SparseClustering, missing: int, caps: Offsets, guided: bool
) -> tuple[Offsets, Floats]:
    """Return the pairs that the communities would take, each in its order, and their gains."""
    members = state.memberships
    # The offers add up to twice what is missing, so communities with good neighbours can take more.
    quotas = np.ceil(missing * (members.sizes / members.total + 1 / members.k)).astype(np.int64)
    quotas = np.clip(caps - members.sizes, 0, quotas)
    slots = np.concatenate([[0], np.cumsum(quotas, dtype=np.int64)])
    joiners, gains = np.zeros(slots[-1], np.int32), np.full(slots[-1], -np.inf)
    barred = (graph.edge_counts == 1) & guided  # the rules would refuse these
    work = (slots + members.by_cluster[0]) * (len(graph.indices) // graph.n)
    state.kernel.workers.map(
        partial(grow_communities, graph, state, barred, slots, joiners, gains),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    clusters = np.repeat(np.arange(members.k, dtype=np.int32), quotas)
    filled = gains > -np.inf
    return pack(joiners, clusters)[filled], gains[filled]


def _best_first(gains: Floats, clusters: Indices, wanted: int) -> Offsets:
    """Order the offers by gain, in a way that keeps those of each community in their order.

    A node that loses but opens the way to better ones is valued together with them: a community's
    gains become means over runs, so that they never rise.
    """
    offsets = 4.0 * clusters  # gains lie between −2 and 2, so no run spans two communities
    gains = isotonic_regression(gains - offsets, increasing=False).x + offsets
    if len(gains) > wanted:  # taking the best offers by community saves cache misses
        gains[gains > np.partition(gains, -wanted)[-wanted]] = np.inf
    return np.argsort(-gains, kind="stable")
