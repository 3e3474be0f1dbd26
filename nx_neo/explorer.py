"""A result as a page for the browser."""

import html
import os
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

from nx_neo._core.extras import require
from nx_neo._core.text import printable
from nx_neo._input import pictures
from nx_neo._input.communities import values_by_node
from nx_neo._input.graphs import read_scaled_graph
from nx_neo._input.levels import Levels, read_levels
from nx_neo._input.tags import node_attribute
from nx_neo._plot import atlas

_MOST_NODES = 200_000
_MOST_MEMBERSHIPS = 1_000_000
_ASPECT = 1.4  # of the plot in a usual window


class Page:
    """What `explore` returns. It shows itself in a notebook, and can be saved as a file."""

    def __init__(self, document: str) -> None:
        self._document = document

    def __repr__(self) -> str:
        return f"<Page of {len(self._document) / 1e6:.1f} MB: show it in a notebook, or save it>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's scripts and styles apart from those of the notebook.
        return (
            f'<iframe srcdoc="{html.escape(self._document)}" sandbox="allow-scripts" '
            'title="Communities" style="width: 100%; height: 640px; border: 0"></iframe>'
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file, which needs no network, no server and no Python.

        Parameters
        ----------
        path : str or path
            A file that is already there is replaced.

        Examples
        --------
        >>> import networkx as nx
        >>> import nx_neo
        >>> nx_neo.explore(nx.path_graph(5), [{0, 1, 2}, {2, 3, 4}]).save("path.html")
        """
        Path(path).write_text(self._document, encoding="utf-8")


def explore(
    G: Any,
    communities: Levels,
    *,
    names: Sequence[str] | None = None,
    label: Hashable | None = None,
    attributes: Iterable[Hashable] | None = None,
    title: str = "Communities",
    weight: Hashable | None = "weight",
) -> Page:
    """Make a page on which to click through communities and search for nodes.

    It opens on an overview. A click goes down a level, and at last to the members, with shared
    nodes as pies. A node is shown amid all its communities. Needs the extra ``explore``.

    Parameters
    ----------
    G : networkx.Graph or adjacency matrix
        Any graph. The directions of edges are ignored. Negative edges are dashed and red, and
        do not draw nodes together.
    communities : Cover, list of collections of nodes, or list of Cover
        One cover as in `draw_communities`, or the levels of `neo_hierarchy`. If `G` is a subgraph
        of their graph, the page shows the communities of which it has over half. A member of none
        of those keeps the community of which `G` has the greatest share.
    names : list of str, optional
        A name for each community of the finest level. By default, its two leading members.
    label : str, optional
        The node attribute to show as a node's name. The search finds both it and the node. A node
        without a value is shown as itself, and nodes with the same value as ``London (LHR)``.
    attributes : list, optional
        The node attributes to put in the page, for anyone who gets it to read. By default there
        are none. Each value is cut to 80 letters.
    title : str
        The heading of the overview, and the title of the browser's tab.
    weight : str or None
        The edge attribute that holds the weight. With None, every edge counts as 1.

    Returns
    -------
    Page
        It shows itself in a notebook, and ``save(path)`` writes it to one file that works offline.

    Raises
    ------
    ValueError
        If `G` has over 200,000 nodes, or the levels have over a million memberships in all, or
        none. If a level does not lie within the one before, or no node has `label` or one of
        `attributes`.

    See Also
    --------
    draw_overview, draw_communities

    Notes
    -----
    The page leaves out the edges if there are over 500,000. One view draws at most 3,000 nodes and
    10,000 edges among them. The page says when it does so. Around a node it draws the 24 strongest
    communities, and lists them all.

    Names are always text, never markup. Unprintable characters are escaped, and of two nodes that
    print alike, such as ``1`` and ``"1"``, the second is called ``1 (2)``.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.karate_club_graph()
    >>> page = nx_neo.explore(G, nx_neo.neo_hierarchy(G, seed=0), attributes=["club"])
    >>> page.save("karate.html")
    """
    _require_libraries()
    from nx_neo._explorer import content, page
    from nx_neo._explorer.nodes import describe_nodes
    from nx_neo._explorer.subgraph import held_communities

    nodes, graph, exponent = read_scaled_graph(G, weight)
    _check_size("nodes", len(nodes), _MOST_NODES)
    levels = read_levels(communities, G, nodes)
    _check_size("memberships", sum(level.membership.nnz for level in levels), _MOST_MEMBERSHIPS)
    if not levels[0].membership.nnz:
        raise ValueError("communities hold no node of G, so there is nothing to explore")
    pictures.check_one_each("names", names, len(levels[-1].parents))
    if not isinstance(title, str):
        raise TypeError(f"title must be text, not {type(title).__name__}")
    labels = None if label is None else list(node_attribute(G, label, "label is").values())
    chosen = pictures.read_attributes(G, attributes)

    adjacency, parents = graph.matrix(), [level.parents for level in levels]
    table, omitted = describe_nodes(nodes, labels, chosen, adjacency)
    ties = atlas.measure(adjacency, list(zip(held_communities(levels), parents, strict=True)))
    touched = sum(len(set(level.membership.indices.tolist())) for level in levels)
    if elsewhere := touched - sum(len(level.numbers) for level in ties):
        omitted.append(
            f"Communities that lie mostly outside this graph are left out: {elsewhere:,}."
        )
    tiers, sizes = atlas.arrange(ties, _ASPECT), [level.sizes for level in levels]
    confidence = [values_by_node(level.given, "confidence", nodes) for level in levels]
    finest = set(ties[-1].numbers.tolist() if len(ties) == len(levels) else [])
    data = {
        **content.describe_tiers(adjacency, tiers, sizes, confidence, exponent),
        "nodes": table,
        "omitted": omitted,
        "levels": len(levels),
        "names": [
            printable(name) if j in finest else None
            for j, name in enumerate([] if names is None else names)
        ],
        "heading": printable(title),
        **content.STYLE,
    }
    return Page(page.write_page(data, printable(title)))


def _require_libraries() -> None:
    version = require("bokeh", "explore", "explore").__version__
    # The tooltips of an older one may read a name as markup.
    if tuple(map(int, version.split(".")[:2])) < (3, 9):
        raise ImportError(
            f"explore needs bokeh 3.9 or later, not {version}: `pip install -U bokeh`"
        )
    require("matplotlib", "explore", "explore")


def _check_size(things: str, count: int, most: int) -> None:
    if count > most:
        raise ValueError(
            f"a page holds at most {most:,} {things}, not {count:,}: explore a part, such as "
            "G.subgraph(community) with the same communities, or use draw_overview"
        )
