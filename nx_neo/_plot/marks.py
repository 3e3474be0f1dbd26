"""What is drawn: pies, edges and labels."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import IdentityTransform
from scipy.sparse import csr_array, triu
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from nx_neo._core.typing import Floats, Indices
from nx_neo._plot.colors import OUTLIER, ink


def draw_pies(ax: Axes, xy: Floats, membership: csr_array, colors: Floats, width: float) -> None:
    """Draw each point as a disc `width` points across, with a slice for each community."""
    count = np.diff(membership.indptr)
    # Outliers go at the bottom and shared points on top.
    for slices in np.unique(count).tolist():
        points = np.flatnonzero(count == slices)
        fill = colors[membership[points].indices] if slices else np.array([OUTLIER])
        paths, size, rims = [_slice(0, 1)], width, ["white"]
        if slices > 1:
            # Each pie is its slices and then an unfilled disc. That rim, and a little more size
            # when small, keep it from passing for a plain disc.
            paths = [_slice(i, slices) for i in range(slices)] + paths
            fill = np.insert(fill, np.arange(slices, len(fill) + 1, slices), 0, axis=0)
            size, rims = max(width, min(1.25 * width, 12)), ["none"] * slices + ["0.15"]
        discs = PathCollection(
            paths,
            sizes=[size**2],
            offsets=np.repeat(xy[points], len(paths), axis=0),
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            facecolors=fill,
            edgecolors=rims,
            linewidths=size / 20,
            zorder=2,
        )
        ax.add_collection(discs, autolim=False)


@cache
def _slice(i: int, slices: int) -> Path:
    """Return the i-th of the equal slices of a disc of diameter 1."""
    turn = 360 / slices
    path = Path.unit_circle() if slices == 1 else Path.wedge(90 + i * turn, 90 + (i + 1) * turn)
    return Path(np.asarray(path.vertices) / 2, path.codes)


def draw_edges(
    ax: Axes, xy: Floats, adjacency: csr_array, membership: csr_array, colors: Floats, width: float
) -> None:
    """Draw an edge in the colour of a community that holds both its ends, or else in grey."""
    edges = triu(adjacency, k=1, format="coo")
    if not edges.nnz:
        return
    common = csr_array(membership[edges.row].multiply(membership[edges.col]))
    inside = np.diff(common.indptr) > 0
    rgba = np.tile((0.45, 0.45, 0.45, 1.0), (edges.nnz, 1))
    rgba[inside] = colors[common.indices[common.indptr[:-1][inside]]]
    # The more edges, the fainter each, so that they never drown the nodes.
    rgba[:, 3] = np.clip(8 / np.sqrt(edges.nnz), 0.03, 0.5) * np.where(inside, 1.3, 0.9)
    segments = np.stack([xy[edges.row], xy[edges.col]], axis=1)
    lines = LineCollection(
        list(segments), colors=rgba, linewidths=np.clip(width / 16, 0.4, 1.2), zorder=1
    )
    ax.add_collection(lines, autolim=False)


def draw_labels(
    ax: Axes,
    xy: Floats,
    labels: Sequence[str],
    membership: csr_array,
    colors: Floats,
    width: float,
    priority: Floats | None,
) -> None:
    """Write the labels inside the discs if all fit there, and else below them.

    Of labels that would collide, only the one of highest `priority` is written, if that is given.
    """
    size = min(1.45 * width / max(*map(len, labels), 2.8), 10)
    if size >= 5:
        for at, label, own in zip(xy, labels, _rows(membership), strict=True):
            # No one colour reads on every slice of a pie, so there the text has an outline.
            color = ink(colors[own[0]]) if len(own) == 1 else "white" if len(own) else "black"
            outline = [withStroke(linewidth=size / 6, foreground="0.15")] if len(own) > 1 else []
            _write(ax, label, at, (0, 0), fontsize=size, color=color, path_effects=outline)
        return

    size = float(np.clip(width / 2, 6, 8))
    halo = [withStroke(linewidth=1.5, foreground=ax.get_facecolor())]
    points = _in_points(ax, xy)
    half_length = np.array([0.3 * size * len(label) for label in labels])
    written = np.zeros(len(labels), dtype=bool)
    for i in range(len(labels)) if priority is None else np.argsort(-priority, kind="stable"):
        dx, dy = np.abs(points - points[i]).T
        crowded = written & (dx < half_length + half_length[i]) & (dy < 1.2 * size)
        if priority is None or not crowded.any():
            written[i] = True
            _write(ax, labels[i], xy[i], (0, -(width + size) / 2), fontsize=size, path_effects=halo)


def draw_tags(ax: Axes, xy: Floats, membership: csr_array, colors: Floats, width: float) -> None:
    """Tag each community with its index, near its middle, on a spot that hides little."""
    count = np.diff(membership.indptr)
    points = _in_points(ax, xy)
    tree = KDTree(points)
    shifts = np.mgrid[-24:25:2, -24:25:2].reshape(2, -1).T
    tags = np.full((len(colors), 2), np.inf)
    for j, members in enumerate(_rows(membership.T.tocsr())):
        if not len(members):
            continue
        core = members[count[members] == count[members].min()]
        middle = core[np.hypot(*(points[core] - np.median(points[core], axis=0)).T).argmin()]
        spots = points[middle] + shifts
        clearance = np.minimum(tree.query(spots)[0] - width / 2, cdist(spots, tags).min(axis=1) - 7)
        best = np.argmax(np.minimum(clearance, 6) - np.hypot(*shifts.T) / 3)
        tags[j] = spots[best]
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": colors[j], "lw": 1}
        style = {"fontsize": 7, "fontweight": "bold", "color": "black", "bbox": box}
        _write(ax, str(j), xy[middle], tuple(shifts[best]), **style)


def _write(ax: Axes, text: str, at: Floats, shift: tuple[float, float], **style: Any) -> None:
    """Write plain text, centred `shift` points away from the data point `at`."""
    style |= {"ha": "center", "va": "center_baseline", "parse_math": False, "usetex": False}
    ax.annotate(text, tuple(at), shift, textcoords="offset points", **style)


def _in_points(ax: Axes, xy: Floats) -> Floats:
    return np.asarray(ax.transData.transform(xy) * 72 / ax.figure.dpi)


def _rows(matrix: csr_array) -> list[Indices]:
    return np.split(matrix.indices, matrix.indptr[1:-1])
