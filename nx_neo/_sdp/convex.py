"""The convex relaxation, through CVXPY."""

import warnings

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.fit import Stopping
from nx_neo._core.typing import Floats
from nx_neo._vectors.instance import Instance


def solve_convex(instance: Instance, stopping: Stopping) -> tuple[Floats, bool]:
    """Return X = W^(−½)·Z·W^(−½), and whether the solver converged."""
    cvxpy = require("cvxpy", "sdp", "solve_sdp")
    n, k = instance.n, instance.k
    roots = np.sqrt(instance.weights / instance.weights.mean())
    # f = W⁻¹Ze is linear in X, so the whole objective is one inner product with it.
    by_counts = np.outer(instance.diagonal / roots, roots)
    costs = (by_counts + by_counts.T) / 2 - instance.multiply(np.eye(n))
    X = cvxpy.Variable((n, n), PSD=True)
    f, g = cvxpy.Variable(n, bounds=[0, k]), cvxpy.Variable(n, bounds=[0, 1])
    constraints = [
        cvxpy.trace(X) == k,
        X @ roots / roots == f,
        cvxpy.sum(f) == instance.total,
        cvxpy.sum(g) >= instance.covered,
        f >= g,
        X >= 0,
    ]
    objective = cvxpy.sum(cvxpy.multiply(costs / (np.abs(costs).max() or 1), X))
    problem = cvxpy.Problem(cvxpy.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the caller says more
        problem.solve(
            cvxpy.SCS, eps_abs=stopping.tol, eps_rel=stopping.tol, max_iters=stopping.max_iter
        )
    if X.value is None:
        raise RuntimeError(
            f"SCS found no solution ({problem.status}): raise max_iter={stopping.max_iter}"
        )
    return X.value, problem.status == cvxpy.OPTIMAL
