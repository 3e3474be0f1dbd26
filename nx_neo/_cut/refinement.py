"""Lowers the cut of a cover that keeps the budget."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._cut.guards import ATTEMPTS, disconnected, new_duplicates
from nx_neo._cut.moves import Candidates, Moves
from nx_neo._neo.assignment import select
from nx_neo._neo.iteration import descend, iterate
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support

_CANDIDATES_PER_MEMBERSHIP = 1.5
_ROUNDS_PER_STEP = 8
_SUPPORT_PER_MEMBERSHIP = 2
_RELAXATION_STEPS = 30


def refine(
    graph: Graph,
    state: SparseClustering,
    budget: Budget,
    stopping: Stopping,
    sigma: float | None = None,
) -> Fit[SparseClustering]:
    """Take guarded NEO-K-Means steps until they stall, and then exact moves.

    A number for `sigma` takes just the published steps, from a `state` that may break the budget.
    """
    if sigma is not None:
        kernel = replace(state.kernel, shift=sigma)
        fit = iterate(kernel.fit, state.memberships, budget, stopping, kernel.workers)
        return replace(fit, state=replace(fit.state, kernel=state.kernel))

    def batch(state: SparseClustering) -> SparseClustering:
        return batch_step(graph, state, budget)

    def exact(state: SparseClustering) -> SparseClustering:
        moved = exact_step(graph, state, budget, stopping.tol)
        # Moves may have opened the way for a batch step: only where both fail is the end.
        return moved if moved.objective < state.objective else batch(state)

    return descend(state, [batch, exact], stopping)


def relax(graph: Graph, state: SparseClustering, budget: Budget) -> SparseClustering:
    """Solve the low-rank relaxation on the pairs near `state`, and round it within the guards."""
    support = state.memberships.union(cheapest_linked(state, _SUPPORT_PER_MEMBERSHIP))
    rounded = relax_on_support(state.kernel, state.memberships, support, budget, _RELAXATION_STEPS)
    return follow(graph, state, rounded, budget)


def batch_step(graph: Graph, state: SparseClustering, budget: Budget) -> SparseClustering:
    """Take the step of NEO-K-Means with σ = 0, as far as the guards allow."""
    target = select(state.prices(linked_only=True), budget, state.kernel.workers)
    return follow(graph, state, target, budget)


def exact_step(
    graph: Graph, state: SparseClustering, budget: Budget, tol: float
) -> SparseClustering:
    """Make single moves and swaps, each judged by its exact effect on the cut."""

    def edit(moves: Moves) -> None:
        for _ in range(_ROUNDS_PER_STEP):
            if moves.improve() <= tol * state.objective:
                break

    others = cheapest_linked(state, _CANDIDATES_PER_MEMBERSHIP)
    return _guarded(graph, Candidates.around(state, others), budget, edit)


def follow(
    graph: Graph, state: SparseClustering, target: Memberships, budget: Budget
) -> SparseClustering:
    """Get as near to `target` as the guards allow."""
    candidates = Candidates.around(state, target)
    return _guarded(graph, candidates, budget, partial(Moves.approach, target=target))


def cheapest_linked(state: SparseClustering, per_membership: float) -> Memberships:
    """Return each node's cheapest linked pair, and the cheapest others up to a multiple of all."""
    members = state.memberships
    total = int(per_membership * max(members.total, members.n))
    wider = Budget(members.n, members.k, total, members.n)
    return select(state.prices(linked_only=True), wider, state.kernel.workers)


def _guarded(
    graph: Graph, candidates: Candidates, budget: Budget, edit: Callable[[Moves], None]
) -> SparseClustering:
    """Apply `edit`, redone with each community frozen that it duplicates or disconnects.

    Nothing changes if that cannot be done within the budget.
    """
    before, workers = candidates.state.memberships, candidates.state.kernel.workers
    frozen = np.zeros(budget.k, bool)
    for _ in range(ATTEMPTS):
        moves = Moves(graph, candidates, budget, frozen)
        edit(moves)
        after = moves.result()
        flawed = disconnected(graph, after.memberships, workers)
        if flawed.any():
            flawed = flawed & ~disconnected(graph, before, workers)
        flawed = flawed | new_duplicates(before, after.memberships, frozen, workers)
        if not flawed.any():
            return after if budget.kept_by(after.memberships) else candidates.state
        frozen = frozen | flawed
    return candidates.state
