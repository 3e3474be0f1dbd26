"""A node attribute as a matrix of which node has which value."""

from collections.abc import Collection, Hashable
from reprlib import repr as brief
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from nx_neo._core.typing import Mask
from nx_neo._input.graphs import not_a_graph


def read_tags(G: nx.Graph, attribute: Hashable) -> tuple[Mask, list[Hashable], sparse.csr_array]:
    """Return which nodes have the attribute, its values, and a matrix of those nodes by values."""
    if not isinstance(G, nx.Graph):
        raise not_a_graph(G, "a networkx graph", "only that has node attributes")
    if not isinstance(attribute, Hashable):
        raise TypeError(f"attribute must be the name of one node attribute, not {brief(attribute)}")
    tags = [_tags(node, data.get(attribute)) for node, data in G.nodes(data=True)]
    known = [own for own in tags if own is not None]
    if not known:
        names = sorted({name for data in G.nodes.values() for name in data}, key=repr)
        raise ValueError(
            f"no node of G has a value for {attribute!r}. Its node attributes are {brief(names)}"
        )
    values = sorted(set().union(*known), key=repr)  # a set's order differs between processes
    column = {value: j for j, value in enumerate(values)}
    entries = np.array([column[value] for own in known for value in own], np.int64)
    starts = np.cumsum([0, *map(len, known)], dtype=np.int64)
    matrix = sparse.csr_array((np.ones_like(entries), entries, starts), (len(known), len(values)))
    return np.array([own is not None for own in tags], bool), values, matrix


def _tags(node: Hashable, value: Any) -> set[Hashable] | None:
    if _is_missing(value):
        return None
    several = isinstance(value, Collection) and not isinstance(value, str | bytes)
    try:
        return {tag for tag in (value if several else [value]) if not _is_missing(tag)}
    except TypeError:
        raise TypeError(
            f"the node {node!r} has the value {brief(value)}, but it must be a text, a number or "
            "a flat collection of them"
        ) from None


def _is_missing(value: object) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))
