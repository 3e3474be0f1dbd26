"""Text on a picture: users' names made safe, and labels kept off each other."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from scipy.spatial import KDTree

from nx_neo._core.text import printable
from nx_neo._core.typing import Floats, Mask

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
POINTER: dict[str, Any] = {"arrowstyle": "-", "lw": 0.6, "color": "0.1", "shrinkA": 0, "shrinkB": 0}
# Directions from a disc to its label, best first: below, above, beside, and then the corners.
SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)], float)
SIDES /= np.linalg.norm(SIDES, axis=1, keepdims=True)


def short(name: object, most: int = 28) -> str:
    """Return a printable name of at most `most` letters. Long names often differ at their ends."""
    text = printable(name, keep="\n")
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def half_extent(text: str, size: float) -> Floats:
    """Estimate half the width and height of a text, in points."""
    lines = text.split("\n")
    return np.array([0.3 * size * max(map(len, lines)), 0.6 * size * len(lines)])


def backdrop(color: ColorType) -> dict[str, Any]:
    """Return a box that sets text off. An outline would turn it into paths in SVG and PDF."""
    return {"boxstyle": "round,pad=0.1,rounding_size=0.4", "fc": color, "alpha": 0.75, "lw": 0}


def write(ax: Axes, text: str, at: Floats, shift: Floats | None = None, **style: Any) -> None:
    """Write plain text, centred `shift` points away from the data point `at`."""
    style |= {"ha": "center", "va": "center_baseline" if "\n" not in text else "center", **LITERAL}
    offset = (0, 0) if shift is None else tuple(shift)
    ax.annotate(text, tuple(at), offset, textcoords="offset points", **style)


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
        return np.asarray(np.all(gap.max(axis=2) > 0, axis=1))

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
