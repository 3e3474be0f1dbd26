"""Memberships as node attributes that graph file formats can hold."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from nx_neo._input.communities import Communities, indicator
from nx_neo._input.graphs import read_graph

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
        An undirected graph or multigraph. It is changed in place, unless an error is raised.
    communities : Cover or list of collections of nodes
        They may overlap, and need not hold every node. Of a node's own communities, the main
        one is the strongest in a `Cover`, and otherwise the one that holds most of its edge
        weight. Ties go to the lower number.
    name : str
        Takes the place of ``community`` in the three names.
    weight : str or None
        The edge attribute that holds weights; None counts each edge as 1. Unused with a `Cover`.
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
        raise TypeError(
            f"G must be a networkx graph, not {type(G).__name__}: nx.Graph(G) converts a matrix"
        )
    keys = _attribute_names(name)
    if not overwrite:
        _check_unused(G, keys)
    nodes = list(G)
    membership = indicator(communities, nodes)
    if hasattr(communities, "strength"):
        score = _strength_by(nodes, communities)
    else:
        score = read_graph(G, weight)[1].matrix() @ membership

    # Plain int and str, as the writers refuse lists and some NumPy types.
    rows = (membership.indices[start:stop] for start, stop in pairwise(membership.indptr))
    for node, own, main in zip(nodes, rows, _best_own(membership, score), strict=True):
        text = ";" + "".join(f"{j};" for j in own.tolist())
        G.nodes[node].update(zip(keys, (main, len(own), text), strict=True))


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


def _strength_by(nodes: Sequence[Hashable], cover: Any) -> csr_array:
    """Return the cover's strengths with rows in the order of `nodes`, which may hold others."""
    row_of = {node: i for i, node in enumerate(nodes)}
    strength = cover.strength.tocoo()
    rows = [row_of[cover.nodes[i]] for i in strength.row.tolist()]
    return csr_array((strength.data, (rows, strength.col)), shape=(len(nodes), strength.shape[1]))


def _best_own(membership: csr_array, score: csr_array) -> list[int]:
    """Return for each row the lowest of its own columns with the highest score, or −1."""
    best = np.full(membership.shape[0], -1)
    if membership.nnz:
        rows, columns = membership.nonzero()
        ranked = columns[np.lexsort((columns, -np.ravel(score[rows, columns]), rows))]
        covered = np.flatnonzero(np.diff(membership.indptr))
        best[covered] = ranked[membership.indptr[covered]]
    return list(best.tolist())
