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
from nx_neo._neo.sparse import SparseKernel
from nx_neo._vectors.sample import marked, sample_of
from nx_neo._vectors.seeding import kmeans_plus_plus, reseeded

MAX_ITER = 300  # runs on clusters that touch can need over 100 steps
TOL = 1e-6  # the objective is mostly noise that no step removes, so real gains are small shares
# Most steps of a run only creep, so many short trials cost less than a few whole runs.
TRIAL_TOL = 0.001
_FEWEST_TRIALS, _MOST_TRIALS = 3, 30  # with ten, the objective ends up to 0.6% higher
_PRODUCTS_IN_ALL_TRIALS = 1 << 29  # in one step of each: about a tenth of a second
_PRODUCTS_PER_KERNEL_ENTRY = 8  # a pass over a kernel waits for memory
_PRODUCTS_PER_PRICE = 32  # what choosing among prices costs, beside making them
# Once so many trials have ended this close to the best, a better optimum is rare. Trials that head
# for one optimum stop about that far apart.
_AGREEING, _CLOSE = 4, TRIAL_TOL / 2
# The trials take turns to trim these shares of the outliers that beta allows. Too little trimming
# seeds outliers and too much misses clusters; the objective tells which was right. Without trimming
# it ends 7% higher on blobs in uniform noise, and without the third share 0.6% higher.
_TRIMMED = (0, 1, 1 / 3)
# Starts are tried on a sample: this share of the rows, but enough in all and for each cluster.
_SAMPLED_SHARE, _FEWEST_ROWS, _ROWS_PER_CLUSTER = 1 / 16, 2048, 64


def refine(
    geometry: Geometry[Any], start: Memberships | Prices, budget: Budget, stopping: Stopping
) -> Fit[Any]:
    """Run NEO-K-Means from any start."""
    return iterate(geometry.fit, start, budget, stopping, geometry.workers)


def best_start(
    geometry: Geometry[Any],
    budget: Budget,
    strays: Indices,
    trials: int | None,
    max_iter: int,
    rng: np.random.Generator,
) -> Memberships:
    """Return the best of short runs from k-means++, without the `strays` that beta allows.

    For None, there are as many `trials` as are cheap, or as it takes for several to agree. The
    best then moves one centre at a time, while that pays.
    """
    kept = np.ones(budget.n, bool)
    kept[strays[: budget.n - max(budget.covered, min(budget.k, budget.n))]] = False
    rows = marked(kept)
    if len(rows) < budget.n:
        rest = Budget(len(rows), budget.k, min(budget.total, len(rows) * budget.k), budget.covered)
        start = best_start(geometry.subset(rows), rest, strays[:0], trials, max_iter, rng)
        return start.at_points(kept)
    if trials == 1:
        return kmeans_plus_plus(geometry, min(budget.k, budget.n), rng)

    brief = Stopping(max_iter, TRIAL_TOL)
    rows = sample_of(rows, rng, sample_size(geometry, budget.k))
    if len(rows) < budget.n:
        few, share = geometry.subset(rows), _scaled(budget, len(rows))
        part = _best_trial(few, share, trials or _FEWEST_TRIALS, brief, rng)
        start = part.state.memberships.at_points(np.bincount(rows, minlength=budget.n) > 0)
        best = refine(geometry, start, budget, brief)
        best = _improved(geometry, best, budget, brief, rng)  # for what the sample missed
    else:
        best = _best_trial(geometry, budget, trials, brief, rng)
    clusters: Memberships = best.state.memberships
    return clusters


def sample_size(geometry: Geometry[Any], k: int) -> int:
    """Return how many rows show where `k` clusters lie: all, unless that is twice too many."""
    n = len(geometry.weights)
    enough = max(int(_SAMPLED_SHARE * n), _FEWEST_ROWS, _ROWS_PER_CLUSTER * k)
    # A sample of a sparse kernel would have hardly any entries.
    return n if n <= 2 * enough or isinstance(geometry, SparseKernel) else enough


def clearly_lower(fit: Fit[Any], other: Fit[Any]) -> bool:
    """Tell whether a short run is heading for a better optimum than another."""
    return fit.objective < other.objective - _CLOSE * abs(other.objective)


def _scaled(budget: Budget, n: int) -> Budget:
    covered = max(budget.covered * n // budget.n, budget.k)
    return Budget(n, budget.k, max(budget.total * n // budget.n, covered), covered)


def _best_trial(
    geometry: Geometry[Any],
    budget: Budget,
    trials: int | None,
    brief: Stopping,
    rng: np.random.Generator,
) -> Fit[Any]:
    best, objectives = None, []
    for share in islice(cycle(_TRIMMED), trials or _cheap_trials(geometry, budget.k)):
        trimmed = int(share * (budget.n - budget.covered))
        start = kmeans_plus_plus(geometry, min(budget.k, budget.n), rng, trimmed)
        fit = refine(geometry, start, budget, brief)
        best = min(best or fit, fit, key=attrgetter("objective"))
        objectives.append(fit.objective)
        close = best.objective + _CLOSE * abs(best.objective)
        if trials is None and sum(objective <= close for objective in objectives) >= _AGREEING:
            break
    assert best
    return _improved(geometry, best, budget, brief, rng)


def _improved(
    geometry: Geometry[Any],
    best: Fit[Any],
    budget: Budget,
    brief: Stopping,
    rng: np.random.Generator,
) -> Fit[Any]:
    """Move one centre at a time, for as long as that leads to a better optimum."""
    while (moved := reseeded(geometry, best.state, rng)) is not None:
        if not clearly_lower(fit := refine(geometry, moved, budget, brief), best):
            break
        best = fit
    return best


def _cheap_trials(geometry: Any, k: int) -> int:
    if isinstance(geometry, Euclidean):
        products = k * geometry.X.size
    else:
        products = _PRODUCTS_PER_KERNEL_ENTRY * geometry.matrix.size
    products += _PRODUCTS_PER_PRICE * len(geometry.weights) * k
    return int(min(max(_PRODUCTS_IN_ALL_TRIALS // products, _FEWEST_TRIALS), _MOST_TRIALS))
