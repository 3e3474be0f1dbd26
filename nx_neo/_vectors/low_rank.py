"""LRSDP on all n×k pairs, solved to convergence: its start, its two methods and its rounding."""

from operator import attrgetter
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats
from nx_neo._input.vectors import read_kernel
from nx_neo._neo.iteration import Fit, iterate
from nx_neo._neo.kernel import kernel_geometry
from nx_neo._neo.solution import Solution
from nx_neo._sdp.alm import solve_published
from nx_neo._sdp.problem import Problem
from nx_neo._sdp.projected import ProjectedSolver
from nx_neo._vectors.instance import Instance
from nx_neo._vectors.seeding import kmeans_plus_plus
from nx_neo.cover import Cover

_RUNS = 10
_PROBES = 32
_STOPPING = Stopping(max_iter=300, tol=0)
_STEPS_PER_UPDATE = 100
_GROWTH, _MOST_GROWTH = 1.2, 1e9


def best_start(instance: Instance, rng: np.random.Generator) -> Memberships:
    """Return the best of several runs of the iteration from k-means++."""
    metric = _shifted(instance.kernel, rng)
    runs = (_refine(instance, kmeans_plus_plus(metric, instance.k, rng)) for _ in range(_RUNS))
    best: Memberships = min(runs, key=attrgetter("objective")).state.memberships
    return best


def solve_low_rank(
    instance: Instance, start: Memberships, method: str, stopping: Stopping
) -> tuple[Floats, Cover]:
    """Return V, and the clustering that it rounds and refines to."""
    problem = Problem.dense(instance, instance.k)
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

    rounded = problem.round(np.ravel(V.T / roots), instance.budget, instance.kernel.workers)
    solution = Solution(_refine(instance, rounded), instance.k, instance.alpha, instance.beta)
    return V, instance.space.cover(solution)


def _refine(instance: Instance, start: Memberships) -> Fit[Any]:
    return iterate(instance.kernel.fit, start, instance.budget, _STOPPING, instance.kernel.workers)


def _shifted(kernel: Any, rng: np.random.Generator) -> Any:
    """Return K + σW⁻¹, with the least σ ≥ 0 at which no distance to some probes is negative.

    k-means++ draws by distance, which under a graph's unshifted kernel is 0 or less for all pairs.
    """
    inverses = 1 / kernel.weights
    probes = rng.integers(len(inverses), size=_PROBES, dtype=np.int32)
    squared = kernel.to_points(probes).squared(0, len(inverses))
    sigma = (-squared / (inverses[:, None] + inverses[probes])).max()
    if sigma <= 0:
        return kernel
    shifted = read_kernel(kernel.matrix + sp.diags_array(sigma * inverses), "K")
    return kernel_geometry(shifted, kernel.weights, kernel.workers)
