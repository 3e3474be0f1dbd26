"""An attribute with a value for each node, and the matrix of which node has which value."""

from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from reprlib import repr as brief
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_neo._input import tables
from nx_neo._input.communities import indicator
from nx_neo._input.graphs import not_a_graph
from nx_neo._input.values import is_missing

_FORMS = "the name of one node attribute, or a Series, dict or array with a value for each node"


def read_values(G: Any, attribute: Any) -> tuple[Sequence[Hashable], list[Any]]:
    """Return the nodes of a graph or the rows of a matrix, and the value of each, or None."""
    nodes, names = _nodes_and_names(G)
    labels = None
    if tables.is_column(attribute):
        (column,) = tables.columns_of(attribute)
        labels, values = tables.index_of(column), column.to_list()
        if names is None and labels is not None:
            labels = _row_numbers(labels, len(nodes))
    elif isinstance(attribute, Hashable):
        return nodes, list(node_attribute(G, attribute, "attribute is").values())
    elif isinstance(attribute, Mapping):
        labels, values = list(attribute), list(attribute.values())
    elif isinstance(attribute, Set) or tables.is_table(attribute) or sparse.issparse(attribute):
        raise TypeError(f"attribute must be {_FORMS}, not {type(attribute).__name__}")
    else:
        values = attribute.tolist() if hasattr(attribute, "tolist") else list(attribute)
    if labels is not None and labels != names:
        rows = tables.rows_by_label(labels, names or nodes, "attribute")
        return nodes, [values[row] if row >= 0 else None for row in rows]
    if len(values) != len(nodes):
        raise TypeError(
            f"attribute must be {_FORMS}, but its length is {len(values):,} and G has "
            f"{len(nodes):,} nodes"
        )
    return nodes, values


def _nodes_and_names(G: Any) -> tuple[Sequence[Hashable], list[Hashable] | None]:
    """Return what the communities call the nodes, and what an index would, if they have names."""
    if isinstance(G, nx.Graph):
        return list(G), list(G)
    if len(getattr(G, "shape", ())) != 2:
        raise not_a_graph(G, "a networkx graph or a matrix", "pass the data that was clustered")
    if not hasattr(G, "iloc"):
        return range(G.shape[0]), None
    # The nodes of an adjacency matrix are its labels, but the rows of vectors go by number.
    names = G.index.tolist()
    is_adjacency = sorted(map(str, names)) == sorted(map(str, G.columns))
    return names if is_adjacency else range(len(names)), names


def _row_numbers(labels: list[Hashable], n: int) -> list[Hashable] | None:
    """Return the index of a Series if it numbers some rows of a matrix, or None to go by order."""
    if len(labels) != n:
        return labels if set(labels) <= set(range(n)) else None
    if labels != list(range(n)) and set(labels) == set(range(n)):
        raise ValueError(
            "the index of attribute has the row numbers of G in another order. Pass its "
            ".to_numpy() to match the rows by position, or its .sort_index() to match them by label"
        )
    return None


def node_attribute(G: Any, name: object, source: str) -> dict[Hashable, Any]:
    """Return each node's value of an attribute, or None. Errors begin with the words `source`."""
    if not isinstance(name, Hashable):
        raise TypeError(f"{source} {brief(name)}, which is not the name of a node attribute")
    if not isinstance(G, nx.Graph):
        raise TypeError(f"{source} {name!r}, but only a networkx graph has node attributes")
    if not any(name in data for data in G.nodes.values()):
        names = sorted({key for data in G.nodes.values() for key in data}, key=repr)
        raise ValueError(
            f"{source} {name!r}, which no node of G has. Its node attributes are {brief(names)}"
        )
    return {node: None if is_missing(value) else value for node, value in G.nodes(data=name)}


def tag_matrix(
    nodes: Sequence[Hashable], values: list[Any], name: str
) -> tuple[list[Hashable], sparse.csr_array]:
    """Return the distinct tags, and the 0/1 matrix of the nodes by those. Errors use the `name`.

    A node's value is one tag, a collection of them, or missing.
    """
    sets = []
    for node, value in zip(nodes, values, strict=True):
        several = isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)
        try:
            sets.append({tag for tag in (value if several else [value]) if not is_missing(tag)})
        except TypeError:
            raise TypeError(
                f"{name} is {brief(value)} for the node {node!r}, but it must be a text, a number "
                "or a flat collection of them"
            ) from None
    tags = sorted(set().union(*sets), key=repr)  # a set's order differs between processes
    return tags, indicator(sets, tags).T.tocsr().astype(np.int64)
