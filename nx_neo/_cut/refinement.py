"""Lowers the cut of a cover that keeps the budget."""

import math
from dataclasses import replace
from functools import partial

from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.order import largest_first
from nx_neo._cut import limits
from nx_neo._cut.candidates import Candidates, find_candidates, open_candidates
from nx_neo._cut.moves import Moves
from nx_neo._cut.open_relaxation import relax_open_nodes
from nx_neo._cut.rules import Rules
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import descend, iterate
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support


def refine(
    graph: Graph,
    state: SparseClustering,
    rules: Rules,
    stopping: Stopping,
    sigma: float | None = None,
) -> Fit[SparseClustering]:
    """Take guarded NEO-K-Means steps, each followed by exact moves, until they stall.

    A number for `sigma` takes just the published steps. A guided call takes them within its rules.
    Any other call takes them unguarded, from a `state` that may break the budget.
    """
    if _nothing_to_trade(state, rules):
        return Fit(state, [state.objective], converged=True)
    if sigma is not None and rules.open_pairs:
        return descend(
            state, partial(_shifted_step, graph, rules, rules.open_pairs, sigma), stopping
        )
    if sigma is not None:
        kernel = replace(state.kernel, shift=sigma)
        fit = iterate(kernel.fit, state.memberships, rules.budget, stopping, kernel.workers)
        return replace(fit, state=replace(fit.state, kernel=state.kernel))
    previous = math.inf

    def take(state: SparseClustering) -> SparseClustering:
        nonlocal previous
        least_fall = stopping.tol * state.objective
        settling = previous - state.objective < limits.SETTLING * least_fall
        previous = state.objective
        return step(graph, state, rules, least_fall, reassign=not settling)

    if stopping.tol or rules.guided:
        return descend(state, take, stopping)
    # Ties depend on how the communities are numbered. With tol=0, a result that is passed back must
    # not change, so every step numbers them as a result does.
    return descend(_largest_first(state), lambda state: _largest_first(take(state)), stopping)


def _largest_first(state: SparseClustering) -> SparseClustering:
    matrix = state.memberships.matrix()
    return state.kernel.fit(Memberships.from_matrix(matrix[:, largest_first(matrix)]))


def step(
    graph: Graph, state: SparseClustering, rules: Rules, least_fall: float, *, reassign: bool
) -> SparseClustering:
    """Take the step of NEO-K-Means with σ = 0 if that lowers the cut, and then exact moves."""
    # With tol=0 no move at all may be left, whichever pairs a sample would have listed.
    breadth = limits.STEP_CANDIDATES if least_fall > 0 else rules.budget.k
    candidates = _candidates(state, rules, breadth)
    moves = _reassigned(graph, candidates, rules) if reassign else None
    if not (moves and moves.lowered_cut()):
        moves = Moves(graph, candidates, rules)
    moves.improve(least_fall)
    return moves.guarded_result()


def relax(graph: Graph, state: SparseClustering, rules: Rules) -> SparseClustering:
    """Solve the low-rank relaxation on the pairs near `state`, and round it within the rules."""
    if _nothing_to_trade(state, rules):
        return state
    candidates = _candidates(state, rules, limits.RELAXATION_CANDIDATES)
    if rules.open_pairs:
        rounded = relax_open_nodes(graph, candidates, rules.open_pairs.counts > 0, rules.budget)
    else:
        rounded = relax_on_support(
            state.kernel, state.memberships, candidates.pairs, rules.budget, limits.RELAXATION_STEPS
        )
    moves = Moves(graph, candidates, rules)
    moves.approach(rounded)
    moves.improve(limits.ROUNDING_TOL * state.objective)
    return moves.guarded_result()


def _nothing_to_trade(state: SparseClustering, rules: Rules) -> bool:
    """Tell whether all open pairs are held or none is, so that no change can keep the budget."""
    if not rules.open_pairs:
        return False
    held = state.memberships.among(rules.open_pairs)
    return bool(held.all() or not held.any())


def _candidates(state: SparseClustering, rules: Rules, per_membership: float) -> Candidates:
    if rules.open_pairs:
        return open_candidates(state, rules.open_pairs)
    return find_candidates(state, per_membership)


def _reassigned(graph: Graph, candidates: Candidates, rules: Rules) -> Moves:
    """Make the two-step assignment among the candidates, as far as the rules allow."""
    moves, workers = Moves(graph, candidates, rules), candidates.state.kernel.workers
    prices = listed_prices(candidates.pairs, candidates.prices)
    moves.approach(select(prices, rules.budget, workers))
    return moves


def _shifted_step(
    graph: Graph, rules: Rules, open_pairs: Memberships, sigma: float, state: SparseClustering
) -> SparseClustering:
    return _reassigned(graph, open_candidates(state, open_pairs, sigma), rules).guarded_result()
