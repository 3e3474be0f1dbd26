"""The one test of whether two groups of rows are separate: a valley in the density between them."""

import numpy as np
from scipy.special import ndtr, xlogy

from nx_neo._core.memberships import sum_by
from nx_neo._core.typing import Floats, Indices

# A valley counts if it is this many standard errors deep.
TH=1
# A peak reaches this many of its group's standard deviations from the mean, but at most this share
# of the way to the other mean.
_PEAK_DEVIATIONS, _PEAK_SHARE = 1.5, 1 / 4


def valley_depths(
    side: Indices, position: Floats, mass: Floats, variance: Floats, blur: Floats
) -> Floats:
    """Return for each pair of groups how far the density between them falls, in standard errors.

    Each entry is a row at some `position` along the line of a pair. Its `side` is 2p for the first
    group of pair p, and 2p + 1 for the second. The row counts as `mass` observations, with some
    `variance`. Positions that were rounded are spread by each pair's normal `blur`.

    If the two groups are one mode, no stretch between their peaks is thinner than the lower peak.
    The depth is the root of the deviance of that hypothesis, for the thinnest of a few stretches.
    """
    pair, count = side // 2, int(side.max()) // 2 + 1
    masses = sum_by(side, mass, 2 * count)
    means = sum_by(side, mass * position, 2 * count) / masses
    deviations = np.sqrt(sum_by(side, mass * (position - means[side]) ** 2, 2 * count) / masses)
    first, second = means[::2], means[1::2]
    reach = np.minimum(
        _PEAK_DEVIATIONS * np.hypot(deviations.reshape(-1, 2).T, blur),
        _PEAK_SHARE * (second - first),
    )
    reach = np.maximum(reach, (second - first) / 100)

    # The borders of the first peak, of four equal parts of the valley, and of the second peak.
    valley = np.linspace(first + reach[0], second - reach[1], 5)
    borders = np.vstack([first - reach[0], valley, second + reach[1]])
    below = np.empty_like(borders)
    for row, border in enumerate(borders):
        ahead = border[pair] - position
        below[row] = sum_by(pair, mass * (ndtr(ahead / blur[pair]) if blur.all() else ahead > 0), count)
    below /= sum_by(pair, variance, count) / sum_by(pair, mass, count)

    # Beside a large group, the thinnest stretch is not in the middle. So try the whole valley, and
    # its first, middle and last half.
    starts, stops = [1, 1, 2, 3], [5, 3, 4, 5]
    inside, width = below[stops] - below[starts], borders[stops] - borders[starts]
    peaks = below[[1, 6]] - below[[0, 5]]
    depths = [_depth(inside, width, peaks[side], 2 * reach[side]) for side in (0, 1)]
    return np.asarray(np.where(second > first, np.minimum(*depths).max(axis=0), 0))


def _depth(valley: Floats, valley_width: Floats, peak: Floats, peak_width: Floats) -> Floats:
    """Compare two counts with an even density over their stretches, by the binomial deviance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        density = (valley + peak) / (valley_width + peak_width)
        deviance = xlogy(valley, valley / (density * valley_width))
        deviance += xlogy(peak, peak / (density * peak_width))
        return np.where(valley * peak_width < TH * peak * valley_width, np.sqrt(np.abs(2 * deviance)), 0)
