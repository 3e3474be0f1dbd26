"""Lowers the cut of a cover that keeps the budget.

The figures below are for collaboration networks, with k=32 and alpha=0.2, or k=100 and alpha=1.
"""

from dataclasses import dataclass, replace

import numpy as np

from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._cut.candidates import Candidates, cheap_candidates, open_candidates
from nx_neo._cut.moves import Moves
from nx_neo._cut.open_relaxation import relax_open_nodes
from nx_neo._cut.rules import Rules
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import descend, iterate
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support

# The unheld pairs that a step lists for each membership. Five times as many lower the cut by 0.1%.
_STEP_CANDIDATES = 0.2
# The same for LRSDP, which reaches further. Half as many raise the cut by 0.6%.
_RELAXATION_CANDIDATES = 1.0
# The gradient steps of LRSDP. Five lower F1 on planted covers by 0.005, and more end no lower.
_RELAXATION_STEPS = 8
_RIGID = 1e6  # a σ at which nothing moves; a greater one could overflow
_PINNED = -1e300  # below every true price, so that the assignment takes a pinned pair first


@dataclass(frozen=True)
class Refiner:
    """NEO-K-Means and LRSDP on one graph, within the `rules`.

    A number for `sigma` asks for just the published steps, without exact moves.
    """

    graph: Graph
    rules: Rules
    stopping: Stopping
    sigma: float | None

    def refine(self, state: SparseClustering) -> Fit[SparseClustering]:
        """Take steps until they stall.

        The first makes the assignment of NEO-K-Means with σ = 0, and then exact moves. Later ones
        make only exact moves, unless tol is 0: further assignments lower the cut by just 0.1%.
        """
        if self._nothing_to_trade(state):
            return Fit(state, [state.objective], converged=True)
        if self.sigma is not None and not self.rules.guided:
            # These steps obey no rules, and may start from a cover that breaks the budget.
            kernel, budget = replace(state.kernel, shift=self.sigma), self.rules.budget
            fit = iterate(kernel.fit, state.memberships, budget, self.stopping, kernel.workers)
            return replace(fit, state=replace(fit.state, kernel=state.kernel))
        return descend(state, lambda now: self._step(now, first=now is state), self.stopping)

    def relax(self, state: SparseClustering) -> SparseClustering:
        """Solve the low-rank relaxation on pairs near `state`, and round it within the rules."""
        if self._nothing_to_trade(state):
            return state
        candidates = self._candidates(state, _RELAXATION_CANDIDATES)
        budget, steps = self.rules.budget, _RELAXATION_STEPS
        if self.rules.open_pairs:
            open_nodes = self.rules.open_pairs.counts > 0
            rounded = relax_open_nodes(self.graph, candidates, open_nodes, budget, steps)
        else:
            members = state.memberships
            rounded = relax_on_support(state.kernel, members, candidates.pairs, budget, steps)
        moves = Moves(self.graph, candidates, self.rules)
        moves.approach(rounded)
        moves.improve(self.stopping.tol * state.objective)
        return state if moves.excess else moves.result()

    def _step(self, state: SparseClustering, first: bool) -> SparseClustering:
        least_fall = self.stopping.tol * state.objective
        # With tol=0 the result must leave no move at all, so every linked pair is listed.
        breadth = _STEP_CANDIDATES if least_fall > 0 else self.rules.budget.k
        candidates = self._candidates(state, breadth)
        moves = Moves(self.graph, candidates, self.rules)
        if first or not least_fall or self.sigma is not None:
            moves.approach(self._assignment(candidates))
            if moves.excess or moves.cut >= state.objective:
                moves = Moves(self.graph, candidates, self.rules)
        if self.sigma is None:
            moves.improve(least_fall)
        return moves.result()

    def _assignment(self, candidates: Candidates) -> Memberships:
        """Make the two-step assignment of NEO-K-Means among the candidates."""
        state, pairs = candidates.state, candidates.pairs
        spreads = (state.inner / state.volumes)[pairs.clusters]
        if self.sigma:
            spreads += min(self.sigma, _RIGID) * np.where(candidates.held, -1, 1)
        degrees = self.graph.degree[pairs.points]
        prices = (degrees * spreads - 2 * candidates.links) / state.volumes[pairs.clusters]
        prices[candidates.pinned] = _PINNED
        return select(listed_prices(pairs, prices), self.rules.budget, state.kernel.workers)

    def _candidates(self, state: SparseClustering, per_membership: float) -> Candidates:
        if self.rules.open_pairs:
            return open_candidates(state, self.rules.open_pairs)
        return cheap_candidates(state, per_membership)

    def _nothing_to_trade(self, state: SparseClustering) -> bool:
        """Tell whether all open pairs are held or none is, so that no change keeps the budget."""
        if not self.rules.open_pairs:
            return not self.graph.n  # a graph without edges has no nodes here
        held = state.memberships.among(self.rules.open_pairs)
        return bool(held.all() or not held.any())
