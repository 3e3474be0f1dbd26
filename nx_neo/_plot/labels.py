"""The labels of nodes, and the tags of communities among them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from nx_neo._core.typing import Floats
from nx_neo._plot.colors import ink
from nx_neo._plot.frame import in_points
from nx_neo._plot.scene import Scene
from nx_neo._plot.text import POINTER, SIDES, Spots, backdrop, half_extent, short, write

_FEW_LABELS = 10  # which can afford larger letters
_MOST_PLACED = 500  # further labels go below their discs, as the search is quadratic
_FOCUS_LABELS = 25  # where a focus shows too many nodes to label all
_NOTABLE_LABELS = 40  # where a whole graph does
MOST_LABELS = 100
_HALF_TAG = np.array([7, 5.5])  # points


def choose_labels(
    nodes: Sequence[Hashable],
    scene: Scene,
    adjacency: csr_array,
    labels: Mapping[Any, object] | None,
    with_labels: bool | str,
    *,
    zoomed: bool,
) -> dict[int, str]:
    """Return the texts to write, by position in `nodes` and with the most important first."""
    if not with_labels:
        return {}
    rank = scene.ranking(adjacency)
    if labels is not None:
        return {i: short(labels[nodes[i]]) for i in rank.tolist() if nodes[i] in labels}
    if with_labels == "auto" and len(nodes) > MOST_LABELS:
        rank = rank[:_FOCUS_LABELS] if zoomed else scene.notable(adjacency, _NOTABLE_LABELS)
    return {i: short(nodes[i]) for i in rank.tolist()}


def size_inside(labels: Mapping[int, str], width: Floats) -> float | None:
    """Return a font size at which all labels fit inside their discs, if one is legible."""
    sizes = (1.45 * width[i] / max(len(label), 2.8) for i, label in labels.items())
    size = min(sizes, default=10)
    return float(min(size, 10)) if size >= 5 else None


def draw_labels(
    ax: Axes,
    xy: Floats,
    labels: Mapping[int, str],
    scene: Scene,
    width: Floats,
    *,
    keep_all: bool,
    tagged: bool,
) -> None:
    """Write the labels inside their discs if all fit there, and else beside them and any tags."""
    tags = draw_tags(ax, xy, scene, width) if tagged else np.empty((0, 2))
    if size := size_inside(labels, width):
        _label_inside(ax, xy, labels, scene, size)
    else:
        _label_beside(ax, xy, labels, width, tags, keep_all=keep_all)


def _label_inside(
    ax: Axes, xy: Floats, labels: Mapping[int, str], scene: Scene, size: float
) -> None:
    membership, colors = scene.membership, scene.colors
    for i, label in sorted(labels.items()):
        own = membership.indices[membership.indptr[i] : membership.indptr[i + 1]]
        # No one colour reads on every slice of a pie, so there the text has a backdrop.
        color = ink(colors[own[0]]) if len(own) == 1 else "black"
        box = backdrop("white") if len(own) > 1 else None
        write(ax, label, xy[i], fontsize=size, color=color, bbox=box)


def _label_beside(
    ax: Axes, xy: Floats, labels: Mapping[int, str], width: Floats, tags: Floats, *, keep_all: bool
) -> None:
    """Write the labels next to their discs. Earlier ones choose their side first.

    Unless `keep_all`, one is left out if no side is free, or a tag or an earlier label covers its
    disc. The first is always written: it is the main hub's, which lies where the crowd is densest.
    """
    # Among many nodes without a label, only a line can say whose it is.
    pointed = len(labels) <= len(xy) / 2
    size, lead = float(np.clip(np.median(width) / 2, 6.5, 8)), 6 if pointed else 0.5
    if pointed and len(labels) <= _FEW_LABELS:
        size = lead = 9
    points, radius = in_points(ax, xy), width / 2
    spots = Spots(ax, points, radius)
    for tag in tags:
        spots.reserve(tag, _HALF_TAG)
    shifts, box = {}, backdrop(ax.get_facecolor())
    for rank, (i, label) in enumerate(labels.items()):
        half = half_extent(label, size)
        around = np.sign(SIDES) * half + SIDES * (radius[i] + lead)
        side, kept = None, keep_all or rank == 0
        if rank < _MOST_PLACED and (kept or spots.is_free(points[[i]], np.zeros(2))[0]):
            side = spots.take(points[i] + around, half)
            spots.reserve(points[i], np.full(2, 0.7 * radius[i]))
        if side is not None or kept:
            shifts[i] = around[side or 0]
    for i, shift in sorted(shifts.items()):
        pointer = POINTER | {"shrinkB": radius[i]} if pointed else None
        write(ax, labels[i], xy[i], shift, fontsize=size, bbox=box, arrowprops=pointer)


def draw_tags(ax: Axes, xy: Floats, scene: Scene, width: Floats) -> Floats:
    """Tag each community with its index, near its middle, and return those spots in points."""
    membership, numbers, colors = scene.membership, scene.numbers, scene.colors
    count = np.diff(membership.indptr)
    points = in_points(ax, xy)
    tree = KDTree(points)
    shifts = np.mgrid[-24:25:2, -24:25:2].reshape(2, -1).T
    tags = np.full((len(numbers), 2), np.inf)
    columns = membership.tocsc()
    for j, number in enumerate(numbers):
        members = columns.indices[columns.indptr[j] : columns.indptr[j + 1]]
        core = members[count[members] == count[members].min()]
        # The middle of the densest crowd, as members may be scattered over several regions.
        core = core[:: len(core) // 200 + 1]
        middle = core[np.log1p(cdist(points[core], points[core])).sum(axis=1).argmin()]
        spots = points[middle] + shifts
        distance, nearest = tree.query(spots)
        clearance = np.minimum(distance - width[nearest] / 2, cdist(spots, tags).min(axis=1) - 7)
        best = np.argmax(np.minimum(clearance, 6) - np.hypot(*shifts.T) / 3)
        tags[j] = spots[best]
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": colors[j], "lw": 1}
        style = {"fontsize": 7, "fontweight": "bold", "color": "black", "bbox": box}
        write(ax, str(number), xy[middle], shifts[best], **style)
    return tags
