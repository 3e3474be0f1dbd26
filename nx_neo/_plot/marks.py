"""The marks of nodes and edges: pies, lines and arrowheads."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform
from scipy.sparse import coo_array, csr_array, triu

from nx_neo._core.typing import Floats, Mask
from nx_neo._plot.colors import NEGATIVE, OUTLIER
from nx_neo._plot.edges import common_communities
from nx_neo._plot.scene import Scene

_FEW_EDGES = 2000  # can be followed one by one
_HALF_SIDE = np.sqrt(np.pi) / 4  # of the square that has the area of a disc of diameter 1


def draw_pies(ax: Axes, xy: Floats, scene: Scene, width: Floats, *, square: Mask) -> None:
    """Draw each point as a disc `width` points across, or a square, sliced by its communities."""
    membership, colors = scene.membership, scene.colors
    count = np.diff(membership.indptr)
    # Outliers go at the bottom and shared points on top.
    for slices, is_square in np.unique(np.column_stack([count, square]), axis=0).tolist():
        points = np.flatnonzero((count == slices) & (square == is_square))
        fill = colors[membership[points].indices] if slices else np.array([OUTLIER])
        cut = _square_slice if is_square else _disc_slice
        paths, size, rims = [cut(0, 1)], width[points], ["white"]
        if slices > 1:
            # Each pie is its slices and then an unfilled disc. That rim, and a little more size
            # when small, keep it from passing for a plain disc.
            paths = [cut(i, slices) for i in range(slices)] + paths
            fill = np.insert(fill, np.arange(slices, len(fill) + 1, slices), 0, axis=0)
            size, rims = np.clip(12, size, 1.25 * size), ["none"] * slices + ["0.15"]
        discs = PathCollection(
            paths,
            sizes=np.repeat(size**2, len(paths)),
            offsets=np.repeat(xy[points], len(paths), axis=0),
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            facecolors=fill,
            edgecolors=rims,
            linewidths=np.median(size) / 20,
            zorder=2,
        )
        ax.add_collection(discs, autolim=False)


def _disc_slice(i: int, slices: int) -> Path:
    """Return the i-th of the equal slices of a disc of diameter 1, anticlockwise from the top."""
    turn = 360 / slices
    path = Path.unit_circle() if slices == 1 else Path.wedge(90 + i * turn, 90 + (i + 1) * turn)
    return Path(np.asarray(path.vertices) / 2, path.codes)


def _square_slice(i: int, slices: int) -> Path:
    """Return the like slice of a square."""
    start, end, corners = i / slices, (i + 1) / slices, np.arange(1, 8, 2) / 8
    turns = np.r_[start, corners[(start < corners) & (corners < end)], end]
    rays = np.column_stack([-np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns)])
    outline = rays * _HALF_SIDE / np.abs(rays).max(axis=1, keepdims=True)
    return Path(np.vstack([outline, (0, 0), outline[0]]) if slices > 1 else outline, closed=True)


def draw_edges(ax: Axes, xy: Floats, adjacency: csr_array, scene: Scene, width: float) -> None:
    """Draw an edge in the colour of a community that holds both its ends, or else in grey."""
    edges = triu(adjacency, k=1, format="coo")
    if not edges.nnz:
        return
    rgba, inside = _edge_colors(edges, scene)
    # The more edges, the fainter each, so that they never drown the nodes.
    rgba[:, 3] = np.clip(8 / np.sqrt(edges.nnz), 0.03, 0.5) * np.where(inside, 1.3, 0.9)
    segments = np.stack([xy[edges.row], xy[edges.col]], axis=1)
    if edges.nnz > _FEW_EDGES:  # then the long ones alone would be a haze over everything
        length = np.hypot(*((xy[edges.row] - xy[edges.col]) / np.ptp(xy, axis=0).clip(1e-300)).T)
        rgba[:, 3] *= np.clip(0.1 / length.clip(0.1), 0.25, 1)
    lines = LineCollection(
        list(segments), colors=rgba, linewidths=np.clip(width / 16, 0.4, 1.2), zorder=1
    )
    ax.add_collection(lines, autolim=False)


def draw_negative_edges(ax: Axes, xy: Floats, adjacency: csr_array, width: float) -> None:
    """Draw edges dashed and red, below the others."""
    edges = triu(adjacency, k=1, format="coo")
    if not edges.nnz:
        return
    lines = LineCollection(
        list(np.stack([xy[edges.row], xy[edges.col]], axis=1)),
        colors=NEGATIVE,
        alpha=np.clip(5 / np.sqrt(edges.nnz), 0.02, 0.7),
        linestyles="dashed",
        linewidths=np.clip(width / 16, 0.4, 1.2),
        zorder=0.9,
    )
    ax.add_collection(lines, autolim=False)


def draw_arrows(ax: Axes, xy: Floats, arcs: csr_array, scene: Scene, width: float) -> None:
    """Put an arrowhead on each arc, a little past its middle, where no node hides it."""
    if not 0 < arcs.nnz <= _FEW_EDGES:
        return
    edges = arcs.tocoo()
    along = xy[edges.col] - xy[edges.row]
    apart = along.any(axis=1)
    rgba = _edge_colors(edges, scene)[0]
    rgba[edges.data < 0] = to_rgba(NEGATIVE)
    rgba[:, 3] = np.clip(16 / np.sqrt(arcs.nnz), 0.4, 0.9)
    length = np.clip(width / 3, 3, 7) / 72  # inches
    # An arrow as long as its head has no shaft. Its direction follows the scales of the axes.
    unit = along[apart] / np.hypot(*along[apart].T)[:, None]
    middle = (xy[edges.row] + 0.58 * along)[apart]
    ax.quiver(
        *middle.T,
        *unit.T,
        angles="xy",
        pivot="middle",
        units="inches",
        scale_units="inches",
        scale=1 / length,
        width=length / 5,
        headlength=5,
        headaxislength=4,
        headwidth=4,
        color=rgba[apart],
        zorder=1.5,
    )


def _edge_colors(edges: coo_array, scene: Scene) -> tuple[Floats, Mask]:
    """Return a colour for each edge, and whether it lies inside a community."""
    common = common_communities(scene.membership, edges.row, edges.col)
    inside = np.diff(common.indptr) > 0
    rgba = np.tile((0.45, 0.45, 0.45, 1.0), (edges.nnz, 1))
    rgba[inside] = scene.colors[common.indices[common.indptr[:-1][inside]]]
    return rgba, inside
