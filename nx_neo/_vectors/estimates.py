"""The overlaps and the outliers, read off a pilot run of k-means."""

from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._core.zero_weight import set_aside
from nx_neo._neo.assignment import Prices, select
from nx_neo._neo.distances import Geometry, between_means, member_distances
from nx_neo._neo.iteration import State
from nx_neo._vectors.outliers import DEVIATIONS, Fences, threshold
from nx_neo._vectors.sample import marked, unweighted
from nx_neo._vectors.search import TRIAL_TOL, best_start, refine

# A shared row lies in this middle share of the way between two means. A third finds too much
# overlap in data of many dimensions.
_MIDDLE = 1 / 4
_SPREAD = 1.9  # deviations by which a shared row may be farther than usual, as in the papers


def run_pilot(
    geometry: Geometry[Any],
    k: int,
    strays: Indices,
    start: Memberships | Prices | None,
    trials: int | None,
    max_iter: int,
    rng: np.random.Generator,
) -> Any:
    """Run k-means briefly on all rows but the `strays`, from the `start` if there is one."""
    n = len(geometry.weights)
    kept = np.ones(n, bool)
    kept[strays] = False
    rest = geometry.subset(marked(kept)) if len(strays) else geometry
    budget = Budget.of(n - len(strays), min(k, n - len(strays)), 0, 0)
    if isinstance(start, Prices):
        start = select(start, Budget.of(n, k, 0, 0), geometry.workers)
    if start is None:
        start = best_start(rest, budget, strays[:0], trials, max_iter, rng)
    elif len(strays):
        start = set_aside(start, ~kept)
    state = refine(rest, start, budget, Stopping(max_iter, TRIAL_TOL)).state
    return geometry.fit(state.memberships.at_points(kept)) if len(strays) else state


def estimate(
    geometry: Geometry[State],
    pilot: State,
    strategy: str = "between",
    alpha_threshold: float | None = None,
    beta_threshold: float = DEVIATIONS,
) -> tuple[int, Mask]:
    """Count the memberships beyond each row's first, and mark the outliers."""
    own = np.sqrt(member_distances(geometry, pilot))
    overlaps = _count_overlaps(geometry, pilot, own, strategy, alpha_threshold)
    if strategy != "between":
        return overlaps, own > threshold(own, beta_threshold)
    far = Fences.around(unweighted(geometry), pilot.memberships, beta_threshold).holders() < 0
    far |= pilot.memberships.counts == 0
    if far.any():
        # NEO-K-Means leaves out the rows that are farthest from all means, whichever were meant.
        # So a far row counts only if it is farther than every other row.
        _, squared = geometry.to_means(pilot).nearest(geometry.workers)
        far &= squared > squared[~far].max(initial=0)
    return overlaps, far


def _count_overlaps(
    geometry: Geometry[State], partition: State, own: Floats, strategy: str, t: float | None
) -> int:
    """Count the pairs that meet the rule of the strategy, as `estimate_alpha_beta` describes it.

    For "between": at a share s of the way along the line through two means that are D apart, the
    squared distances to them differ by (1 − 2s)·D². Noise across the line cancels, however many
    dimensions it has.
    """
    members, distances = partition.memberships, geometry.to_means(partition)
    labels, sizes = members.clusters, members.sizes
    if t is None:
        t = {"between": _MIDDLE, "spread": _SPREAD, "share": 1 / (members.k + 1)}[strategy]
    means = np.bincount(labels, own) / sizes
    deviations = np.sqrt(np.bincount(labels, (own - means[labels]) ** 2) / sizes)
    radii = means + (t if strategy == "spread" else _SPREAD) * deviations
    allowed = t * between_means(geometry, partition) if strategy == "between" else None

    def count(start: int, stop: int) -> int:
        span = slice(members.indptr[start], members.indptr[stop])
        squared = np.maximum(distances.squared(start, stop)[members.points[span] - start], 0)
        if strategy == "share":  # as published, the row's own cluster counts too
            lengths = np.sqrt(squared)
            return int(np.count_nonzero(lengths < t * lengths.sum(axis=1, keepdims=True)))
        home = np.arange(len(squared)), labels[span]
        near = squared <= radii * np.abs(radii)
        near[home] = False
        if allowed is not None:
            limit = allowed[labels[span]]
            near &= (squared - squared[home][:, None] < limit) & (limit > 0)
        return int(np.count_nonzero(near))

    return sum(geometry.workers.map(count, distances.blocks))
