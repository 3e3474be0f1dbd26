"""Rows that lie far out, found in ways that far rows cannot upset.

The papers call a row an outlier beyond the mean distance plus six standard deviations. But far rows
inflate both, and draw the centres of k-means to themselves, so they have to be found first.
"""

import math
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry, between_means

DEVIATIONS = 6.0  # the papers' threshold
LARGE = 1 / 2  # of the rows of an average cluster
MANY = 16  # rows that keep together are a cluster, however wide
FEWEST_IN_A_GROUP = 3  # two far rows are more likely one error made twice
_LEAST_RATIO = 2  # of a far row's distance to the mean one, however alike the others are
# A cluster that holds several groups, as when k is too small, must not lose the lesser ones.
_CORE_OF_A_CLUSTER = 0.8


def fence(distances: Floats, deviations: float = DEVIATIONS, core: float = 0.5) -> float:
    """Return the papers' threshold for outliers, computed without them, or ∞ if there are none.

    This is a forward search. It trusts the share `core` of the smallest distances, and takes in the
    next while that is within the threshold of those before it.
    """
    ordered = np.sort(distances)
    n, rises = len(ordered), np.flatnonzero(np.diff(ordered, append=np.inf))
    # Repeated rows have no spread, so the core also has that share of the distinct values.
    trusted = max(int(core * n), rises[int(core * len(rises))])
    counts = np.arange(1, n + 1)
    means = ordered.cumsum() / counts
    spreads = np.sqrt(np.maximum((ordered * ordered).cumsum() / counts - means * means, 0))
    fences = np.maximum(means + deviations * spreads, _LEAST_RATIO * means)[trusted:-1]
    passed = fences[ordered[trusted + 1 :] > fences]
    return float(passed[0]) if len(passed) else math.inf


def threshold(distances: Floats, deviations: float = DEVIATIONS) -> float:
    """Return the papers' threshold for outliers."""
    # The factor keeps equal distances from being told apart by rounding.
    return float(distances.mean() * (1 + 1e-6) + deviations * distances.std())


def cluster_outliers(own: Floats, labels: Indices, deviations: float) -> Mask:
    """Mark the papers' outliers, and those that hide behind others.

    The latter must be far both for the data and for their own cluster, which may be a wide one.
    """
    hidden = own > fence(own, max(deviations, DEVIATIONS), _CORE_OF_A_CLUSTER)
    for cluster in np.unique(labels[hidden]):
        members = labels == cluster
        hidden[members] &= own[members] > fence(own[members], DEVIATIONS, _CORE_OF_A_CLUSTER)
    return hidden | (own > threshold(own, deviations))


def captured_rows(geometry: Geometry[Any], partition: Any, own: Floats) -> Mask:
    """Mark the rows of small clusters that are only outliers, which drew a centre to themselves.

    Those are one or two rows far from all other means, or more rows far from their own.
    """
    labels, sizes = partition.memberships.clusters, partition.memberships.sizes
    small = sizes < min(LARGE * sizes.mean(), MANY)
    captured = np.zeros(len(own), bool)
    if not small.any():
        return captured
    usual = own[~small[labels]]
    limit = min(fence(usual), max(threshold(usual), _LEAST_RATIO * usual.mean()))
    apart = between_means(geometry, partition)
    for cluster in np.flatnonzero(small):
        members = labels == cluster
        if sizes[cluster] < FEWEST_IN_A_GROUP:
            captured[members] = limit > 0 and apart[cluster, ~small].min() > limit**2
        else:
            captured[members] = np.median(own[members]) > _LEAST_RATIO * limit > 0
    return captured
