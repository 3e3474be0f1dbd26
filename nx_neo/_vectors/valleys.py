"""Whether two groups of rows are separate: a valley in the density, and a neck in the graph."""

from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._vectors.neighbours import NEIGHBOURS

# A peak reaches so many of its group's standard deviations from the mean, but at most this share of
# the way to the other mean. At a third, small samples of noise are cut twice as often.
_PEAK_DEVIATIONS, _PEAK_SHARE = 1.5, 1 / 4
# A valley has less than this share of the lower peak's density, as between normal clusters that are
# 3.5 deviations apart. With many rows, the mere outlines of two parts of one blob make lesser dips.
_THIN = 0.6
# The share of the accepted valleys that may be chance. At 0.01, F1 on small topics falls by 0.006.
_FALSE_DISCOVERIES = 0.02
# A border was chosen to cut few links, so even within one blob it cuts fewer than a straight cut:
# this share in many dimensions, and in few the less by this power of the neighbours' evenness.
# Without that power, one uniform sample in twenty is divided. From 2 to 4, results hardly change.
_CHOSEN, _POWER = 0.8, 3


def valley_depths(
    side: Indices, position: Floats, mass: Floats, variance: Floats, blur: Floats
) -> Floats:
    """Return for each pair of groups how far the density falls between them, in standard errors.

    Each entry is a row with some `mass` and its `variance`, at a `position` along the line of a
    pair. Its `side` is 2p in the first group of pair p, and 2p + 1 in the second. Each pair's
    positions are spread by a normal `blur`, which is 0 unless they were rounded.

    If the two groups are one mode, no stretch between their peaks is thinner than the lower peak.
    """
    pair, count = side // 2, len(blur)
    masses = sum_by(side, mass, 2 * count)
    means = sum_by(side, mass * position, 2 * count) / masses
    deviations = np.sqrt(sum_by(side, mass * (position - means[side]) ** 2, 2 * count) / masses)
    first, second = means[::2], means[1::2]
    reach = _PEAK_DEVIATIONS * np.hypot(deviations.reshape(-1, 2).T, blur)
    # The lower limit gives some width to a peak of equal positions.
    reach = np.clip(reach, (second - first) / 100, _PEAK_SHARE * (second - first))

    # Seven borders mark off the first peak, the four quarters of the valley, and the second peak.
    quarters = np.linspace(first + reach[0], second - reach[1], 5)
    borders = np.vstack([first - reach[0], quarters, second + reach[1]])
    below = np.empty_like(borders)
    for number, border in enumerate(borders):
        ahead = border[pair] - position
        shares = ndtr(ahead / blur[pair]) if blur.all() else ahead > 0
        below[number] = sum_by(pair, mass * shares, count)
    # In this unit, the variance of a sum of masses equals the sum, as that of a count does.
    below /= sum_by(pair, variance, count) / sum_by(pair, mass, count)

    # Beside a large group, the thinnest stretch is not in the middle. So try the whole valley, and
    # its first, middle and last half.
    starts, stops = [1, 1, 2, 3], [5, 3, 4, 5]
    valley, width = below[stops] - below[starts], borders[stops] - borders[starts]
    depths = np.minimum(
        _depth(valley, width, below[1] - below[0], 2 * reach[0]),
        _depth(valley, width, below[6] - below[5], 2 * reach[1]),
    )
    return np.where(second > first, depths.max(axis=0), 0)


def neck_depths(
    graph: Graph, parts: Memberships, half: Mask, pairs: Indices, evenness: float, workers: Workers
) -> Floats:
    """Return for each pair of parts how far the graph narrows between them, in standard errors.

    The line through the means misses the gap beside a curved group, or between a small group and a
    wide one. But then far fewer links leave one of the two parts than join the `half` of either
    part to its other half. The `evenness` is a row's mean distance to its neighbours over the
    greatest, which is about d / (d + 1) in d dimensions.
    """
    halves = graph.contract(2 * parts.clusters + half, 2 * parts.k, workers)
    across = halves.matrix().diagonal(1)[::2]
    leaving = (halves.degree - halves.loops).reshape(-1, 2).sum(axis=1) - 2 * across
    # Each link counts as one observation, or as less where the rows differ in weight.
    squares, volume = (sum_by(parts.clusters, graph.degree**p, parts.k)[pairs] for p in (2, 1))
    unit = squares.sum(axis=1) / volume.sum(axis=1) / NEIGHBOURS
    neck, body = (np.maximum(links, 0)[pairs].min(axis=1) / unit for links in (leaving, across))
    return _depth(neck, _CHOSEN * evenness**_POWER, body, 1)


def significant(depths: Floats) -> Mask:
    """Mark the valleys that chance does not explain, by Benjamini and Hochberg's procedure.

    One valley among many shallow ones must be very deep. Where most are deep, less will do.
    """
    needed = -ndtri(_FALSE_DISCOVERIES * np.arange(1, len(depths) + 1) / len(depths))
    return np.asarray(depths >= needed[np.sort(depths)[::-1] >= needed].min(initial=np.inf))


def _depth(valley: Floats, valley_width: Any, peak: Floats, peak_width: Any) -> Floats:
    """Return the root of the deviance of two counts from an even density, or 0 for a mere dip."""
    with np.errstate(divide="ignore", invalid="ignore"):
        density = (valley + peak) / (valley_width + peak_width)
        deviance = xlogy(valley, valley / (density * valley_width))
        deviance += xlogy(peak, peak / (density * peak_width))
        return np.where(valley / valley_width < _THIN * peak / peak_width, np.sqrt(2 * deviance), 0)
