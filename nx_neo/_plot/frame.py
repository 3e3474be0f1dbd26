"""The room in the axes: the data left of the legend, and a size for the discs."""

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from scipy.spatial import KDTree

from nx_neo._core.typing import Floats

_WIDEST_DISC = 24.0  # points


def current_axes(n: int) -> Axes:
    """Return the current axes. If no figure is open, open one that is large enough for n points."""
    if not plt.get_fignums():
        scale = np.clip((n / 35) ** 0.25, 1, 1.8)
        plt.figure(figsize=(7.5 * scale, 5 * scale), layout="constrained")
    return plt.gca()


def size_in_points(ax: Axes) -> Floats:
    """Return the width and height of the axes."""
    return np.array([side * 72 / ax.figure.dpi for side in (ax.bbox.width, ax.bbox.height)])


def in_points(ax: Axes, xy: Floats) -> Floats:
    """Return where data lie on the figure."""
    return np.asarray(ax.transData.transform(xy) * 72 / ax.figure.dpi)


def free_room(ax: Axes, legend_width: float) -> Floats:
    """Return the width and height, in points, that the legend leaves."""
    size = size_in_points(ax)
    return np.maximum(size - (legend_width, 0), size / 3)


def check_scales(ax: Axes, xy: Floats, name: str) -> None:
    """Refuse points that the scales of the axes, such as a logarithmic one, cannot show."""
    for axis, values in zip((ax.xaxis, ax.yaxis), xy.T, strict=True):
        low, high = values.min(), values.max()
        if axis.limit_range_for_scale(low, high) != (low, high):
            raise ValueError(
                f"{name} has values from {low:g} to {high:g}, which an axis of scale "
                f"{axis.get_scale()!r} cannot show: use a 'linear' or 'symlog' scale"
            )


def fit(
    ax: Axes, xy: Floats, room: Floats, width: Floats | None, *, stretch: float | None = None
) -> Floats:
    """Set the view so that the data fill `room`, on the left, and return them in points.

    Discs of this `width`, if it is known yet, stay inside. `stretch` limits the ratio between the
    scales of the two axes.
    """
    scaled = ax.transScale.transform(xy)
    low, high = scaled.min(axis=0), scaled.max(axis=0)
    span = np.where(high > low, high - low, 1)
    margin = _WIDEST_DISC if width is None else width.max(initial=_WIDEST_DISC)
    per_point = span / np.maximum(room - margin, room / 2)
    per_point = np.maximum(per_point, per_point.max() / stretch if stretch else 0)
    corner = (low + high - room * per_point) / 2
    view = np.array([corner, corner + size_in_points(ax) * per_point])
    ax.update_datalim(ax.transScale.inverted().transform(view))
    ax.update_datalim(xy)  # a log scale that is set later starts at the least positive value
    ax.margins(0.01)
    ax.autoscale_view()
    return np.asarray((scaled - corner) / per_point)


def disc_width(points: Floats, room: Floats, least: float) -> float:
    """Return a diameter, in points, at which most discs do not touch.

    Crowded discs overlap rather than shrink below `least` times the spacing of an even spread.
    """
    distinct = np.unique(points, axis=0)
    nearest = KDTree(distinct).query(distinct, k=[2])[0]
    smallest = np.clip(least * np.sqrt(room.prod() / len(points)), 1.5, 14)
    return float(np.clip(0.8 * np.median(nearest), smallest, _WIDEST_DISC))
