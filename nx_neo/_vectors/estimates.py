"""Counts of overlaps and outliers, read off a k-means partition."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry, member_distances
from nx_neo._neo.iteration import State

# Says which pairs count, from the squared distances and own clusters of a block of points.
Rule: TypeAlias = Callable[[Floats, Indices], Mask]

_MIDDLE = 1 / 4  # a third finds too much overlap in data of many dimensions
_DEVIATIONS = 1.9  # the papers' choice for small overlap


def count_overlaps(
    geometry: Geometry[State], partition: State, strategy: str, threshold: float | None
) -> int:
    """Count the memberships beyond each point's first, as `estimate_alpha_beta` documents."""
    labels, k = partition.memberships.clusters, partition.memberships.k
    own = np.sqrt(member_distances(geometry, partition))
    if strategy == "share":
        rules = [_small_share(1 / (k + 1) if threshold is None else threshold)]
    elif strategy == "spread":
        rules = [_within_spread(own, labels, _DEVIATIONS if threshold is None else threshold)]
    else:
        rules = [
            _within_spread(own, labels, _DEVIATIONS),
            _between(
                geometry.between_means(partition), _MIDDLE if threshold is None else threshold
            ),
        ]
    distances = geometry.to_means(partition)

    def count(start: int, stop: int) -> int:
        squared = np.maximum(distances.squared(start, stop), 0)
        met = [rule(squared, labels[start:stop]) for rule in rules]
        return int(np.count_nonzero(np.all(met, axis=0)))

    return sum(geometry.workers.map(count, distances.blocks))


def count_outliers(geometry: Geometry[State], partition: State, deviations: float) -> int:
    """Count the points that are unusually far from their mean."""
    own = np.sqrt(member_distances(geometry, partition))
    # The factor keeps equal distances from being told apart by rounding.
    return int((own > own.mean() * (1 + 1e-6) + deviations * own.std()).sum())


def _small_share(threshold: float) -> Rule:
    """Count pairs with a small share of the point's distances; as published, its own too."""

    def rule(squared: Floats, labels: Indices) -> Mask:
        distances = np.sqrt(squared)
        small: Mask = distances < threshold * distances.sum(axis=1, keepdims=True)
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


def _between(products: Floats, width: float) -> Rule:
    """Count points in the middle `width` of the way from their own mean to another.

    At a share t of that way, along the line through means that are D apart, the two squared
    distances differ by (1 − 2t)·D². Noise across the line cancels, however many dimensions it has.
    """
    norms = products.diagonal()
    allowed = width * (norms[:, None] + norms - 2 * products)

    def rule(squared: Floats, labels: Indices) -> Mask:
        own = squared[np.arange(len(labels)), labels]
        return np.less(squared - own[:, None], allowed[labels])

    return rule
