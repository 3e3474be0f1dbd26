"""Communities in forms that graph files can hold: node attributes, and a graph of their own."""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.community_pairs import edges_between, shared_nodes
from nx_neo._core.memberships import Memberships
from nx_neo._core.text import printable
from nx_neo._core.typing import Floats
from nx_neo._input.communities import Communities, indicator, member_rows, values_by_node
from nx_neo._input.graphs import not_a_graph, read_graph, read_scaled_graph
from nx_neo._input.memory import check_fits
from nx_neo._scores import links, signs
from nx_neo._scores.leaders import TOP_MEMBERS, leading_members

_LABEL_MEMBERS = 3
_BYTES_PER_EDGE = 400  # of a networkx graph, with two attributes
# `write_gexf` gives these node attributes a meaning of their own.
_RESERVED = ("id", "label", "pid", "parents", "start", "end", "spells", "slices", "viz")


def set_community_attributes(
    G: nx.Graph,
    communities: Communities,
    name: str = "community",
    *,
    weight: Hashable | None = "weight",
    overwrite: bool = False,
) -> None:
    """Store each node's communities on `G`, in a form that GEXF and GraphML files keep.

    Communities are numbered by their place in `communities`. Every node gets three attributes:

    ``community``
        Its main community, or −1 for an outlier.
    ``community_count``
        The number of communities that it is in.
    ``community_all``
        All of them in rising order, as text: ``";0;3;"``, or ``";"`` for an outlier.

    Parameters
    ----------
    G : networkx.Graph
        Any graph; a directed one counts as A + Aᵀ. It is changed in place, unless an error is
        raised.
    communities : Cover or list of collections of nodes
        They may overlap, and need not hold every node. Of a node's own communities, the main
        one is the strongest, if they have a `strength`, and otherwise the one that holds most of
        its edge weight, with negative weights counting against it. Ties go to the lower number.
    name : str
        Takes the place of ``community`` in the three names. Names that `networkx.write_gexf` treats
        specially, such as ``label`` and ``id``, are refused.
    weight : str or None
        The edge attribute that holds weights; None counts each edge as 1. Unused with strengths.
    overwrite : bool
        Whether to replace attributes of the same names, such as those of an earlier call.

    Raises
    ------
    ValueError
        If a node already has one of the attributes and `overwrite` is false, or a community
        holds a node that is not in `G`.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.path_graph(5)
    >>> nx_neo.set_community_attributes(G, [{0, 1}, {1, 2, 3}])
    >>> G.nodes[1]
    {'community': 0, 'community_count': 2, 'community_all': ';0;1;'}
    >>> G.nodes[4]
    {'community': -1, 'community_count': 0, 'community_all': ';'}
    """
    if not isinstance(G, nx.Graph):
        raise not_a_graph(G, "a networkx graph", "nx.Graph(G) converts a matrix")
    keys = _attribute_names(name)
    if not overwrite:
        _check_unused(G, keys)
    nodes = list(G)
    membership = indicator(communities, nodes)
    if (score := values_by_node(communities, "strength", nodes)) is None:
        score = links.inner_degree(read_graph(G, weight)[1].matrix(), membership)
    mains = Memberships.from_matrix(score).labels(score.sorted_indices().data).tolist()

    # Plain int and str, as the writers refuse lists and some NumPy types.
    numbers = score.indices.tolist()
    rows = (numbers[start:stop] for start, stop in pairwise(score.indptr.tolist()))
    attributes = {
        node: dict(zip(keys, (main, len(own), ";" + "".join(f"{j};" for j in own)), strict=True))
        for node, own, main in zip(nodes, rows, mains, strict=True)
    }
    nx.set_node_attributes(G, attributes)  # which also clears networkx's cache of G


