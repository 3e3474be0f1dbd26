"""Counts of overlaps and outliers, read off a k-means partition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._input.arguments import real_number
from nx_neo._input.memory import check_fits
from nx_neo._neo.distances import Geometry, member_distances
from nx_neo._neo.iteration import State

# Says which pairs count, from the squared distances and own clusters of a block of points.
Rule: TypeAlias = Callable[[Floats, Indices], Mask]

_STRATEGIES = ("between", "spread", "share")
_MIDDLE = 1 / 4  # a third finds too much overlap in data of many dimensions
_DEVIATIONS = 1.9  # the papers' choice for small overlap


@dataclass(frozen=True)
class Estimate:
    """A way to count, as `estimate_alpha_beta` documents it."""

    strategy: str = "between"
    alpha_threshold: float | None = None
    beta_threshold: float = 6.0

    @classmethod
    def checked(cls, strategy: object, alpha_threshold: object, beta_threshold: object) -> Self:
        """Read the caller's choice."""
        if not (isinstance(strategy, str) and strategy in _STRATEGIES):
            raise ValueError(f'strategy must be "between", "spread" or "share", not {strategy!r}')
        return cls(
            strategy,
            None if alpha_threshold is None else real_number("alpha_threshold", alpha_threshold),
            real_number("beta_threshold", beta_threshold, 0),
        )

    def check_fits(self, k: int) -> None:
        """Refuse a k whose table of distances between means cannot fit in memory."""
        if self.strategy == "between":
            check_fits(24 * k * k, f"an estimate for k={k:,}", "give alpha and beta, or lower k")

    def count(self, geometry: Geometry[State], partition: State) -> tuple[int, int]:
        """Return the number of memberships beyond each point's first, and of outliers."""
        labels = partition.memberships.clusters
        own = np.sqrt(member_distances(geometry, partition))
        # The last term keeps equal distances from being told apart by rounding.
        outliers = own > own.mean() * (1 + 1e-6) + self.beta_threshold * own.std()
        counts, distances = self._rule(geometry, partition, own), geometry.to_means(partition)

        def overlaps(start: int, stop: int) -> int:
            squared = np.maximum(distances.squared(start, stop), 0)
            return int(np.count_nonzero(counts(squared, labels[start:stop])))

        return sum(geometry.workers.map(overlaps, distances.blocks)), int(outliers.sum())

    def _rule(self, geometry: Geometry[State], partition: State, own: Floats) -> Rule:
        labels, k = partition.memberships.clusters, partition.memberships.k
        given = self.alpha_threshold
        if self.strategy == "share":
            return _small_share(1 / (k + 1) if given is None else given)
        if self.strategy == "spread":
            return _within_spread(own, labels, _DEVIATIONS if given is None else given)
        near = _within_spread(own, labels, _DEVIATIONS)
        between = _between(geometry.between_means(partition), _MIDDLE if given is None else given)
        return lambda squared, labels: near(squared, labels) & between(squared, labels)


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
