"""Counts of overlaps and outliers, read off a k-means partition."""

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
from nx_neo._vectors.outliers import DEVIATIONS, captured_rows, cluster_outliers, threshold
from nx_neo._vectors.search import best_start, refine

# Says which pairs count, from the squared distances and own clusters of a block of points.
Rule: TypeAlias = Callable[[Floats, Indices], Mask]

_MOST_ROUNDS = 5  # each frees the centres that outliers took; two have mostly done
_MIDDLE = 1 / 4  # a third finds too much overlap in data of many dimensions
_SPREAD = 1.9  # the papers' choice for small overlap


def estimate(
    geometry: Geometry[Any],
    k: int,
    far: Indices,
    given: Memberships | Prices | None,
    rng: np.random.Generator,
    *,
    trials: int | None,
    stopping: Stopping,
    strategy: str = "between",
    alpha_threshold: float | None = None,
    beta_threshold: float = DEVIATIONS,
) -> tuple[int, int]:
    """Count the memberships beyond each point's first, and the outliers.

    Both are read off k-means, from the `given` start if any, on all but the `far` rows.
    """
    n = len(geometry.weights)
    if isinstance(given, Prices):
        given = select(given, Budget.of(n, k, 0, 0), geometry.workers)
    left_out = np.zeros(n, bool)
    left_out[far] = True
    for _ in range(_MOST_ROUNDS):
        rows = np.flatnonzero(~left_out).astype(np.int32)
        rest = geometry.subset(rows) if len(rows) < n else geometry
        budget = Budget.of(len(rows), min(k, len(rows)), 0, 0)
        if given is None:
            start = best_start(rest, budget, far[:0], trials, stopping.max_iter, rng)
        else:
            start = set_aside(given, left_out)
        partition = refine(rest, start, budget, stopping).state
        own, labels = np.sqrt(member_distances(rest, partition)), partition.memberships.clusters
        if strategy != "between":
            outliers = own > threshold(own, beta_threshold)
            break
        captured = captured_rows(rest, partition, own)
        outliers = captured | cluster_outliers(own, labels, beta_threshold)
        if not captured.any():
            break
        left_out[rows[outliers]] = True
    overlaps = _count_overlaps(rest, partition, own, strategy, alpha_threshold)
    return overlaps, n - int(np.count_nonzero(~outliers))


def _count_overlaps(
    geometry: Geometry[State], partition: State, own: Floats, strategy: str, t: float | None
) -> int:
    """Count the pairs that meet the rules of the strategy, as `estimate_alpha_beta` has them."""
    labels, k = partition.memberships.clusters, partition.memberships.k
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
        squared = np.maximum(distances.squared(start, stop), 0)
        met = [rule(squared, labels[start:stop]) for rule in rules]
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
        return np.less(squared - own[:, None], allowed[labels])

    return rule
