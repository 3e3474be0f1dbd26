"""Pictures of overlapping communities and clusters."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.text import printable
from nx_neo._core.typing import Floats, Seed
from nx_neo._input import pictures
from nx_neo._input.arguments import whole_number
from nx_neo._input.communities import Communities, indicator
from nx_neo._input.graphs import read_scaled_graph
from nx_neo._input.levels import Levels, read_levels, read_parent
from nx_neo._input.seed import generator
from nx_neo._plot import atlas
from nx_neo._plot.edges import thin
from nx_neo._plot.layout import place_nodes
from nx_neo._plot.ties import Lines
from nx_neo._scores.leaders import leading_members
from nx_neo._scores.signs import negative, positive, unsigned

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType
    from numpy.typing import ArrayLike

_LABELLED = 20  # communities in an overview
_ASPECT = 1.2  # of what a legend leaves of a usual figure


def draw_communities(
    G: nx.Graph,
    communities: Communities,
    pos: Mapping[Any, ArrayLike] | None = None,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    colors: Sequence[ColorType] | None = None,
    node_size: float | Mapping[Any, float] | Collection[float] | Literal["auto"] = "auto",
    with_labels: bool | Literal["auto"] = "auto",
    legend: bool = True,
    seed: Seed = 0,
    focus: int | Iterable[int] | None = None,
    labels: Mapping[Any, object] | Iterable[Hashable] | None = None,
    ids: Sequence[int] | None = None,
    weight: Hashable | None = "weight",
) -> Axes:
    """Draw a graph with its overlapping communities.

    A node takes the colour of its community. A shared node is a pie with an equal slice for
    each of its communities, and an outlier is grey. Needs the extra ``plot``.

    Parameters
    ----------
    G : networkx.Graph
        Any graph. Up to 2,000 arcs of a directed one get arrowheads. If the node attribute
        ``bipartite`` names two sides, the second is drawn as squares. A negative edge is a
        dashed red line, and has no say in the layout. The sizes of weights, parallel edges and
        self-loops are not shown. Past 20,000 edges and ten a node, a sample of that many is drawn.
    communities : Cover or list of collections of nodes
        They may overlap, and need not hold every node. `G` may be a subgraph of their graph.
    pos : dict, optional
        An (x, y) pair for each node shown. By default, a layout like `community_layout`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default the current axes, or a new figure if none is open.
    names : list of str, optional
        A name for each community in the legend. By default, its index in `communities`.
    colors : list of colours, optional
        A matplotlib colour for each community.
    node_size : float, dict, list or "auto"
        The square of a node's diameter in points, as in `networkx.draw`: one for all, a dict by
        node, or a list in the order of `G`. "auto" fits the nodes to the room that they have.
    with_labels : bool or "auto"
        Whether to write each node's name. "auto" does for up to 100 nodes, or else for up to 40:
        the main hub, and leading and shared nodes, or else the best-connected members of a focus.
        Where names would collide, it keeps that of the more important node. Names are shortened
        to 28 letters.
    legend : bool
        Whether to list the first 20 communities shown, or as many as fit, with their sizes.
    seed : int, random state or None
        Seeds the default layout. The default gives the same picture every time.
    focus : int or list of int, optional
        Show only these communities, by index, and the nodes with most edges to them: as many as
        they have members, or 50 if that is more. Eight neighbouring communities are told apart,
        in pale colours: their own, unless that is too like another and neither `colors` nor `ids`
        is given.
    labels : list of nodes or dict, optional
        Label only these nodes, with their names or with the dict's texts.
    ids : list of int, optional
        A non-negative id for each community, which alone decides its colour. With lasting ids, a
        community keeps its colour from one cover to the next. An error together with `colors`.
    weight : str or None
        The edge attribute whose sign tells negative edges. With None, all edges are positive.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn into. Nothing is shown or saved.

    Raises
    ------
    ValueError
        If `pos` or `node_size` lacks a node that is shown, or `communities` seem to be those of
        another graph: they hold a node that `G` lacks, and know at most half of its nodes.

    See Also
    --------
    draw_overview, community_layout, draw_clusters, set_community_attributes

    Notes
    -----
    Colour alone cannot tell many communities apart, so from 9 to 100 of them are also tagged
    with their index, unless `labels` is given or every node is labelled.

    Outliers lie around a community that they have a path to, or else in a band at the bottom. In
    the legend, "4 of 17" is a community with 13 members outside the picture. Names are never read
    as mathtext, and unprintable characters are escaped. Parallel edges and the two directions add
    up before their sign is read.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.barbell_graph(4, 1)
    >>> ax = nx_neo.draw_communities(G, [{0, 1, 2, 3, 4}, {4, 5, 6, 7}], names=["left", "right"])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['left (5)', 'right (4)', 'shared (1)', 'outliers (1)']
    >>> ax.clear()
    >>> ax = nx_neo.draw_communities(G, [{0, 1, 2, 3}, {5, 6, 7, 8}], focus=1, labels={5: "hub"})
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['community 1 (4)', 'outliers (1)']
    """
    require("matplotlib.pyplot", "plot", "draw_communities")
    from nx_neo._plot import frame, marks, scene
    from nx_neo._plot.labels import MOST_LABELS, choose_labels, draw_labels, size_inside
    from nx_neo._plot.legend import (
        TAGGED,
        list_communities,
        list_negative,
        list_sample,
        list_sides,
        name_communities,
    )

    nodes, adjacency = pictures.read_signs(G, weight)
    membership, sizes = pictures.read_members(communities, G, nodes)
    rgba = _check_style(len(sizes), ax, names, colors, ids)
    if with_labels not in (True, False, "auto"):
        raise ValueError(f"with_labels must be True, False or 'auto', not {with_labels!r}")
    if labels is not None:
        labels = pictures.read_labels(labels, nodes, strict=membership.nnz == sizes.sum())
    if focus is None:
        view = scene.whole(membership, rgba, sizes)
    else:
        numbers, recolor = pictures.read_focus(focus, membership), colors is None and ids is None
        view = scene.zoom(unsigned(adjacency), membership, rgba, numbers, recolor=recolor)
    shown, adjacency = [nodes[i] for i in view.nodes], view.among(adjacency)
    width = pictures.read_widths(node_size, nodes, shown)
    xy = None if pos is None else pictures.read_positions(pos, shown)
    side_names, side = pictures.read_sides(G, len(nodes))
    arcs, side, rng = pictures.read_arcs(G), side[view.nodes], generator(seed)

    ax = ax or frame.current_axes(len(shown))
    ax.set_axis_off()
    names, edges = name_communities(view.numbers, names, "community"), thin(adjacency)
    notes = list_sides(side_names, side) + list_sample(edges, adjacency) + list_negative(edges)
    room = frame.free_room(ax, list_communities(ax, view, names, sizes, notes) if legend else 0)
    if xy is None:
        xy = place_nodes(positive(adjacency), view.regions, room[0] / room[1], rng)
    frame.check_scales(ax, xy, "the layout")
    points = frame.fit(ax, xy, room, width, stretch=1.4 if pos is None else None)
    texts = choose_labels(shown, view, adjacency, labels, with_labels, zoomed=focus is not None)
    keep_all = labels is not None or with_labels != "auto"
    few_named = not keep_all and focus is None and len(shown) > MOST_LABELS
    if width is None:
        width = frame.disc_width(points, room, 0.3) * np.where(view.central, 1, 0.7)
        if not size_inside(texts, width):
            width = np.clip(8, 0.7 * width, width)  # leaves room for the labels

    marks.draw_edges(ax, xy, positive(edges), view, np.median(width))
    marks.draw_negative_edges(ax, xy, negative(edges), np.median(width))
    if arcs is not None:
        marks.draw_arrows(ax, xy, view.among(arcs).multiply(adjacency), view, np.median(width))
    marks.draw_pies(ax, xy, view, width, square=side == 1)
    tagged = legend and len(names) in TAGGED and (few_named or not texts)
    draw_labels(ax, xy, texts, view, width, keep_all=keep_all, tagged=tagged)
    return ax


def draw_overview(
    G: nx.Graph,
    communities: Levels,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    colors: Sequence[ColorType] | None = None,
    max_labels: int = _LABELLED,
    legend: bool = True,
    weight: Hashable | None = "weight",
    focus: int | tuple[int, int] | None = None,
    ids: Sequence[int] | None = None,
) -> Axes:
    """Draw a map of the communities, with one disc for each.

    A disc's area is in proportion to its members, and it lies near the communities that it shares
    nodes and edges with. Lines show the strongest of those ties. Needs the extra ``plot``.

    Parameters
    ----------
    G : networkx.Graph
        Any graph. The directions of edges are ignored. Communities whose tie is negative on
        balance are not drawn together, and their line is dashed and red.
    communities : Cover, list of collections of nodes, or list of Cover
        As in `draw_communities`. Empty ones are left out. Of the levels of `neo_hierarchy`, each
        parent is a ring around its children. Labels, lines, `names`, `colors` and `ids` are then
        those of the outermost level shown. Any list of covers will do, if each community lies
        inside one of the cover before.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default the current axes, or a new figure if none is open.
    names : list of str, optional
        A name for each community. By default, the first two ``top_members`` of `Cover.summary`.
    colors : list of colours, optional
        A matplotlib colour for each community. By default, those of `draw_communities` for the
        largest 20 or `max_labels`, and one pale colour for the rest.
    max_labels : int
        How many of the largest communities to label with their index and name, room permitting.
    legend : bool
        Whether to explain the sizes and the lines.
    weight : str or None
        The edge attribute that holds the weight. With None, every edge counts as 1.
    focus : int or (int, int), optional
        Open a parent, and show only what lies inside it: an index into the coarsest level, or a
        pair (level, index).
    ids : list of int, optional
        As in `draw_communities`. Small communities then keep their colours too.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn into. Nothing is shown or saved.

    See Also
    --------
    community_graph, draw_communities, explore

    Notes
    -----
    More than 400 communities side by side are gathered into islands of closely tied ones. An
    island has no ring and a bounded size: it is an aid to the eye, not a finding.

    So that the time stays linear, on a large graph the places and the choice of lines count a node
    only in the communities where it has most edges, at least four. The widths count every node.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.Graph(["ab", "ac", "ad", "bc", "de", "ef"])
    >>> ax = nx_neo.draw_overview(G, [set("abcd"), set("def")])
    >>> [text.get_text().splitlines() for text in ax.texts]
    [['#0', 'a, b'], ['#1', 'e, d']]
    >>> ax.clear()
    >>> levels = [nx_neo.Cover([G]), nx_neo.Cover([set("abcd"), set("def")])]
    >>> ax = nx_neo.draw_overview(G, levels, focus=0)
    >>> ax.get_title()
    'inside #0 of level 0'
    """
    require("matplotlib.pyplot", "plot", "draw_overview")
    from nx_neo._plot import frame, overview, text

    nodes, graph, exponent = read_scaled_graph(G, weight)
    levels, opened = read_levels(communities, G, nodes), None
    if focus is not None:
        depth, opened = read_parent(focus, levels)
        levels = levels[depth + 1 :]
    rgba = _check_style(len(levels[0].parents), ax, names, colors, ids)
    max_labels = whole_number("max_labels", max_labels, 0)

    adjacency = graph.matrix()
    ties = atlas.measure(adjacency, [(x.membership, x.parents) for x in levels], opened)
    ax = ax or frame.current_axes(sum(len(level.numbers) for level in ties))
    ax.set_axis_off()
    if not ties:
        return ax
    labelled, rgba = ties[0].numbers[:max_labels], rgba[ties[0].numbers]
    if names is None:
        leaders = leading_members(adjacency, ties[0].members, 2)[:max_labels]
        titles = [overview.join_names([nodes[i] for i in pair]) for pair in leaders]
    else:
        titles = [text.short(name) for name in np.fromiter(names, object)[labelled]]
    if colors is None and ids is None:
        rgba = overview.highlight(rgba, max(max_labels, _LABELLED))
    if opened is not None:
        ax.set_title(f"inside #{opened} of level {depth}", fontsize=10)

    width, height = frame.size_in_points(ax)
    tiers = atlas.arrange(ties, width / height)
    lines = Lines.strongest(adjacency, ties[0], tiers[0].island, exponent)
    overview.draw_map(ax, tiers, lines, rgba, titles, legend=legend)
    return ax


def community_layout(
    G: nx.Graph, communities: Communities, *, seed: Seed = 0, weight: Hashable | None = "weight"
) -> dict[Hashable, Floats]:
    """Position the nodes so that each community has a region of its own.

    Linked communities are neighbours, and shared nodes lie on the side that faces their other
    communities. Pass the result as `pos` to draw two covers alike. Needs no matplotlib.

    Parameters
    ----------
    G : networkx.Graph
        Any graph. Negative edges are ignored, as are directions and the sizes of weights.
    communities : Cover or list of collections of nodes
        As in `draw_communities`.
    seed : int, random state or None
        Seeds the positions inside the regions.
    weight : str or None
        As in `draw_communities`.

    Returns
    -------
    dict
        An array (x, y) for each node, from -1 to 1 as in networkx's layouts.

    See Also
    --------
    draw_communities

    Examples
    --------
    >>> import math
    >>> import networkx as nx
    >>> import nx_neo
    >>> pos = nx_neo.community_layout(nx.barbell_graph(4, 0), [range(4), range(4, 8)])
    >>> math.dist(pos[0], pos[1]) < math.dist(pos[0], pos[7])
    True
    """
    nodes, adjacency = pictures.read_signs(G, weight)
    membership = pictures.read_members(communities, G, nodes)[0]
    xy = place_nodes(positive(adjacency), membership, _ASPECT, generator(seed))
    xy -= (xy.min(axis=0) + xy.max(axis=0)) / 2
    return dict(zip(nodes, xy / (np.abs(xy).max() or 1), strict=True))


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
    """Draw points with their overlapping clusters.

    Colours, pies and the legend are those of `draw_communities`. Needs the extra ``plot``.

    Parameters
    ----------
    X : array-like of shape (n, d), dense or sparse
        The points. Two columns are drawn as they are. More are projected onto their first two
        principal components, unscaled. The axes then give each one's share of the variance and
        its heaviest columns, by name for a DataFrame.
    communities : Cover or list of collections of int
        The row numbers in each cluster. Clusters may overlap, and need not hold every row.
    ax, names, colors, legend
        As in `draw_communities`.
    node_size : float or "auto"
        The square of the points' diameter, as in `draw_communities`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that hold the points.

    Raises
    ------
    ValueError
        If `X` is not two or more columns of finite numbers, if a cluster holds a row that `X`
        lacks, or if a logarithmic axis cannot show a point.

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
    >>> ax.clear()
    >>> print(nx_neo.draw_clusters([[0, 0, 0], [0, 1, 4], [0, 0, 8]], [{0, 1}]).get_xlabel())
    principal component 1 (98% of the variance)
    +1.00 × column 2
    """
    require("matplotlib.pyplot", "plot", "draw_clusters")
    from nx_neo._plot import frame, marks, scene, text
    from nx_neo._plot.labels import draw_tags
    from nx_neo._plot.legend import TAGGED, list_communities, name_communities
    from nx_neo._plot.projection import project

    rows = pictures.read_points(X)
    xy, titles = project(rows, getattr(X, "columns", None))
    membership = indicator(communities, range(len(xy)), universe="the row numbers of X")
    sizes = membership.sum(axis=0)
    view = scene.whole(membership, _check_style(len(sizes), ax, names, colors), sizes)
    width = pictures.read_width(node_size, len(xy))

    ax = ax or frame.current_axes(len(xy) // 20)
    frame.check_scales(ax, xy, "X")
    for axis, title in zip((ax.xaxis, ax.yaxis), titles, strict=False):
        axis.set_label_text(printable(title, keep="\n"), **text.LITERAL)
        if rows.shape[1] > 2:
            axis.label.set_fontsize("small")
    names = name_communities(view.numbers, names, "cluster")
    room = frame.free_room(ax, list_communities(ax, view, names, sizes) if legend else 0)
    points = frame.fit(ax, xy, room, width)
    if width is None:
        width = np.full(len(xy), frame.disc_width(points, room, 0.5))
    marks.draw_pies(ax, xy, view, width, square=np.zeros(len(xy), bool))
    if legend and len(names) in TAGGED:
        draw_tags(ax, xy, view, width)
    return ax


def _check_style(
    k: int,
    ax: object,
    names: Sequence[str] | None,
    colors: Sequence[ColorType] | None,
    ids: Sequence[int] | None = None,
) -> Floats:
    """Check the options that all pictures take, and return the k colours."""
    from matplotlib.axes import Axes

    from nx_neo._plot.colors import colors_of_ids, palette

    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes or None, not {type(ax).__name__}")
    pictures.check_one_each("names", names, k)
    pictures.check_one_each("colors", colors, k)
    if ids is None:
        return palette(k, colors)
    if colors is not None:
        raise ValueError("colors and ids both decide the colours: pass only one of them")
    return colors_of_ids(pictures.read_ids(ids, k))
