"""The iteration, from one start or from the best of many."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._neo.assignment import Prices
from nx_neo._neo.distances import Geometry
from nx_neo._neo.euclidean import Euclidean
from nx_neo._neo.iteration import iterate

# Most steps of a run only creep, so many short trials cost less than a few whole runs.
_TRIAL_TOL = 0.001
_FEWEST_TRIALS, _MOST_TRIALS = 3, 30
_PRODUCTS_IN_ALL_TRIALS = 1 << 29  # in one step of each
_PRODUCTS_PER_KERNEL_ENTRY = 8  # a pass over a kernel waits for memory
_PRODUCTS_PER_PRICE = 32  # what choosing among prices costs, beside making them


def count_trials(geometry: Any, k: int) -> int:
    """Return as many trials as are cheap."""
    if isinstance(geometry, Euclidean):
        products = k * geometry.X.size
    else:
        products = _PRODUCTS_PER_KERNEL_ENTRY * geometry.matrix.size
    products += _PRODUCTS_PER_PRICE * len(geometry.weights) * k
    return int(min(max(_PRODUCTS_IN_ALL_TRIALS // products, _FEWEST_TRIALS), _MOST_TRIALS))


def refine(
    geometry: Geometry[Any], start: Memberships | Prices, budget: Budget, stopping: Stopping
) -> Fit[Any]:
    """Run NEO-K-Means from any start."""
    return iterate(geometry.fit, start, budget, stopping, geometry.workers)


def refine_best(
    geometry: Geometry[Any],
    starts: Sequence[Memberships | Prices],
    budget: Budget,
    stopping: Stopping,
) -> Fit[Any]:
    """Refine the start that does best in a short trial."""
    if len(starts) == 1:
        return refine(geometry, starts[0], budget, stopping)
    brief = Stopping(stopping.max_iter, _TRIAL_TOL)
    trials = (refine(geometry, start, budget, brief) for start in starts)
    best = min(trials, key=attrgetter("objective"))
    return refine(geometry, best.state.memberships, budget, stopping)
