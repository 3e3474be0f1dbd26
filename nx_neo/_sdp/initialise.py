"""LRSDP as an initialiser: a few steps from a clustering, rounded to another."""

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._neo.sparse import SparseKernel
from nx_neo._sdp.problem import DenseOperator, Problem
from nx_neo._sdp.projected import ProjectedSolver

# After so many steps the multipliers are updated, and the penalty grows by this factor. That is
# faster than in `low_rank`, because a start need not reach the optimum.
_STEPS_PER_UPDATE, _GROWTH = 20, 1.5
# Rounding cannot tell a solution this close from an exact one.
_TOL, _GAP = 1e-5, 0.05


def relax_on_support(
    kernel: SparseKernel, start: Memberships, support: Memberships, budget: Budget, steps: int
) -> Memberships:
    """Relax `start`, which keeps the budget, over the pairs of `support`, which holds it."""
    return _relax(Problem.on_support(kernel, support), start, budget, steps, kernel.workers)


def relax_densely(
    kernel: DenseOperator, start: Memberships, budget: Budget, steps: int, workers: Workers
) -> Memberships:
    """Relax `start`, which keeps the budget, over all n×k pairs."""
    return _relax(Problem.dense(kernel, budget.k), start, budget, steps, workers)


def _relax(
    problem: Problem, start: Memberships, budget: Budget, steps: int, workers: Workers
) -> Memberships:
    if problem.support.total == start.total:
        return start
    solver = ProjectedSolver(
        problem, problem.embed(start), budget.total, budget.covered, unit_columns=True
    )
    for done in range(0, steps, _STEPS_PER_UPDATE):
        if done:
            solver.tighten(_GROWTH)
        if solver.descend(min(_STEPS_PER_UPDATE, steps - done), _TOL) and solver.gap() < _GAP:
            break
    return problem.round(solver.point.u, budget, workers)
