"""Text on a picture: users' names made safe, and labels kept off each other."""

import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import AbstractPathEffect, withStroke
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._plot.colors import ink
from nx_neo._plot.frame import in_points

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}

# Controls, surrogates and unassigned code points, which fonts lack and XML partly forbids.
_UNPRINTABLE = {"Cc", "Cs", "Cn"}
_FEW_LABELS = 10  # which can afford larger letters
_MOST_PLACED = 500  # further labels go below their discs, as the search is quadratic
SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])


def printable(name: object) -> str:
    """Return the text of `name`, with Python's escapes for what cannot be printed."""
    return "".join(
        ascii(letter)[1:-1]
        if letter != "\n" and unicodedata.category(letter) in _UNPRINTABLE
        else letter
        for letter in str(name)
    )


def short(name: object, most: int = 28) -> str:
    """Return a printable name of at most `most` letters. Long names often differ at their ends."""
    text = printable(name)
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def half_extent(text: str, size: float) -> Floats:
    """Estimate half the width and height of a text, in points."""
    lines = text.split("\n")
    return np.array([0.3 * size * max(map(len, lines)), 0.6 * size * len(lines)])


def halo(ax: Axes) -> list[AbstractPathEffect]:
    """Return the outline that sets text off from the lines behind it."""
    return [withStroke(linewidth=2.2, foreground=ax.get_facecolor())]


def write(ax: Axes, text: str, at: Floats, shift: Floats | None = None, **style: Any) -> None:
    """Write plain text, centred `shift` points away from the data point `at`."""
    style |= {"ha": "center", "va": "center_baseline" if "\n" not in text else "center", **LITERAL}
    offset = (0, 0) if shift is None else tuple(shift)
    ax.annotate(text, tuple(at), offset, textcoords="offset points", **style)


def size_inside(labels: Mapping[int, str], width: Floats) -> float | None:
    """Return a font size at which all labels fit inside their discs, if one is legible."""
    sizes = (1.45 * width[i] / max(len(label), 2.8) for i, label in labels.items())
    size = min(sizes, default=10)
    return float(min(size, 10)) if size >= 5 else None


def label_inside(
    ax: Axes,
    xy: Floats,
    labels: Mapping[int, str],
    membership: csr_array,
    colors: Floats,
    size: float,
) -> None:
    """Write the labels on their discs."""
    for i, label in sorted(labels.items()):
        own = membership.indices[membership.indptr[i] : membership.indptr[i + 1]]
        # No one colour reads on every slice of a pie, so there the text has an outline.
        color = ink(colors[own[0]]) if len(own) == 1 else "white" if len(own) else "black"
        outline = [withStroke(linewidth=size / 6, foreground="0.15")] if len(own) > 1 else []
        write(ax, label, xy[i], fontsize=size, color=color, path_effects=outline)


def label_beside(
    ax: Axes, xy: Floats, labels: Mapping[int, str], width: Floats, *, keep_all: bool
) -> None:
    """Write the labels next to their discs. Earlier ones choose their side first.

    Unless `keep_all`, one is left out if no side is free, or an earlier one covers its disc.
    """
    size = float(np.clip(np.median(width) / 2, 6.5, 8)) if len(labels) > _FEW_LABELS else 9
    points, radius = in_points(ax, xy), width / 2
    spots = Spots(ax, points, radius)
    shifts = {}
    for rank, (i, label) in enumerate(labels.items()):
        half = half_extent(label, size)
        around = SIDES * half + SIDES / np.hypot(*SIDES.T)[:, None] * radius[i]
        side = None
        if rank < _MOST_PLACED and (keep_all or spots.is_free(points[[i]], np.zeros(2))[0]):
            side = spots.take(points[i] + around, half)
            spots.reserve(points[i], np.full(2, 0.7 * radius[i]))
        if side is not None or keep_all:
            shifts[i] = around[side or 0]
    for i, shift in sorted(shifts.items()):
        write(ax, labels[i], xy[i], shift, fontsize=size, path_effects=halo(ax))


class Spots:
    """Hands out room for labels that is not taken yet, and hides little of the discs or legend."""

    def __init__(self, ax: Axes, points: Floats, radius: Floats) -> None:
        self._tree, self._radius = KDTree(points), radius
        self._frame = ax.bbox.get_points() * 72 / ax.figure.dpi
        if legend := ax.get_legend():
            self._frame[1, 0] = legend.get_window_extent().x0 * 72 / ax.figure.dpi
        self._taken = np.empty((0, 2, 2))  # the centre and half extent of each box

    def reserve(self, center: Floats, half: Floats) -> None:
        """Keep labels off this box."""
        self._taken = np.concatenate([self._taken, [[center, half]]])

    def is_free(self, centers: Floats, half: Floats) -> Mask:
        """Mark the `centers` at which a box would touch none that is taken."""
        gap = np.abs(centers[:, None] - self._taken[:, 0]) - half - self._taken[:, 1]
        return np.asarray((gap > 0).any(axis=2).all(axis=1))

    def take(self, centers: Floats, half: Floats) -> int | None:
        """Choose among `centers`, the earlier among equals. Return None if none is free."""
        free = self.is_free(centers, half)
        if not free.any():
            return None
        near = self._tree.query(centers[0], k=range(1, min(self._tree.n, 32) + 1))[1]
        apart = np.maximum(np.abs(centers[:, None] - self._tree.data[near]) - half, 0)
        hidden = np.maximum(self._radius[near] - np.linalg.norm(apart, axis=2), 0).sum(axis=1)
        outside = np.maximum(self._frame[0] + half - centers, centers + half - self._frame[1])
        cost = hidden + np.maximum(outside, 0).sum(axis=1) + 0.3 * np.arange(len(centers))
        best = int(np.where(free, cost, np.inf).argmin())
        self.reserve(centers[best], half)
        return best


def draw_tags(
    ax: Axes, xy: Floats, membership: csr_array, numbers: Offsets, colors: Floats, width: Floats
) -> None:
    """Tag the first communities with their `numbers`, near the middle, where that hides little."""
    count = np.diff(membership.indptr)
    points = in_points(ax, xy)
    tree = KDTree(points)
    shifts = np.mgrid[-24:25:2, -24:25:2].reshape(2, -1).T
    tags = np.full((len(numbers), 2), np.inf)
    columns = membership.tocsc()
    for j, number in enumerate(numbers):
        members = columns.indices[columns.indptr[j] : columns.indptr[j + 1]]
        core = members[count[members] == count[members].min()]
        middle = core[np.hypot(*(points[core] - np.median(points[core], axis=0)).T).argmin()]
        spots = points[middle] + shifts
        distance, nearest = tree.query(spots)
        clearance = np.minimum(distance - width[nearest] / 2, cdist(spots, tags).min(axis=1) - 7)
        best = np.argmax(np.minimum(clearance, 6) - np.hypot(*shifts.T) / 3)
        tags[j] = spots[best]
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": colors[j], "lw": 1}
        style = {"fontsize": 7, "fontweight": "bold", "color": "black", "bbox": box}
        write(ax, str(number), xy[middle], shifts[best], **style)
