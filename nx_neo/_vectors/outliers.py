"""The one rule for outliers: a row is far if it lies beyond the fences of the clusters.

The papers put the fence at the mean distance plus six standard deviations. But far rows inflate
both, and clusters differ in width. So distances are measured in units of their cluster's radius,
and the fence is set by the rows that are already known to be inside it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.distances import ROUNDING, Geometry, member_distances
from nx_neo._vectors.sample import to_means_of

DEVIATIONS = 6.0  # the papers' threshold
FEWEST = 3  # distinct rows of a cluster; two far rows are more likely one error made twice
MANY = 16  # rows that show a cluster plainly
# The spread of few rows is unsure. With this many degrees of freedom, twice the deviations are
# allowed, so that samples of ten or twenty normal rows seldom have an outlier.
_FEW = 8


def threshold(distances: Floats, deviations: float = DEVIATIONS) -> float:
    """Return the papers' threshold for outliers."""
    # The factor keeps equal distances from being told apart by rounding.
    return float(distances.mean() * (1 + 1e-6) + deviations * distances.std())


def is_large(size: Any, n: int, k: int | None) -> Any:
    """Tell whether several rows are half of an average cluster, of at least two."""
    return (size > 1) & (2 * size >= n / max(k or 0, 2))


@dataclass(frozen=True)
class Fences:
    """For some clusters of rows of equal weight, the distances beyond which a row is far."""

    geometry: Geometry[Any]
    state: Any
    radius: Floats  # the mean distance from a member to the mean of the other members
    fence: Floats

    @classmethod
    def around(cls, geometry: Geometry[Any], clusters: Memberships, deviations: float) -> Self:
        """Measure the `clusters`, none of which may be empty."""
        state, labels, sizes = geometry.fit(clusters), clusters.clusters, clusters.sizes
        # A member pulls the mean towards itself. The factor undoes that, or in many dimensions no
        # other row would be as near.
        own = np.sqrt(member_distances(geometry, state))
        own *= (sizes / np.maximum(sizes - 1, 1))[labels]
        radius = np.bincount(labels, own) / sizes
        ratios = np.divide(own, radius[labels], out=np.ones_like(own), where=radius[labels] > 0)
        deviations *= 1 + _FEW / max(clusters.total - clusters.k, 1)
        return cls(geometry, state, radius, radius * threshold(ratios, deviations))

    @classmethod
    def grown(
        cls, geometry: Geometry[Any], parts: Memberships, spacing: Floats, deviations: float
    ) -> Self:
        """Grow each part from its densest rows, until its other rows are beyond its fence.

        This is the BACON method (Billor, Hadi and Velleman 2000). Far rows cannot hide behind one
        another, since they have no say until they are inside. A row's `spacing` is the distance
        to a near neighbour.
        """
        order = np.lexsort((spacing[parts.points], parts.clusters))
        rank = np.argsort(order) - parts.by_cluster[0][parts.clusters]
        inside = rank < np.minimum(FEWEST + (parts.sizes - FEWEST) // 3, MANY)[parts.clusters]
        rounding = ROUNDING * np.abs(geometry.norms[parts.points])
        while True:
            fences = cls.around(geometry, parts.subset(inside), deviations)
            squared = to_means_of(geometry, fences.state, parts)
            wider = inside | (squared <= fences.fence[parts.clusters] ** 2 + rounding)
            if (wider == inside).all():
                return fences
            inside = wider

    def holders(self) -> Indices:
        """Return for each row the nearest cluster whose fence holds it, or −1."""
        distances = self.geometry.to_means(self.state)
        reach = self.fence**2 + ROUNDING * np.abs(distances.center_norms)

        def find(start: int, stop: int) -> Indices:
            squared = distances.squared(start, stop)
            within = squared <= reach
            nearest = np.where(within, squared, np.inf).argmin(axis=1).astype(np.int32)
            return np.where(within.any(axis=1), nearest, np.int32(-1))

        return np.concatenate(self.geometry.workers.map(find, distances.blocks))
