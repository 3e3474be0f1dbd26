"""A map of communities: a disc for each, and lines for the strongest ties between them."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.lines import Line2D
from scipy.sparse import coo_array, csr_array, triu

from nx_neo._core.quotient import edges_between, shared_nodes
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._plot.colors import MINOR, ink
from nx_neo._plot.frame import in_points, size_in_points
from nx_neo._plot.legend import dot, draw_legend
from nx_neo._plot.packing import pack
from nx_neo._plot.ranking import largest, strongest
from nx_neo._plot.text import POINTER, SIDES, Spots, backdrop, half_extent, short, write
from nx_neo._scores.links import inner_degree

_HEAVIEST_LINES = 25  # drawn in any case, so that a small map is complete
_TIE_WORK = 30_000_000  # pairs of memberships, which take about a second
_SHARED, _EDGES_ONLY = "#525a66", "#c79a4e"
_FONT = 7.5
_LEADS = (1, 12, 28)  # points between a disc and its label


@dataclass(frozen=True)
class Overview:
    """Communities that are not empty, largest first, and their ties as symmetric matrices."""

    numbers: Offsets
    sizes: Offsets
    shared: csr_array
    strength: csr_array  # the edges' weight, with a shared node counting as the mean degree

    @classmethod
    def of(cls, adjacency: csr_array, membership: csr_array) -> Self:
        """Measure the ties between the columns of `membership`."""
        sizes = membership.sum(axis=0)
        numbers = largest(sizes, len(sizes))
        counted = _main_memberships(adjacency, membership)[:, numbers].sorted_indices()
        shared, edges = shared_nodes(counted), edges_between(adjacency, counted)
        strength = edges + shared * (adjacency.sum() / adjacency.shape[0] or 1)
        return cls(numbers, sizes[numbers], shared + shared.T, strength + strength.T)


def _main_memberships(adjacency: csr_array, membership: csr_array) -> csr_array:
    """Keep each node of a large graph in the few communities where it has most edges.

    A node in m communities joins m² pairs of them, so without a limit hubs would set the cost.
    """
    most = max(math.isqrt(_TIE_WORK // (adjacency.nnz + adjacency.shape[0])), 4)
    if np.diff(membership.indptr).max() <= most:
        return membership
    return strongest(membership + inner_degree(adjacency, membership), most).astype(bool)


def name_by_leaders(leaders: Sequence[Sequence[int]], nodes: Sequence[Hashable]) -> list[str]:
    """Name each community after the first of its leaders, and one more.

    That one has not been named yet, if possible, as a few hubs may lead many communities.
    """
    names: list[str] = []
    named: set[int] = set()
    for first, *rest in leaders:
        chosen = [first, *sorted(rest, key=named.__contains__)[:1]]
        named.update(chosen)
        texts = [short(nodes[i], 20) for i in chosen]
        names.append((", " if sum(map(len, texts)) <= 12 else "\n").join(texts))
    return names


def highlight(colors: Floats, count: int) -> Floats:
    """Give one quiet colour to all but the first `count`, as thousands of colours are noise."""
    return np.where(np.arange(len(colors))[:, None] < count, colors, MINOR)


def draw_map(
    ax: Axes, overview: Overview, colors: Floats, names: Sequence[str], *, legend: bool
) -> None:
    """Draw the communities in their `colors`, and label as many as have `names`."""
    radius = np.sqrt(overview.sizes)
    # A few discs leave room for lines and labels between them; thousands cannot afford it.
    reach = radius + radius.mean() * np.clip(2.5 / len(radius) ** 0.3, 0.15, 1)
    width, height = size_in_points(ax)
    xy, group = pack(reach, overview.strength, width / height)
    ax.update_datalim([*(xy - reach[:, None]), *(xy + reach[:, None])])
    ax.margins(0.01)
    ax.set_aspect("equal")
    ax.autoscale_view()
    ax.apply_aspect()

    is_shared = _draw_lines(ax, xy, overview, _choose_lines(overview.strength, group))
    discs = EllipseCollection(
        2 * radius,
        2 * radius,
        0,
        units="xy",
        offsets=xy,
        offset_transform=ax.transData,
        facecolors=colors,
        edgecolors="0.15",
        linewidths=np.where(np.arange(len(xy)) < len(names), 0.6, 0),
        zorder=2,
    )
    ax.add_collection(discs, autolim=False)
    if names:
        _draw_labels(ax, xy, radius, overview.numbers, names, colors)
    if legend:
        _draw_key(ax, overview.sizes, is_shared)


def _choose_lines(strength: csr_array, group: Indices) -> coo_array:
    """Return the strongest ties of all, and a few that leave each group, weakest first."""
    ties = triu(strength, format="coo")
    groups = int(group.max()) + 1
    leaving = np.flatnonzero(group[ties.row] != group[ties.col])
    ends = group[np.r_[ties.row[leaving], ties.col[leaving]]], np.tile(leaving, 2)
    by_group = csr_array((ties.data[ends[1]], ends), shape=(groups, ties.nnz))
    own = strongest(by_group, 2 if groups == len(group) else 5).indices
    drawn = np.union1d(own, largest(ties.data, _HEAVIEST_LINES))
    drawn = drawn[np.argsort(ties.data[drawn], kind="stable")]
    return coo_array((ties.data[drawn], (ties.row[drawn], ties.col[drawn])), shape=ties.shape)


def _draw_lines(ax: Axes, xy: Floats, overview: Overview, ties: coo_array) -> Mask:
    """Draw the `ties`, and return which of them involve shared nodes."""
    if not ties.nnz:
        return np.zeros(0, bool)
    a, b, strength = ties.row, ties.col, ties.data
    is_shared: Mask = overview.shared[a, b] > 0

    # A straight line would seem to end at any disc that lies on its way.
    t = np.linspace(0, 1, 17)[:, None, None]
    along = xy[b] - xy[a]
    curves = xy[a] + t * along + 0.4 * t * (1 - t) * along[:, ::-1] * (1, -1)
    length = np.hypot(*along.T) / np.ptp(xy, axis=0).max()
    crowd = math.sqrt(len(a))
    lines = LineCollection(
        list(curves.swapaxes(0, 1)),
        colors=np.where(is_shared, _SHARED, _EDGES_ONLY).tolist(),
        alpha=np.clip(1 / (crowd * length.clip(max=0.4)), 0.2, 0.75),  # long lines hide more
        linewidths=np.maximum(np.sqrt(strength / strength.max()) * min(50 / crowd, 4), 0.6),
        zorder=1,
    )
    ax.add_collection(lines, autolim=False)
    return is_shared


def _draw_labels(
    ax: Axes, xy: Floats, radius: Floats, numbers: Offsets, names: Sequence[str], colors: Floats
) -> None:
    """Write each number and name inside the disc where it fits, or else near it."""
    points = in_points(ax, xy[: len(names)])
    room = in_points(ax, xy[: len(names)] + radius[: len(names), None])[:, 0] - points[:, 0]
    spots = Spots(ax, points, room)
    for j in range(len(names)):
        spots.reserve(points[j], np.full(2, 0.7 * room[j]))
    box = backdrop(ax.get_facecolor())
    unit = np.tile(SIDES, (len(_LEADS), 1))
    lead = np.repeat(_LEADS, len(SIDES))
    for j, name in enumerate(names):
        number = f"#{numbers[j]}"
        label = f"{number}\n{name}"
        if np.hypot(*half_extent(label, _FONT)) < 1.15 * room[j]:
            write(ax, label, xy[j], fontsize=_FONT, color=ink(colors[j]))
            continue
        if half_extent(number, _FONT)[0] < room[j]:
            write(ax, number, xy[j], fontsize=_FONT, color=ink(colors[j]))
            label = name
        half = half_extent(label, _FONT)
        shifts = np.sign(unit) * half + unit * lead[:, None]
        side = spots.take(points[j] + unit * room[j] + shifts, half)
        if side is not None:
            # Held by the rim, a label stays beside its disc when the figure is resized.
            rim = xy[j] + unit[side] * radius[j]
            pointer = POINTER if lead[side] > _LEADS[0] else None
            write(ax, label, rim, shifts[side], fontsize=_FONT, bbox=box, arrowprops=pointer)


def _draw_key(ax: Axes, sizes: Offsets, is_shared: Mask) -> None:
    span = f"{sizes[-1]:,} to " * int(sizes[-1] < sizes[0]) + f"{sizes[0]:,}"
    entries = [(dot(color=MINOR), f"communities ({len(sizes):,}), of size {span}")]
    if is_shared.any():
        entries.append((Line2D([], [], color=_SHARED), "shared nodes"))
    if not is_shared.all():
        entries.append((Line2D([], [], color=_EDGES_ONLY), "edges only"))
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 0}
    draw_legend(ax, entries, 8, ncols=3, handlelength=1.4, columnspacing=1.2, **below)
