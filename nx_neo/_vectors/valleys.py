"""The one test of whether two groups of rows are separate: a valley in the density between them."""

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

from nx_neo._core.memberships import sum_by
from nx_neo._core.typing import Floats, Indices, Mask

# A peak reaches so many of its group's standard deviations from the mean, but at most this share of
# the way to the other mean. At a third, small samples of noise are cut twice as often.
_PEAK_DEVIATIONS, _PEAK_SHARE = 1.5, 1 / 4
# A valley has less than this share of the lower peak's density, as between normal clusters that are
# 3.5 deviations apart. With many rows, the mere outlines of two parts of one blob make lesser dips.
_THIN = 0.6
# The share of the accepted valleys that may be chance. At 0.01, F1 on small topics falls by 0.006.
_FALSE_DISCOVERIES = 0.02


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


def significant(depths: Floats) -> Mask:
    """Mark the valleys that chance does not explain, by Benjamini and Hochberg's procedure.

    One valley among many shallow ones must be very deep. Where most are deep, less will do.
    """
    needed = -ndtri(_FALSE_DISCOVERIES * np.arange(1, len(depths) + 1) / len(depths))
    return np.asarray(depths >= needed[np.sort(depths)[::-1] >= needed].min(initial=np.inf))


def _depth(valley: Floats, valley_width: Floats, peak: Floats, peak_width: Floats) -> Floats:
    """Return the root of the deviance of two counts from an even density, or 0 for a mere dip."""
    with np.errstate(divide="ignore", invalid="ignore"):
        density = (valley + peak) / (valley_width + peak_width)
        deviance = xlogy(valley, valley / (density * valley_width))
        deviance += xlogy(peak, peak / (density * peak_width))
        return np.where(valley / valley_width < _THIN * peak / peak_width, np.sqrt(2 * deviance), 0)
