"""The marks of an alluvial diagram."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.path import Path

from nx_neo._core.typing import Floats
from nx_neo._plot.flow_layout import Flow, place_ribbons
from nx_neo._plot.frame import in_points, size_in_points
from nx_neo._plot.text import LITERAL, Spots, backdrop, half_extent, short

_HALF_BAR = 3.5  # points
_FONT = 8
_PAD = 3  # points between a bar and its label
_CURVE = [Path.CURVE4] * 3
_RIBBON = [Path.MOVETO, *_CURVE, Path.LINETO, *_CURVE, Path.CLOSEPOLY]


def wide_axes(columns: int) -> Axes:
    """Return the current axes. If no figure is open, open one that is wide enough."""
    if not plt.get_fignums():
        plt.figure(figsize=(np.clip(5 + 0.8 * columns, 7.5, 14), 5.5), layout="constrained")
    return plt.gca()


def choose_labels(flow: Flow, names: Mapping[Any, object], most: int) -> dict[int, str]:
    """Return the texts for the `most` largest streams, by bar and in order of importance.

    A stream is labelled in the first and the last column, or if it is in neither, where largest.
    """
    streams, stream = np.unique(flow.stream, return_inverse=True)
    outer = np.isin(flow.time, flow.span)
    labels = {}
    for j in np.argsort(-np.bincount(stream, flow.size), kind="stable")[:most]:
        bars = np.flatnonzero((stream == j) & (flow.size > 0))
        for bar in bars[outer[bars]].tolist() or [bars[flow.size[bars].argmax()]]:
            name = names.get(flow.nodes[bar], names.get(streams[j], f"#{streams[j]}"))
            labels[bar] = f"{short(name)} ({flow.size[bar]:,.0f})"
    return labels


def set_view(
    ax: Axes, flow: Flow, y: Floats, labels: Mapping[int, str], times: Sequence[object]
) -> float:
    """Name the columns, leave room for labels beside them, and return half a bar's width in x."""
    first, last = flow.span
    width, span = size_in_points(ax)[0], max(last - first, 1)
    margins = np.full(2, 2 * _HALF_BAR)
    for bar, label in labels.items():
        if flow.time[bar] in (first, last):
            side = int(flow.time[bar] == last)
            needed = _HALF_BAR + _PAD + 2 * half_extent(label, _FONT)[0]
            margins[side] = max(margins[side], min(needed, width / 3))
    per_point = span / max(width - margins.sum(), width / 3)
    left, right = (first + last + np.array([-span, span])) / 2 + margins * (-per_point, per_point)
    top, bottom = (y - flow.size / 2).min(), (y + flow.size / 2).max()
    pad = 0.02 * (bottom - top)
    ax.set(xlim=(left, right), ylim=(bottom + pad, top - pad), yticks=[], frame_on=False)

    texts = [short(time) for time in times[first : last + 1]]
    every = int(max(2 * half_extent(text, _FONT + 2)[0] for text in texts) * per_point) + 1
    ax.set_xticks(range(first, last + 1, every), texts[::every], fontsize=_FONT + 1, **LITERAL)
    ax.tick_params(length=0)
    return float(min(_HALF_BAR * per_point, 0.15))


def draw_streams(ax: Axes, flow: Flow, y: Floats, colors: Floats, half: float) -> None:
    """Draw the ribbons, widest first, and then the bars."""
    source, target, width = flow.ribbons.row, flow.ribbons.col, flow.ribbons.data
    start, end = place_ribbons(flow, y)
    # A branch has the colour of the stream that it begins, or else of the one that it leaves.
    begins = ~np.isin(target, target[flow.stream[source] == flow.stream[target]])
    tint = colors[np.where(begins, target, source)]
    along = np.array([half / 2, 0.5, 0.5, 1 - half / 2])  # from under the bars, to leave no seam
    order = np.argsort(-width, kind="stable")
    paths = []
    for i in order:
        edge = np.column_stack([flow.time[source[i]] + along, np.repeat([start[i], end[i]], 2)])
        outline = np.vstack([edge, np.add(edge[::-1], (0, width[i])), edge[:1]])
        paths.append(Path(outline, _RIBBON))
    ax.add_collection(PathCollection(paths, fc=tint[order], alpha=0.45, lw=0), autolim=False)

    xs = flow.time[:, None] + half * np.array([-1, 1, 1, -1])
    ys = y[:, None] + flow.size[:, None] * np.array([-0.5, -0.5, 0.5, 0.5])
    bars = np.dstack([xs, ys])[: len(flow.nodes)]
    ax.add_collection(PolyCollection(list(bars), fc=colors[: len(bars)], lw=0), autolim=False)


def draw_gaps(ax: Axes, flow: Flow, y: Floats, colors: Floats) -> None:
    """Draw a dotted line for each edge that skips covers. A ribbon would show members there."""
    if not flow.paths:
        return
    lines = []
    for path in flow.paths:
        points = [(flow.time[path[0]], y[path[0]])]
        for a, b in pairwise(path):
            points += [(flow.time[a] + 0.5, y[a]), (flow.time[a] + 0.5, y[b]), (flow.time[b], y[b])]
        lines.append(Path(points, [Path.MOVETO, *_CURVE * (len(path) - 1)]))
    tint = colors[[path[-1] for path in flow.paths]]
    dotted = PathCollection(lines, facecolors="none", edgecolors=tint, lw=1.5, linestyles=":")
    ax.add_collection(dotted, autolim=False)


def draw_labels(ax: Axes, flow: Flow, y: Floats, labels: Mapping[int, str]) -> None:
    """Write each label beside its bar, unless an earlier one is in the way."""
    xy = np.column_stack([flow.time, y])
    points = in_points(ax, xy)
    spots, (first, last) = Spots(ax, points, np.zeros(len(y))), flow.span
    for bar, label in labels.items():
        side = -1 if flow.time[bar] == first != last else 1
        half, shift = half_extent(label, _FONT) * (1, 0.85), side * (_HALF_BAR + _PAD)
        if spots.take(np.add(points[[bar]], (shift + side * half[0], 0)), half) is not None:
            inner = first < flow.time[bar] < last
            ax.annotate(
                label,
                tuple(xy[bar]),
                (shift, 0),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=_FONT,
                bbox=backdrop(ax.get_facecolor()) if inner else None,
                **LITERAL,
            )
