"""Counts of overlaps and outliers, read off a k-means partition."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry, between_means, member_distances
from nx_neo._neo.iteration import State
from nx_neo._vectors.outliers import DEVIATIONS, outlier_radius, threshold

# Says which pairs count, from the squared distances and own clusters of a block of points.
Rule: TypeAlias = Callable[[Floats, Indices], Mask]

_MIDDLE = 1 / 4  # a third finds too much overlap in data of many dimensions
_SPREAD = 1.9  # the papers' choice for small overlap


def estimate(
    geometry: Geometry[State],
    partition: State,
    strategy: str = "between",
    alpha_threshold: float | None = None,
    beta_threshold: float = DEVIATIONS,
) -> tuple[int, int]:
    """Count the memberships beyond each point's first, and the outliers.

    The budget leaves out the farthest rows, whichever were meant. So a stray, which `partition`
    lacks, counts only if it is among those.
    """
    own, labels = np.sqrt(member_distances(geometry, partition)), partition.memberships.clusters
    if strategy == "between":
        outliers = own > outlier_radius(own, labels, beta_threshold)
    else:
        outliers = own > threshold(own, beta_threshold)
    count, strays = np.count_nonzero(outliers), partition.memberships.counts == 0
    if strays.any():
        _, squared = geometry.to_means(partition).nearest(geometry.workers)
        count += np.count_nonzero(squared[strays] > own[~outliers].max() ** 2)
    return _count_overlaps(geometry, partition, own, strategy, alpha_threshold), int(count)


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
