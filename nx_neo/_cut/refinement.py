"""Lowers the cut of a cover that keeps the budget."""

import math
from dataclasses import replace

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.order import largest_first
from nx_neo._cut import limits
from nx_neo._cut.candidates import find_candidates
from nx_neo._cut.moves import Moves
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import descend, iterate
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support


def refine(
    graph: Graph,
    state: SparseClustering,
    budget: Budget,
    stopping: Stopping,
    sigma: float | None = None,
) -> Fit[SparseClustering]:
    """Take guarded NEO-K-Means steps, each followed by exact moves, until they stall.

    A number for `sigma` takes just the published steps, from a `state` that may break the budget.
    """
    if sigma is not None:
        kernel = replace(state.kernel, shift=sigma)
        fit = iterate(kernel.fit, state.memberships, budget, stopping, kernel.workers)
        return replace(fit, state=replace(fit.state, kernel=state.kernel))
    previous = math.inf

    def take(state: SparseClustering) -> SparseClustering:
        nonlocal previous
        least_fall = stopping.tol * state.objective
        settling = previous - state.objective < limits.SETTLING * least_fall
        previous = state.objective
        return step(graph, state, budget, least_fall, reassign=not settling)

    if stopping.tol:
        return descend(state, take, stopping)
    # Ties depend on how communities are numbered. A result that is passed back must meet the same.
    return descend(_largest_first(state), lambda state: _largest_first(take(state)), stopping)


def _largest_first(state: SparseClustering) -> SparseClustering:
    matrix = state.memberships.matrix()
    return state.kernel.fit(Memberships.from_matrix(matrix[:, largest_first(matrix)]))


def step(
    graph: Graph, state: SparseClustering, budget: Budget, least_fall: float, *, reassign: bool
) -> SparseClustering:
    """Take the step of NEO-K-Means with σ = 0 if that lowers the cut, and then exact moves."""
    # With tol=0 no move at all may be left, whichever pairs a sample would have listed.
    candidates = find_candidates(state, limits.STEP_CANDIDATES if least_fall > 0 else budget.k)
    moves = Moves(graph, candidates, budget)
    if reassign:
        prices = listed_prices(candidates.pairs, candidates.prices)
        moves.approach(select(prices, budget, state.kernel.workers))
        if not moves.lowered_cut():
            moves = Moves(graph, candidates, budget)
    moves.improve(least_fall)
    return moves.guarded_result()


def relax(graph: Graph, state: SparseClustering, budget: Budget) -> SparseClustering:
    """Solve the low-rank relaxation on the pairs near `state`, and round it within the guards."""
    candidates = find_candidates(state, limits.RELAXATION_CANDIDATES)
    rounded = relax_on_support(
        state.kernel, state.memberships, candidates.pairs, budget, limits.RELAXATION_STEPS
    )
    moves = Moves(graph, candidates, budget)
    moves.approach(rounded)
    moves.improve(limits.ROUNDING_TOL * state.objective)
    return moves.guarded_result()
