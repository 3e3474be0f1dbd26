"""The one rule for what is far: the papers' threshold, found by a forward search.

The papers call a row an outlier beyond the mean distance plus six standard deviations. Far rows
inflate both, so each distance is judged by the smaller ones alone.
"""

import numpy as np

from nx_neo._core.typing import Floats, Indices

DEVIATIONS = 6.0  # the papers' threshold
LEAST_RATIO = 2  # of a far row's distance to the mean one, however alike the others are
# A cluster that holds several groups, as when k is too small, must not lose the lesser ones.
_CORE_OF_A_CLUSTER = 0.8


def threshold(distances: Floats, deviations: float = DEVIATIONS) -> float:
    """Return the papers' threshold for outliers."""
    # The factor keeps equal distances from being told apart by rounding.
    return float(distances.mean() * (1 + 1e-6) + deviations * distances.std())


def fences(ordered: Floats, deviations: float) -> Floats:
    """Return the threshold of the first distance, of the first two, and so on."""
    counts = np.arange(1, len(ordered) + 1)
    means = ordered.cumsum() / counts
    spreads = np.sqrt(np.maximum((ordered * ordered).cumsum() / counts - means * means, 0))
    return np.asarray(
        np.maximum(means + max(deviations, DEVIATIONS) * spreads, LEAST_RATIO * means)
    )


def outlier_radius(own: Floats, labels: Indices, deviations: float) -> float:
    """Return how far an outlier is from all means, given the members' distances to their own.

    That is the papers' threshold, or the fence of the widest cluster if rows hide from the former.
    It never takes most of a cluster, whose centre would be left to cut another in two.
    """
    widest, typical = 0.0, 0.0
    by_cluster = own[np.argsort(labels, kind="stable")]
    for distances in np.split(by_cluster, np.bincount(labels).cumsum()[:-1]):
        ordered = np.unique(distances)
        reach, core = fences(ordered, deviations), int(_CORE_OF_A_CLUSTER * len(ordered))
        closed = np.append(ordered[1:], np.inf) > reach
        widest = max(widest, reach[core + closed[core:].argmax()])
        typical = max(typical, ordered[len(ordered) // 2])
    return max(min(threshold(own, deviations), widest), typical)
