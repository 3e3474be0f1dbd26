"""LRSDP on all n×k pairs, solved to convergence by either method, and rounded."""

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._sdp.alm import solve_published
from nx_neo._sdp.instance import Instance
from nx_neo._sdp.problem import Problem
from nx_neo._sdp.projected import ProjectedSolver

# A penalty that grows slowly, with many steps between, leaves time to reach the published optima.
_STEPS_PER_UPDATE, _GROWTH = 100, 1.2
_MOST_GROWTH = 1e9  # beyond it, rounding in the penalty would drown the objective


def solve_low_rank(
    instance: Instance, start: Memberships, method: str, stopping: Stopping, budget: Budget
) -> tuple[Floats, Memberships]:
    """Return V, and the clustering within `budget` that it rounds to."""
    problem = Problem.dense(instance.kernel, instance.k)
    roots = np.sqrt(problem.weights)

    def as_matrix(u: Floats) -> Floats:
        return np.transpose(u.reshape(instance.k, instance.n) * roots)

    u = problem.embed(start)
    if method == "alm":
        _, scale = problem.price_level(u, problem.multiply(u))
        V = solve_published(instance, as_matrix(u), scale, stopping)
    else:
        solver = ProjectedSolver(problem, u, instance.total, instance.covered, unit_columns=False)
        for _ in range(stopping.max_iter):
            if solver.descend(_STEPS_PER_UPDATE, stopping.tol**2) and solver.gap() <= stopping.tol:
                break
            solver.tighten(_GROWTH if solver.penalty < _MOST_GROWTH * solver.scale else 1)
        V = as_matrix(solver.point.u)
    return V, problem.round(np.ravel(V.T / roots), budget, Workers())
