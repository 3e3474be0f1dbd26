"""The overlaps and the outliers, read off a pilot run of k-means."""

from collections.abc import Callable
from typing import Any, TypeAlias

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

# Says which pairs count, from the squared distances and own clusters of a block of points.
Rule: TypeAlias = Callable[[Floats, Indices], Mask]

_MIDDLE = 1 / 4  # a third finds too much overlap in data of many dimensions
_SPREAD = 1.9  # the papers' choice for small overlap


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
    """Count the pairs that meet the rules of the strategy, as `estimate_alpha_beta` has them."""
    members = partition.memberships
    labels, k = members.clusters, members.k
    if strategy == "share":
        rules = [_small_share(1 / (k + 1) if t is None else t)]
    elif strategy == "spread":
        rules = [_within_spread(own, labels, _SPREAD if t is None else t)]
    else:
        rules = [
            _within_spread(own, labels, _SPREAD),
            _between(between_means(geometry, partition), _MIDDLE if t is None else t),
        ]
    distances = geometry.to_means(partition)

    def count(start: int, stop: int) -> int:
        span = slice(members.indptr[start], members.indptr[stop])
        squared = np.maximum(distances.squared(start, stop)[members.points[span] - start], 0)
        met = [rule(squared, labels[span]) for rule in rules]
        return int(np.count_nonzero(np.all(met, axis=0)))

    return sum(geometry.workers.map(count, distances.blocks))


def _small_share(share: float) -> Rule:
    """Count pairs with a small share of the point's distances; as published, its own too."""

    def rule(squared: Floats, labels: Indices) -> Mask:
        distances = np.sqrt(squared)
        small: Mask = distances < share * distances.sum(axis=1, keepdims=True)
        return small

    return rule


def _within_spread(own: Floats, labels: Indices, deviations: float) -> Rule:
    """Count outsiders that are no farther from a mean than its members tend to be."""
    sizes = np.bincount(labels)
    means = np.bincount(labels, own) / sizes
    radii = means + deviations * np.sqrt(np.bincount(labels, (own - means[labels]) ** 2) / sizes)

    def rule(squared: Floats, labels: Indices) -> Mask:
        near: Mask = squared <= radii * np.abs(radii)
        near[np.arange(len(labels)), labels] = False
        return near

    return rule


def _between(apart: Floats, width: float) -> Rule:
    """Count points in the middle `width` of the way from their own mean to another.

    At a share t of that way, along the line through means that are D apart, the two squared
    distances differ by (1 − 2t)·D². Noise across the line cancels, however many dimensions it has.
    """
    allowed = width * apart

    def rule(squared: Floats, labels: Indices) -> Mask:
        own = squared[np.arange(len(labels)), labels]
        return np.less(squared - own[:, None], allowed[labels]) & (allowed[labels] > 0)

    return rule
