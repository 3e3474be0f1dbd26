"""A map of communities: a disc for each, and lines for the strongest ties between them."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.lines import Line2D

from nx_neo._core.typing import Floats, Offsets
from nx_neo._plot.atlas import Tier
from nx_neo._plot.colors import EDGES_ONLY, MINOR, NEGATIVE, SHARED, ink, pale
from nx_neo._plot.frame import in_points
from nx_neo._plot.legend import Entry, dot, draw_legend
from nx_neo._plot.text import POINTER, SIDES, Spots, backdrop, half_extent, short, write
from nx_neo._plot.ties import Lines

_FONT = 7.5
_LEADS = (1, 12, 28)  # points between a disc and its label
_THINNEST = 0.6  # points


def join_names(leaders: Sequence[Hashable]) -> str:
    """Put the names on one line if they are short, and otherwise each on its own."""
    texts = [short(node, 20) for node in leaders]
    return (", " if sum(map(len, texts)) <= 12 else "\n").join(texts)


def highlight(colors: Floats, count: int) -> Floats:
    """Give one quiet colour to all but the first `count`, as thousands of colours are noise."""
    return np.where(np.arange(len(colors))[:, None] < count, colors, MINOR)


def draw_map(
    ax: Axes,
    tiers: Sequence[Tier],
    lines: Lines,
    colors: Floats,
    names: Sequence[str],
    *,
    legend: bool,
) -> None:
    """Draw the first tier in its `colors` around the later ones, and label those with `names`."""
    top = tiers[0]
    ax.update_datalim([*(top.xy - top.reach[:, None]), *(top.xy + top.reach[:, None])])
    ax.margins(0.01)
    ax.set_aspect("equal")
    ax.autoscale_view()
    ax.apply_aspect()

    scale = _draw_lines(ax, top.xy, lines)
    inherited = colors
    for depth, tier in enumerate(tiers):
        inherited = inherited[tier.parent] if depth else colors
        ring = pale(inherited, 0.6 + 0.25 / (depth + 1))
        labelled = np.arange(len(tier.xy)) < (0 if depth else len(names))
        discs = EllipseCollection(
            2 * tier.radius,
            2 * tier.radius,
            0,
            units="xy",
            offsets=tier.xy,
            offset_transform=ax.transData,
            facecolors=np.where(tier.is_parent[:, None], ring, inherited),
            edgecolors=np.where(tier.is_parent[:, None], inherited, (0.15, 0.15, 0.15, 1)),
            linewidths=np.where(labelled, 0.6, 0.3 * tier.is_parent),
            zorder=2,
        )
        ax.add_collection(discs, autolim=False)
    if names:
        _draw_labels(ax, top, names, colors)
    if legend:
        sizes = [_size_entry(tier.ties.sizes, tier is tiers[-1]) for tier in tiers]
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 0}
        columns = [column for column in (sizes, *scale) if column]
        rows, blank = max(map(len, columns)), (dot(color="none"), "")
        entries = [entry for column in columns for entry in [*column, *[blank] * rows][:rows]]
        draw_legend(
            ax, entries, 8, ncols=len(columns), handlelength=1.4, columnspacing=1.2, **below
        )


def _size_entry(sizes: Offsets, finest: bool) -> Entry:
    span = f"{sizes[-1]:,} to " * int(sizes[-1] < sizes[0]) + f"{sizes[0]:,}"
    mark = dot(color=MINOR) if finest else dot(color="0.4", mfc="white", mew=0.6)
    return mark, f"{'communities' if finest else 'parents'} ({len(sizes):,}), of size {span}"


def _draw_lines(ax: Axes, xy: Floats, lines: Lines) -> list[list[Entry]]:
    """Draw the lines, and return the scale of each kind: its widest and its thinnest line."""
    if not len(lines.a):
        return []
    # A straight line would seem to end at any disc that lies on its way.
    t = np.linspace(0, 1, 17)[:, None, None]
    along = xy[lines.b] - xy[lines.a]
    curves = xy[lines.a] + t * along + 0.4 * t * (1 - t) * along[:, ::-1] * (1, -1)
    length = np.hypot(*along.T) / np.ptp(xy, axis=0).max()
    crowd = math.sqrt(len(along))
    widest = np.clip(50 / crowd, 2, 4)
    width = np.maximum(np.sqrt(lines.strength / lines.strength.max()) * widest, _THINNEST)
    kind = np.select([lines.is_shared, lines.is_negative], [0, 2], 1)
    colors, dashes = np.array([SHARED, EDGES_ONLY, NEGATIVE]), np.array(["-", "-", "--"])
    drawn = LineCollection(
        list(curves.swapaxes(0, 1)),
        colors=colors[kind].tolist(),
        linestyles=dashes[kind].tolist(),
        alpha=np.clip(1 / (crowd * length.clip(max=0.4)), 0.2, 0.75),  # long lines hide more
        linewidths=width,
        zorder=1,
    )
    ax.add_collection(drawn, autolim=False)
    scale = []
    for j, (color, dash) in enumerate(zip(colors.tolist(), dashes.tolist(), strict=True)):
        own = np.flatnonzero(kind == j)
        samples = {lines.describe(i): width[i] for i in [*own[-1:], *own[:1]]}
        scale.append(
            [(Line2D([], [], color=color, lw=lw, ls=dash), text) for text, lw in samples.items()]
        )
    return scale


def _draw_labels(ax: Axes, tier: Tier, names: Sequence[str], colors: Floats) -> None:
    """Write each number and name inside the disc where it fits, or else near it."""
    xy, radius = tier.xy, tier.radius
    points = in_points(ax, xy[: len(names)])
    room = in_points(ax, xy[: len(names)] + radius[: len(names), None])[:, 0] - points[:, 0]
    spots = Spots(ax, points, room)
    for j in range(len(names)):
        spots.reserve(points[j], np.full(2, 0.7 * room[j]))
    box = backdrop(ax.get_facecolor())
    unit = np.tile(SIDES, (len(_LEADS), 1))
    lead = np.repeat(_LEADS, len(SIDES))
    for j, name in enumerate(names):
        number = f"#{tier.ties.numbers[j]}"
        label = f"{number}\n{name}"
        inside: dict[str, Any] = (
            {"color": "black", "bbox": backdrop("white")}
            if tier.is_parent[j]
            else {"color": ink(colors[j])}
        )
        if np.hypot(*half_extent(label, _FONT)) < 1.15 * room[j]:
            write(ax, label, xy[j], fontsize=_FONT, **inside)
            continue
        if half_extent(number, _FONT)[0] < room[j]:
            write(ax, number, xy[j], fontsize=_FONT, **inside)
            label = name
        half = half_extent(label, _FONT)
        shifts = np.sign(unit) * half + unit * lead[:, None]
        side = spots.take(points[j] + unit * room[j] + shifts, half)
        if side is not None:
            # Held by the rim, a label stays beside its disc when the figure is resized.
            rim = xy[j] + unit[side] * radius[j]
            pointer = POINTER if lead[side] > _LEADS[0] else None
            write(ax, label, rim, shifts[side], fontsize=_FONT, bbox=box, arrowprops=pointer)
