"""The iteration, from one start or from the best of many."""

from itertools import cycle, islice
from operator import attrgetter
from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices
from nx_neo._neo.assignment import Prices
from nx_neo._neo.distances import Geometry
from nx_neo._neo.euclidean import Euclidean
from nx_neo._neo.iteration import iterate
from nx_neo._vectors.seeding import kmeans_plus_plus, reseeded

# Most steps of a run only creep, so many short trials cost less than a few whole runs.
_TRIAL_TOL = 0.001
_FEWEST_TRIALS, _MOST_TRIALS = 3, 30
_PRODUCTS_IN_ALL_TRIALS = 1 << 29  # in one step of each: about a tenth of a second
_PRODUCTS_PER_KERNEL_ENTRY = 8  # a pass over a kernel waits for memory
_PRODUCTS_PER_PRICE = 32  # what choosing among prices costs, beside making them
# Once so many trials have ended this close to the best, a better optimum is rare. Trials that head
# for one optimum stop about that far apart.
_AGREEING, _CLOSE = 4, _TRIAL_TOL / 2
# The trials take turns to trim these shares of the outliers that beta allows. Too little trimming
# seeds outliers and too much misses clusters; the objective tells which was right.
_TRIMMED = (0, 1, 1 / 3)


def refine(
    geometry: Geometry[Any], start: Memberships | Prices, budget: Budget, stopping: Stopping
) -> Fit[Any]:
    """Run NEO-K-Means from any start."""
    return iterate(geometry.fit, start, budget, stopping, geometry.workers)


def best_start(
    geometry: Geometry[Any],
    budget: Budget,
    far: Indices,
    trials: int | None,
    max_iter: int,
    rng: np.random.Generator,
) -> Memberships:
    """Return the best of short runs from k-means++, which avoids the `far` rows that beta allows.

    For None, there are as many `trials` as are cheap, or as it takes for several to agree. The
    best then moves one centre at a time, while that pays.
    """
    outliers = budget.n - budget.covered
    far, k = far[:outliers], min(budget.k, budget.n)
    starts = (
        kmeans_plus_plus(geometry, k, rng, far, int(share * (outliers - len(far))))
        for share in cycle(_TRIMMED)
    )
    if trials == 1:
        return next(starts)
    best, objectives, brief = None, [], Stopping(max_iter, _TRIAL_TOL)
    most = trials or _cheap_trials(geometry, budget.k)
    for start in islice(starts, most):
        fit = refine(geometry, start, budget, brief)
        best = min(best or fit, fit, key=attrgetter("objective"))
        objectives.append(fit.objective)
        close = best.objective + _CLOSE * abs(best.objective)
        if trials is None and sum(objective <= close for objective in objectives) >= _AGREEING:
            break
    assert best
    for _ in range(most):
        if (moved := reseeded(geometry, best.state, rng)) is None:
            break
        fit = refine(geometry, moved, budget, brief)
        if fit.objective >= best.objective - _CLOSE * abs(best.objective):
            break
        best = fit
    clusters: Memberships = best.state.memberships
    return clusters


def _cheap_trials(geometry: Any, k: int) -> int:
    if isinstance(geometry, Euclidean):
        products = k * geometry.X.size
    else:
        products = _PRODUCTS_PER_KERNEL_ENTRY * geometry.matrix.size
    products += _PRODUCTS_PER_PRICE * len(geometry.weights) * k
    return int(min(max(_PRODUCTS_IN_ALL_TRIALS // products, _FEWEST_TRIALS), _MOST_TRIALS))
