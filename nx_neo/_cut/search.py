"""The guarded search for a low cut that `sigma="auto"` runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Mask
from nx_neo._cut.growth import grow
from nx_neo._cut.guards import Limits, in_pieces, without_new_flaws
from nx_neo._cut.moves import Candidates, Moves
from nx_neo._neo.assignment import select
from nx_neo._neo.iteration import descend
from nx_neo._neo.sparse import SparseClustering, SparseKernel

_CANDIDATES_PER_MEMBERSHIP = 1.5
_ROUNDS_PER_STEP = 8
_COHESION = 0.85  # the share of a community that must stay in one connected piece
_SLOW_GROWTH = 0.9  # of the missing memberships still missing after a round: no more to be had


def cheapest_linked(state: SparseClustering, per_membership: float) -> Memberships:
    """Return each node's cheapest linked pair, and the cheapest others up to a multiple of all."""
    members = state.memberships
    total = int(per_membership * max(members.total, members.n))
    wider = Budget(members.n, members.k, total, members.n)
    return select(state.prices(linked_only=True), wider, state.kernel.workers)


class Search:
    """Brings a start within the budget and lowers its cut, making no degenerate community."""

    def __init__(
        self, graph: Graph, kernel: SparseKernel, start: Memberships, budget: Budget, limits: Limits
    ) -> None:
        self._graph, self._kernel, self._start, self._budget = graph, kernel, start, budget
        self._limits = limits

    def settle(self) -> SparseClustering:
        """Grow or shrink the start, which covers enough nodes, until it keeps the budget."""
        budget, kernel = self._budget, self._kernel
        state = kernel.fit(self._start)
        if self._start.total > budget.total:
            candidates = Candidates.around(state, self._start)
            moves = Moves(candidates, self._graph.loops, budget, self._limits)
            moves.balance()
            state = kernel.fit(moves.result())
        while (missing := budget.total - state.memberships.total) > 0:
            state = kernel.fit(grow(self._graph, state, budget.total, self._limits.caps))
            if budget.total - state.memberships.total > _SLOW_GROWTH * missing:
                break
        if budget.kept_by(state.memberships):
            return state
        # The guards cannot be kept. A shift of 1 makes the plain step hold on to what there is.
        cautious = replace(state, kernel=replace(kernel, shift=1.0))
        return kernel.fit(select(cautious.prices(), budget, kernel.workers))

    def refine(self, state: SparseClustering, stopping: Stopping) -> Fit[SparseClustering]:
        """Take NEO-K-Means steps until they stall, and then exact moves."""
        frozen = np.zeros(self._budget.k, bool)
        steps = [partial(self._batch_step, frozen), partial(self._exact_step, frozen, stopping.tol)]
        return descend(state, steps, stopping)

    def follow(
        self, state: SparseClustering, target: Memberships, frozen: Mask | None = None
    ) -> SparseClustering:
        """Get as near to `target` as the guards allow."""

        def edit(moves: Moves) -> None:
            moves.approach(target)
            moves.balance()

        return self._edited(Candidates.around(state, target), edit, frozen)

    def _batch_step(self, frozen: Mask, state: SparseClustering) -> SparseClustering:
        target = select(state.prices(linked_only=True), self._budget, self._kernel.workers)
        return self.follow(state, target, frozen)

    def _exact_step(self, frozen: Mask, tol: float, state: SparseClustering) -> SparseClustering:
        def edit(moves: Moves) -> None:
            for _ in range(_ROUNDS_PER_STEP):
                if moves.improve() <= tol * state.objective:
                    break

        others = cheapest_linked(state, _CANDIDATES_PER_MEMBERSHIP)
        return self._edited(Candidates.around(state, others), edit, frozen)

    def _edited(
        self, candidates: Candidates, edit: Callable[[Moves], None], frozen: Mask | None
    ) -> SparseClustering:
        """Apply `edit`, or change nothing if it cannot be done within the guards and the budget."""
        before = candidates.state.memberships
        moves: Moves

        def attempt(frozen: Mask) -> Memberships:
            nonlocal moves
            limits = self._limits.freezing(frozen, before.sizes)
            moves = Moves(candidates, self._graph.loops, self._budget, limits)
            edit(moves)
            return moves.result()

        after = without_new_flaws(before, attempt, self._kernel.workers, frozen, self._torn)
        if after is None or not self._budget.kept_by(after):
            return candidates.state
        return self._kernel.fit(after, moves.links())

    def _torn(self, memberships: Memberships) -> Mask:
        """Mark the communities that started in one piece and have come apart."""
        apart = in_pieces(self._graph, memberships, _COHESION, self._kernel.workers)
        return apart & self._cohesive if apart.any() else apart

    @cached_property
    def _cohesive(self) -> Mask:
        return ~in_pieces(self._graph, self._start, _COHESION, self._kernel.workers)
