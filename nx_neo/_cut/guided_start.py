"""Brings the model's cover within a budget, changing the pairs that it is least sure of."""

from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask, Offsets
from nx_neo._cut.candidates import Candidates, open_candidates
from nx_neo._cut.forcing import check_feasible, force_budget
from nx_neo._cut.growth import grow
from nx_neo._cut.moves import Moves
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.rules import Rules
from nx_neo._cut.start import cover_enough
from nx_neo._neo.sparse import SparseClustering


def guided_start(
    graph: Graph, found: SoftCover, fixed: Memberships, rules: Rules, workers: Workers
) -> SparseClustering:
    """Return the cover nearest to the chosen pairs of `found` that keeps the budget.

    Outliers are covered first, and then pairs are dropped or added. Each stage takes the open
    pairs, then the model's other pairs, and only then pairs that the model does not list.
    """
    kernel, budget, chosen = cut_kernel(graph, workers), rules.budget, found.memberships
    if found.k == budget.k and budget.kept_by(chosen) and chosen.sizes.max() <= rules.most:
        return kernel.fit(chosen)
    fixed, chosen = replace(fixed, k=budget.k), replace(chosen, k=budget.k)
    # A community that the model found below the least size need not grow.
    least = np.minimum(np.where(chosen.sizes, chosen.sizes, budget.n), rules.sizes.start)
    check_feasible(rules, fixed, least)
    offers = _Offers(graph, found, fixed, rules)

    state = kernel.fit(chosen.resized(budget.k))
    if (uncovered := budget.covered - np.count_nonzero(state.memberships.counts)) > 0:
        covering = offers.flipped(state, int(uncovered), only_outliers=True).memberships
        state = kernel.fit(cover_enough(graph, covering, rules))
    if missing := budget.total - state.memberships.total:
        state = grow(graph, offers.flipped(state, missing), rules)
    cover = state.memberships
    if budget.kept_by(cover) and ((least <= cover.sizes) & (cover.sizes <= rules.most)).all():
        return state
    dropped_first = offers.ranked(open_candidates(state, cover), ~fixed.among(cover), adding=False)
    preferred = cover.pairs[np.concatenate(dropped_first)[::-1]]
    return kernel.fit(force_budget(graph, fixed, preferred, least, rules))


class _Offers:
    """The pairs that the model lists, in the order in which a budget adds or drops them."""

    def __init__(self, graph: Graph, found: SoftCover, fixed: Memberships, rules: Rules) -> None:
        self._graph, self._found, self._rules = graph, found, rules
        self._unfixed = found.pairs.subset(~fixed.among(found.pairs))

    def flipped(
        self, state: SparseClustering, change: int, only_outliers: bool = False
    ) -> SparseClustering:
        """Add `change` pairs, or drop them if it is negative, as far as the rules allow."""
        candidates = open_candidates(state, self._unfixed)
        pairs, adding = candidates.pairs, change > 0
        wanted = candidates.held != adding
        if only_outliers:
            wanted &= pairs.best(self._found.pairs.spread(self._found.probability, pairs))
            wanted &= (state.memberships.counts == 0)[pairs.points]
        moves, left = Moves(self._graph, candidates, self._rules), abs(change)
        first, others = self.ranked(candidates, wanted, adding)
        for order in first, np.concatenate([first, others]):
            left -= moves.flip_in_order(order, left)
        return moves.result()

    def ranked(self, candidates: Candidates, wanted: Mask, adding: bool) -> tuple[Offsets, Offsets]:
        """Return the `wanted` pairs that are open, and the others, each in the order of use.

        The likeliest pair is added first, and the least likely dropped first. Equally likely pairs
        go by the share of their node's edge weight that they hold.
        """
        pairs, found, order = candidates.pairs, self._found, np.flatnonzero(wanted)
        probability = found.pairs.spread(found.probability, pairs)[order]
        share = candidates.links[order] / self._graph.degree[pairs.points[order]]
        order = order[np.lexsort((-share, -probability) if adding else (share, probability))]
        is_open = (self._rules.open_pairs or pairs).among(pairs)[order]
        return order[is_open], order[~is_open]
