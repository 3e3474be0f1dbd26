"""Pictures of overlapping communities and clusters."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy.sparse import issparse

from nx_neo._core.extras import require
from nx_neo._core.typing import Floats, Seed
from nx_neo._input.communities import Communities, indicator
from nx_neo._input.graphs import read_graph
from nx_neo._input.seed import generator
from nx_neo._plot.layout import community_layout

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType
    from numpy.typing import ArrayLike

_MOST_LABELS = 100
# With fewer communities the colours are enough; with more, tags would hide the picture.
_TAGGED = range(9, 101)


def draw_communities(
    G: nx.Graph,
    communities: Communities,
    pos: Mapping[Any, ArrayLike] | None = None,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    colors: Sequence[ColorType] | None = None,
    node_size: float | Literal["auto"] = "auto",
    with_labels: bool | Literal["auto"] = "auto",
    legend: bool = True,
    seed: Seed = 0,
) -> Axes:
    """Draw a graph with its overlapping communities.

    A node takes the colour of its community. A shared node is a pie with an equal slice for
    each of its communities, and an outlier is grey. Needs the extra ``plot``.

    Parameters
    ----------
    G : networkx.Graph
        An undirected graph or multigraph. Weights, parallel edges and self-loops are not shown.
    communities : Cover or list of collections of nodes
        They may overlap, and need not hold every node.
    pos : dict, optional
        An (x, y) pair for each node. By default each community gets a region of its own, with
        shared nodes on the side that faces their other communities.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default the current axes, or a new figure if none is open.
    names : list of str, optional
        A name for each community in the legend. By default, its index in `communities`.
    colors : list of colours, optional
        A matplotlib colour for each community.
    node_size : float or "auto"
        The square of a node's diameter in points, as in `networkx.draw`. "auto" fits the nodes
        to the room that they have.
    with_labels : bool or "auto"
        Whether to write each node's name. "auto" does for up to 100 nodes, and where long
        names would collide keeps that of the node with more edges.
    legend : bool
        Whether to list the first 20 communities, or as many as fit, with their sizes.
    seed : int, random state or None
        Seeds the default layout. The default gives the same picture every time.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn into. Nothing is shown or saved.

    Raises
    ------
    ValueError
        If a community holds a node that is not in `G`, or `pos` lacks one that is.

    See Also
    --------
    draw_clusters, set_community_attributes

    Notes
    -----
    Colour alone cannot tell many communities apart, so from 9 to 100 of them are also tagged
    with their index, unless the nodes are labelled.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.barbell_graph(4, 1)
    >>> ax = nx_neo.draw_communities(G, [{0, 1, 2, 3, 4}, {4, 5, 6, 7}], names=["left", "right"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['left (5)', 'right (4)', 'shared (1)', 'outliers (1)']
    """
    require("matplotlib.pyplot", "plot", "draw_communities")
    from nx_neo._plot import frame, marks

    nodes, graph = read_graph(G, None)
    adjacency = graph.matrix().sign()
    membership = indicator(communities, nodes)
    rgba = _check_style(membership.shape[1], ax, names, colors, node_size)
    if with_labels not in (True, False, "auto"):
        raise ValueError(f"with_labels must be True, False or 'auto', not {with_labels!r}")
    xy = None if pos is None else _read_positions(pos, nodes)
    rng = generator(seed)

    ax = ax or frame.current_axes(len(nodes))
    ax.set_axis_off()
    names = _legend_names(names, "community", len(rgba))
    room = frame.free_room(ax, frame.draw_legend(ax, membership, rgba, names) if legend else 0)
    if xy is None:
        xy = community_layout(adjacency, membership, room[0] / room[1], rng)
    points = frame.fit(ax, xy, room, stretch=1.4 if pos is None else None)
    width = frame.disc_width(points, room, 0.3) if node_size == "auto" else math.sqrt(node_size)
    marks.draw_edges(ax, xy, adjacency, membership, rgba, width)
    marks.draw_pies(ax, xy, membership, rgba, width)
    if len(nodes) <= _MOST_LABELS if with_labels == "auto" else with_labels:
        labels = [str(node) for node in nodes]
        priority = adjacency.sum(axis=1) if with_labels == "auto" else None
        marks.draw_labels(ax, xy, labels, membership, rgba, width, priority)
    elif legend and len(rgba) in _TAGGED:
        marks.draw_tags(ax, xy, membership, rgba, width)
    return ax


def draw_clusters(
    X: ArrayLike,
    communities: Communities,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    colors: Sequence[ColorType] | None = None,
    node_size: float | Literal["auto"] = "auto",
    legend: bool = True,
) -> Axes:
    """Draw points in the plane with their overlapping clusters.

    Colours, pies and the legend are those of `draw_communities`. Needs the extra ``plot``.

    Parameters
    ----------
    X : array-like of shape (n, 2)
        The points. Project wider data first, with PCA for example. The column names of a
        DataFrame label the axes.
    communities : Cover or list of collections of int
        The row numbers in each cluster. Clusters may overlap, and need not hold every row.
    ax, names, colors, node_size, legend
        As in `draw_communities`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that hold the points.

    Raises
    ------
    ValueError
        If `X` is not two columns of finite numbers, or a cluster holds a row that `X` lacks.

    See Also
    --------
    draw_communities

    Examples
    --------
    >>> import nx_neo
    >>> X = [[0, 0], [1, 0], [2, 0], [1, 5]]
    >>> ax = nx_neo.draw_clusters(X, [{0, 1}, {1, 2}])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['cluster 0 (2)', 'cluster 1 (2)', 'shared (1)', 'outliers (1)']
    """
    require("matplotlib.pyplot", "plot", "draw_clusters")
    from nx_neo._plot import frame, marks

    xy = _read_points(X)
    membership = indicator(communities, range(len(xy)), universe="the row numbers of X")
    rgba = _check_style(membership.shape[1], ax, names, colors, node_size)

    ax = ax or frame.current_axes(len(xy) // 20)
    if hasattr(X, "columns"):
        ax.set_xlabel(str(X.columns[0]), parse_math=False, usetex=False)
        ax.set_ylabel(str(X.columns[1]), parse_math=False, usetex=False)
    names = _legend_names(names, "cluster", len(rgba))
    room = frame.free_room(ax, frame.draw_legend(ax, membership, rgba, names) if legend else 0)
    points = frame.fit(ax, xy, room)
    width = frame.disc_width(points, room, 0.5) if node_size == "auto" else math.sqrt(node_size)
    marks.draw_pies(ax, xy, membership, rgba, width)
    if legend and len(rgba) in _TAGGED:
        marks.draw_tags(ax, xy, membership, rgba, width)
    return ax


def _legend_names(names: Sequence[str] | None, noun: str, k: int) -> list[str]:
    if names is None:
        return [f"{noun} {j}" for j in range(k)]
    return [f"{j}: {name}" if k in _TAGGED else str(name) for j, name in enumerate(names)]


def _check_style(
    k: int,
    ax: object,
    names: Sequence[str] | None,
    colors: Sequence[ColorType] | None,
    node_size: object,
) -> Floats:
    """Check the options that both pictures take, and return the k colours."""
    from matplotlib.axes import Axes

    from nx_neo._plot.colors import palette

    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes or None, not {type(ax).__name__}")
    for argument, value in (("names", names), ("colors", colors)):
        if value is None:
            continue
        if isinstance(value, str | Mapping | Set) or not isinstance(value, Collection):
            raise TypeError(f"{argument} must be a list, one for each community, not {value!r}")
        if len(value) != k:
            raise ValueError(
                f"{argument} must have {k} items, one for each community, not {len(value)}"
            )
    if not isinstance(node_size, str | Real):
        raise TypeError(f"node_size must be one number or 'auto', not {type(node_size).__name__}")
    if node_size != "auto" and (isinstance(node_size, str) or not 0 < float(node_size) < math.inf):
        raise ValueError(f"node_size must be a positive number or 'auto', not {node_size!r}")
    return palette(k, colors)


def _read_positions(pos: Mapping[Any, ArrayLike], nodes: Sequence[Hashable]) -> Floats:
    if not isinstance(pos, Mapping):
        raise TypeError(f"pos must be a dict from node to (x, y), not {type(pos).__name__}")
    xy = np.empty((len(nodes), 2))
    for i, node in enumerate(nodes):
        if node not in pos:
            raise ValueError(
                f"pos lacks node {node!r}: give every node an (x, y), or pass pos=None"
            )
        try:
            xy[i] = np.reshape(pos[node], 2)
        except (TypeError, ValueError):
            xy[i] = np.nan
        if not np.isfinite(xy[i]).all():
            raise ValueError(f"pos[{node!r}] must be two finite numbers, not {pos[node]!r}")
    return xy


def _read_points(X: Any) -> Floats:
    try:
        table: Any = X if issparse(X) else np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"X must be a table of numbers: {error}") from None
    if table.shape[1:] != (2,) or not table.shape[0]:
        raise ValueError(
            f"X must have shape (n, 2) with n ≥ 1, not {table.shape}: "
            "choose two columns, or project with sklearn.decomposition.PCA(2)"
        )
    xy = np.asarray(table.toarray() if issparse(table) else table, dtype=float)
    for i, j in np.argwhere(~np.isfinite(xy))[:1]:
        raise ValueError(f"X must be finite, but row {i}, column {j} is {xy[i, j]}")
    return xy