def community_graph(
    G: Any, communities: Communities, *, weight: Hashable | None = "weight"
) -> nx.Graph:
    """Return a graph with a node for each community, which networkx's graph files can hold.

    Parameters
    ----------
    G : networkx graph or adjacency matrix
        As for `neo_communities`. A directed graph counts as A + Aᵀ.
    communities : Cover or list of collections of nodes
        They may overlap, and need not hold every node.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None ignores weights.

    Returns
    -------
    networkx.Graph
        Node j is ``communities[j]``. It has the number of its ``members``, the number of those
        that are ``shared`` with other communities, and the ``top_members`` of `Cover.summary` as
        text. Its ``label``, which viewers show, names the first three of those.

        Two communities are joined if they share a node or an edge. The edge's ``shared`` counts
        the nodes in both, and its ``weight`` adds up the edges with an end in each. If there is
        none, it takes the least of the other weights, or 1: Gephi deletes an edge of weight 0.

        If `G` has negative weights, ``weight`` is the net sum, which may be 0 or less, and every
        edge also has ``negative``, the size of its negative part. Communities that only share
        nodes take the least positive weight.

    Raises
    ------
    ValueError
        If a sum of weights is too large for a float.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> H = nx_neo.community_graph(nx.path_graph(6), [{0, 1, 2}, {2, 3}, {4, 5}])
    >>> H.nodes[0]
    {'members': 3, 'shared': 1, 'top_members': '1, 0, 2', 'label': '1, 0, 2'}
    >>> list(H.edges(data=True))
    [(0, 1, {'weight': 2.0, 'shared': 1}), (1, 2, {'weight': 1.0, 'shared': 0})]
    """
    nodes, graph, exponent = read_scaled_graph(G, weight)
    A, members = graph.matrix(), member_rows(communities, nodes)
    membership = members.T.tocsr()
    most = int(np.diff(membership.indptr).max())
    check_fits(
        math.comb(most, 2) * _BYTES_PER_EDGE,
        f"joining each pair of the {most:,} communities of one node",
        "take such hubs out of the communities",
    )
    H = nx.Graph()
    sizes, shared = np.diff(members.indptr).tolist(), links.count_shared(members).tolist()
    for j, top in enumerate(leading_members(A, members, TOP_MEMBERS)):
        names = [printable(nodes[i]) for i in top]
        texts = {"top_members": ", ".join(names), "label": ", ".join(names[:_LABEL_MEMBERS])}
        H.add_node(j, members=sizes[j], shared=shared[j], **texts)
    H.add_edges_from(_edges(A, membership, exponent))
    return H


def _edges(
    A: csr_array, membership: csr_array, exponent: int
) -> Iterator[tuple[int, int, dict[str, float]]]:
    """Yield the edges between communities. The true weights are those of A times 2**`exponent`."""
    k, signed = membership.shape[1], signs.is_signed(A)
    common, pull = shared_nodes(membership), edges_between(signs.positive(A), membership)
    push = edges_between(signs.negative(A), membership) if signed else csr_array((k, k))
    joined = (common + pull + push).sorted_indices().tocoo()
    if not joined.nnz:
        return
    shared, positive, negative = (part[joined.row, joined.col] for part in (common, pull, push))
    positive, negative = _unscaled(positive, exponent), _unscaled(negative, exponent)
    weight = positive - negative
    weight[(positive == 0) & (negative == 0)] = weight[weight > 0].min() if weight.max() > 0 else 1
    columns = joined.row, joined.col, weight, shared, negative
    for i, j, total, both, against in zip(*(column.tolist() for column in columns), strict=True):
        data = {"weight": total, "shared": both}
        if signed:
            data["negative"] = against
        yield i, j, data


def _unscaled(weights: Floats, exponent: int) -> Floats:
    with np.errstate(over="ignore"):
        unscaled: Floats = np.ldexp(weights, exponent)
    if np.isinf(unscaled).any():
        raise ValueError(
            "the weights between two communities add up to more than a float can hold: divide "
            "the weights of G by a constant, or pass weight=None"
        )
    return unscaled


def _attribute_names(name: str) -> tuple[str, str, str]:
    if not isinstance(name, str):
        raise TypeError(f"name must be a string such as 'community', not {name!r}")
    if not name or not name.isprintable() or name in _RESERVED:
        raise ValueError(f"name={name!r} would not survive in a GEXF file: try 'community'")
    return name, f"{name}_count", f"{name}_all"


def _check_unused(G: nx.Graph, keys: Sequence[str]) -> None:
    for node, attributes in G.nodes(data=True):
        for key in keys:
            if key in attributes:
                raise ValueError(
                    f"node {node!r} of G already has the attribute {key!r}: pass another name "
                    "to keep it, or overwrite=True to replace it"
                )
