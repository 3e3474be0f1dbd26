"""Legends."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.sparse import csr_array, triu

from nx_neo._core.typing import Offsets
from nx_neo._plot.colors import NEGATIVE, OTHER, OUTLIER
from nx_neo._plot.frame import size_in_points
from nx_neo._plot.scene import Scene
from nx_neo._plot.text import LITERAL, short

Entry: TypeAlias = tuple[Line2D, str]

# With fewer communities the colours are enough; with more, tags would hide the picture.
TAGGED = range(9, 101)
_MOST_ROWS = 20


def name_communities(numbers: Offsets, names: Iterable[str] | None, noun: str) -> list[str]:
    """Return what the legend calls each of these communities."""
    if names is None:
        return [f"{noun} {j}" for j in numbers]
    given = list(names)
    return [f"{j}: " * (len(numbers) in TAGGED) + short(given[j]) for j in numbers]


def list_communities(
    ax: Axes, scene: Scene, names: Sequence[str], sizes: Offsets, notes: Sequence[Entry] = ()
) -> float:
    """List the communities shown, inside the right edge, and return the width taken, in points."""
    k, shown = len(names), scene.membership.sum(axis=0)
    width, height = size_in_points(ax)
    # A row is 1.4 times the font size high, and three rows and the notes may follow these.
    extra = 3 + len(notes)
    font = float(np.clip(min(width / 45, height / (1.4 * (min(k, _MOST_ROWS) + extra))), 7, 9))
    rows = int(np.clip(round(height / (1.4 * font)) - extra, 1, _MOST_ROWS))

    entries = []
    for j, size in enumerate(sizes[scene.numbers[:rows]]):
        part = f"{shown[j]:,} of " if shown[j] < size else ""
        entries.append((dot(color=scene.colors[j]), f"{names[j]} ({part}{size:,})"))
    if k > rows:
        entries.append((dot(color="none"), f"and {k - rows:,} more"))
    if others := shown[k:].sum():
        entries.append((dot(color=OTHER), f"in other communities ({others:,})"))
    if shared := np.count_nonzero(scene.counts > 1):
        pie = dot(color="0.15", fillstyle="left", mfc="0.55", mfcalt="white")
        entries.append((pie, f"shared ({shared:,})"))
    if outliers := np.count_nonzero(scene.counts == 0):
        entries.append((dot(color=OUTLIER), f"outliers ({outliers:,})"))
    return draw_legend(
        ax, [*entries, *notes], font, loc="center right", labelspacing=0.35, handlelength=1
    )


def list_sides(names: Sequence[object], side: Offsets) -> list[Entry]:
    """Return an entry for each side of a bipartite graph that is shown."""
    return [
        (dot(marker="os"[j], color="0.15", mfc="white"), f"side {short(name)} ({count:,})")
        for j, name in enumerate(names)
        if (count := np.count_nonzero(side == j))
    ]


def list_sample(drawn: csr_array, adjacency: csr_array) -> list[Entry]:
    """Return an entry that counts the edges `drawn`, if they are not all."""
    if drawn.nnz == adjacency.nnz:
        return []
    total = triu(adjacency, k=1).nnz
    return [(Line2D([], [], color="0.6", lw=0.8), f"edges ({drawn.nnz // 2:,} of {total:,})")]


def list_negative(drawn: csr_array) -> list[Entry]:
    """Return an entry for the negative edges, if any is `drawn`."""
    if not triu(drawn < 0, k=1).nnz:
        return []
    return [(Line2D([], [], color=NEGATIVE, lw=0.8, linestyle="dashed"), "negative edges")]


def draw_legend(ax: Axes, entries: Sequence[Entry], font: float, **style: Any) -> float:
    """Add the legend, and return its width in points."""
    # Texts are set afterwards, as matplotlib reads meaning into `$` and a leading `_`.
    legend = ax.legend(
        [mark for mark, _ in entries],
        ["-"] * len(entries),
        frameon=ax.axison,  # or its dots would pass for data
        fontsize=font,
        handletextpad=0.5,
        **style,
    )
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, **LITERAL)
    return float(legend.get_window_extent().width * 72 / ax.figure.dpi + font)


def dot(**style: object) -> Line2D:
    """Return a mark for the legend, by default a disc."""
    mark = Line2D([], [], marker="o", markersize=7, linestyle="none")
    mark.set(**style)
    return mark
