"""The room in the axes: a legend on the right, the data beside it, and a size for the discs."""

from collections.abc import Sequence

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from nx_neo._core.typing import Floats
from nx_neo._plot.colors import OUTLIER

_LEGEND_ROWS = 20
_WIDEST_DISC = 24.0  # points


def current_axes(n: int) -> Axes:
    """Return the current axes. If no figure is open, open one that is large enough for n points."""
    if not plt.get_fignums():
        scale = np.clip((n / 35) ** 0.25, 1, 1.8)
        plt.figure(figsize=(7.5 * scale, 5 * scale), layout="constrained")
    return plt.gca()


def draw_legend(ax: Axes, membership: csr_array, colors: Floats, names: Sequence[str]) -> float:
    """Add a legend inside the right edge of the axes, and return its width in points."""
    k = membership.shape[1]
    sizes = np.bincount(membership.indices, minlength=k)
    count = np.diff(membership.indptr)
    width, height = size_in_points(ax)
    # A row is 1.4 times the font size high, and three rows may follow the communities.
    font = float(np.clip(min(width / 45, height / (1.4 * (min(k, _LEGEND_ROWS) + 3))), 7, 9))
    rows = int(np.clip(round(height / (1.4 * font)) - 3, 1, _LEGEND_ROWS))

    entries = [(_dot(color=colors[j]), f"{names[j]} ({sizes[j]:,})") for j in range(min(k, rows))]
    if k > rows:
        entries.append((_dot(color="none"), f"and {k - rows:,} more"))
    if shared := np.count_nonzero(count > 1):
        pie = _dot(color="0.15", fillstyle="left", mfc="0.55", mfcalt="white")
        entries.append((pie, f"shared ({shared:,})"))
    if outliers := np.count_nonzero(count == 0):
        entries.append((_dot(color=OUTLIER), f"outliers ({outliers:,})"))

    # Texts are set afterwards, as matplotlib reads meaning into `$` and a leading `_`.
    legend = ax.legend(
        [dot for dot, _ in entries],
        ["-"] * len(entries),
        loc="center right",
        frameon=ax.axison,  # or its dots would pass for data
        fontsize=font,
        labelspacing=0.35,
        handlelength=1,
        handletextpad=0.5,
    )
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False, usetex=False)
    return float(legend.get_window_extent().width * 72 / ax.figure.dpi + font)


def _dot(**style: object) -> Line2D:
    dot = Line2D([], [], marker="o", markersize=7, linestyle="none")
    dot.set(**style)
    return dot


def size_in_points(ax: Axes) -> Floats:
    """Return the width and height of the axes."""
    return np.array([side * 72 / ax.figure.dpi for side in (ax.bbox.width, ax.bbox.height)])


def free_room(ax: Axes, legend_width: float) -> Floats:
    """Return the width and height, in points, that the legend leaves."""
    size = size_in_points(ax)
    return np.maximum(size - (legend_width, 0), size / 3)


def fit(ax: Axes, xy: Floats, room: Floats, *, stretch: float | None = None) -> Floats:
    """Set the view so that the data fill `room`, on the left, and return them in points.

    `stretch` limits the ratio between the scales of the two axes.
    """
    low, high = xy.min(axis=0), xy.max(axis=0)
    span = np.where(high > low, high - low, 1)
    per_point = span / np.maximum(room - _WIDEST_DISC, room / 2)
    per_point = np.maximum(per_point, per_point.max() / stretch if stretch else 0)
    corner = (low + high - room * per_point) / 2
    ax.update_datalim([corner, corner + size_in_points(ax) * per_point])
    ax.margins(0.01)
    ax.autoscale_view()
    return np.asarray((xy - corner) / per_point)


def disc_width(points: Floats, room: Floats, least: float) -> float:
    """Return a diameter, in points, at which most discs do not touch.

    Crowded discs overlap rather than shrink below `least` times the spacing of an even spread.
    """
    distinct = np.unique(points, axis=0)
    nearest = KDTree(distinct).query(distinct, k=[2])[0]
    smallest = np.clip(least * np.sqrt(room.prod() / len(points)), 1.5, 14)
    return float(np.clip(0.8 * np.median(nearest), smallest, _WIDEST_DISC))
