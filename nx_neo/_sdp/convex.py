"""The convex relaxation, through CVXPY."""

import warnings
from typing import Any

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.fit import Stopping
from nx_neo._core.typing import Floats
from nx_neo._sdp.instance import Instance

_INTERRUPTED = -5  # SCS takes over the signal for Ctrl-C, and reports it as this status
# A pair this much dearer than a whole clustering is left alone, whatever more it costs.
_PROHIBITIVE = 10


def solve_convex(
    instance: Instance, reached: float, stopping: Stopping
) -> tuple[Floats, float, bool]:
    """Return X = W^(−½)·Z·W^(−½), a lower bound on the optimum, and whether the solver converged.

    `reached` is the objective of some clustering.
    """
    cvxpy = require("cvxpy", "sdp", "solve_sdp")
    n, k, weights = instance.n, instance.k, instance.kernel.weights
    roots = np.sqrt(weights / weights.mean())
    costs = _costs(instance, roots, reached)
    unit = np.abs(costs).max() or 1
    X = cvxpy.Variable((n, n), PSD=True)
    f, g = cvxpy.Variable(n, bounds=[0, k]), cvxpy.Variable(n, bounds=[0, 1])
    row_sums, signs = f == X @ roots / roots, X >= 0
    budgets = [cvxpy.sum(f) == instance.total, cvxpy.sum(g) >= instance.covered, f >= g]
    problem = cvxpy.Problem(
        cvxpy.Minimize(cvxpy.sum(cvxpy.multiply(costs / unit, X))),
        [cvxpy.trace(X) == k, row_sums, signs, *budgets],
    )
    _solve(problem, stopping)
    bound = _dual_bound(instance, roots, costs, unit * row_sums.dual_value, unit * signs.dual_value)
    return X.value, bound, problem.status == cvxpy.OPTIMAL


def _costs(instance: Instance, roots: Floats, reached: float) -> Floats:
    """Return C, such that the objective is ⟨C, X⟩: half the weighted squared distances.

    The solver's error goes with the largest cost, so those between far groups are capped. As
    X ≥ 0, that can only lower the bound.
    """
    by_counts = np.outer(instance.kernel.diagonal / roots, roots)
    costs: Floats = (by_counts + by_counts.T) / 2 - instance.kernel.multiply(np.eye(instance.n))
    if reached > 0:
        costs = costs.clip(max=_PROHIBITIVE * reached * np.outer(roots, roots) / roots.min() ** 2)
    return costs


def _solve(problem: Any, stopping: Stopping) -> None:
    """Do what `problem.solve` does, in steps, so as to see the solver's own status."""
    options = {"eps_abs": stopping.tol, "eps_rel": stopping.tol, "max_iters": stopping.max_iter}
    data, chain, inverse = problem.get_problem_data("SCS", solver_opts=options)
    solution = chain.solve_via_data(problem, data, solver_opts=options)
    if solution["info"]["status_val"] == _INTERRUPTED:
        raise KeyboardInterrupt
    if solution["info"]["status_val"] < 0:
        raise RuntimeError(
            f"SCS found no solution ({solution['info']['status']}): "
            f"raise max_iter={stopping.max_iter}"
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the caller says more
        problem.unpack_results(solution, chain, inverse)


def _dual_bound(instance: Instance, roots: Floats, costs: Floats, y: Floats, N: Floats) -> float:
    """Return the Lagrange dual function, which bounds the optimum for any y and any N ≥ 0.

    With M = C − N − y·rᵀ/r, the objective is ⟨M, X⟩ + ⟨N, X⟩ + yᵀf ≥ k·λ_min(M) + min yᵀf.
    """
    M = costs - np.maximum(N, 0) - np.outer(y / roots, roots)
    eigenvalues = np.linalg.eigvalsh((M + M.T) / 2)
    # The least yᵀf is the two-step assignment: cover the cheapest points, then fill them up.
    y, ranks = np.sort(y), np.arange(instance.n)
    g = np.clip(instance.covered - ranks, 0, 1)
    room = instance.k - g
    f = g + np.clip(instance.total - instance.covered - (room.cumsum() - room), 0, room)
    sizes = instance.k * np.abs(eigenvalues).max() + np.abs(instance.kernel.diagonal).max()
    rounding = (instance.n + instance.total) * np.finfo(np.float64).eps * sizes
    return float(instance.k * eigenvalues[0] + y @ f - rounding)
