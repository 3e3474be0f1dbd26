"""Checks of the arguments of the drawing functions."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from itertools import chain
from numbers import Real
from reprlib import repr as brief
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from nx_neo._core.typing import Floats, Offsets
from nx_neo._input._convert import read_edges
from nx_neo._input.arguments import check_iterable, is_auto, is_integer, real_number
from nx_neo._input.communities import Communities, indicator, node_sets
from nx_neo._input.frames import read_frame
from nx_neo._input.graphs import read_graph
from nx_neo._input.tags import node_attribute
from nx_neo._input.vectors import read_vectors


def read_signs(G: Any, weight: Hashable | None) -> tuple[Sequence[Hashable], csr_array]:
    """Return the nodes, and a matrix with 1 for each edge, or −1 if it is negative.

    The default attribute is read only if some value is negative, so others may be anything.
    """
    if not (isinstance(weight, str) and weight == "weight"):
        nodes, graph = read_graph(G, weight)
    else:
        nodes, graph = read_graph(G, None)
        if _has_negative_weight(G):
            graph = read_graph(G, weight)[1]
    return nodes, graph.matrix().sign()


def _has_negative_weight(G: Any) -> bool:
    if not isinstance(G, nx.Graph):
        return bool(_as_sparse(G).data.min(initial=0) < 0)
    with suppress(TypeError, ValueError):  # quick, but only if all are numbers
        edges = read_edges(G.adjacency(), list(G), "weight", G.is_multigraph(), G.is_directed())
        return bool(edges[2].min(initial=0) < 0)
    return any(isinstance(value, Real) and value < 0 for *_, value in G.edges(data="weight"))


def _as_sparse(G: Any) -> csr_array:
    return csr_array(read_frame(G)[1] if hasattr(G, "columns") else G, dtype=float, copy=True)


def read_members(
    communities: Communities, G: object, nodes: Sequence[Hashable]
) -> tuple[csr_array, Offsets]:
    """Return the memberships of the `nodes` of `G`, and the full size of each community.

    Further members mean that `G` is a subgraph, unless the two have too little in common.
    """
    sets, present = node_sets(communities), set(nodes)
    parts = [members & present for members in sets]
    known = present.intersection(chain(getattr(communities, "nodes", ()), *parts))
    is_view = isinstance(G, nx.Graph) and nx.is_frozen(G)
    if len(known) <= (0 if is_view else len(nodes) / 2):
        for j, members in enumerate(sets):
            for unknown in members - parts[j]:
                raise ValueError(
                    f"communities[{j}] holds {unknown!r}, which is not in G, and most nodes of G "
                    "are in no community: check that both name the nodes alike. If G is a "
                    "subgraph, pass Cover(communities, nodes) with the nodes of the whole graph"
                )
    return indicator(parts, nodes), np.array([len(members) for members in sets], np.int64)


def check_one_each(argument: str, value: object, k: int) -> None:
    """Check that `value` is None or a list with an item for each of `k` communities."""
    if value is None:
        return
    if isinstance(value, str | Mapping | Set) or not isinstance(value, Collection):
        raise TypeError(f"{argument} must be a list, one for each community, not {brief(value)}")
    if len(value) != k:
        raise ValueError(
            f"{argument} must have {k} items, one for each community, not {len(value)}"
        )


def read_ids(ids: Any, k: int) -> Offsets:
    """Return a non-negative integer for each of `k` communities."""
    check_one_each("ids", ids, k)
    for value in ids:
        if not is_integer(value):
            raise TypeError(f"ids must hold integers, not {brief(value)}")
        if not 0 <= int(value) < 2**63:
            raise ValueError(f"ids must hold integers from 0 to 2**63 - 1, not {value}")
    return np.array(list(ids), np.int64)


def read_focus(focus: Any, membership: csr_array) -> Offsets:
    """Return the distinct communities to zoom into."""
    shown = membership.sum(axis=0)
    many = isinstance(focus, Iterable) and not isinstance(focus, str)
    numbers, k = list(focus) if many else [focus], len(shown)
    if not all(map(is_integer, numbers)):
        raise TypeError(f"focus must be a community's index or a list of them, not {brief(focus)}")
    if not numbers:
        raise ValueError("focus is empty: name a community, or pass None to show all")
    for j in numbers:
        if not -k <= j < k:
            raise ValueError(f"focus holds {j}, but there are {k} communities, numbered from 0")
        if not shown[j]:
            raise ValueError(f"focus holds {j}, but that community has no member in G")
    return np.array(list(dict.fromkeys(int(j) % k for j in numbers)), np.int64)


def read_labels(labels: Any, nodes: Sequence[Hashable], *, strict: bool) -> dict[Hashable, object]:
    """Return the text of each chosen node. If `strict`, each must be one of `nodes`."""
    check_iterable("labels", labels, "a list of nodes or a dict from node to text")
    texts = dict(labels.items()) if hasattr(labels, "items") else {node: node for node in labels}
    for unknown in texts.keys() - nodes if strict else ():
        raise ValueError(f"labels holds {unknown!r}, which is not a node of G")
    return texts


def read_width(node_size: object, n: int) -> Floats | None:
    """Return `n` times the diameter in points that one size stands for, or None for "auto"."""
    if not isinstance(node_size, str | Real):
        raise TypeError(f"node_size must be one number or 'auto', not {type(node_size).__name__}")
    if is_auto(node_size):
        return None
    if isinstance(node_size, str) or not 0 < float(node_size) < math.inf:
        raise ValueError(f"node_size must be a positive number or 'auto', not {node_size!r}")
    return np.full(n, math.sqrt(node_size))


def read_widths(
    node_size: Any, nodes: Sequence[Hashable], shown: Sequence[Hashable]
) -> Floats | None:
    """Return the diameters of the `shown` ones of `nodes`, from one size or from one for each."""
    if isinstance(node_size, str | Real):
        return read_width(node_size, len(shown))
    if isinstance(node_size, Set) or not isinstance(node_size, Collection):
        raise TypeError(
            "node_size must be one number, a dict by node, a list or 'auto', "
            f"not {type(node_size).__name__}"
        )
    if hasattr(node_size, "items"):
        by_node = dict(node_size.items())
    elif len(node_size) == len(nodes):
        by_node = dict(zip(nodes, node_size, strict=True))
    else:
        raise ValueError(
            f"node_size must have {len(nodes)} items, one for each node of G, not {len(node_size)}"
        )
    sizes = []
    for node in shown:
        if node not in by_node:
            raise ValueError(f"node_size lacks node {node!r}: give every node a size")
        sizes.append(real_number(f"the node_size of {node!r}", by_node[node], 0))
    return np.sqrt(sizes)


def read_sides(G: object, n: int) -> tuple[Sequence[object], Offsets]:
    """Return the two values of the node attribute `bipartite`, and each node's: 0, 1 or else -1."""
    given = [side for _, side in G.nodes(data="bipartite")] if isinstance(G, nx.Graph) else []
    values = [side if isinstance(side, str | Real | np.bool_) else None for side in given]
    found = set(values) - {None}
    sides: list[Any] = [0, 1] if found <= {0, 1} else sorted(found, key=str)
    if not found or len(sides) != 2:
        return (), np.full(n, -1, np.int64)
    return sides, np.array([-1 if side is None else sides.index(side) for side in values], np.int64)


def read_attributes(G: object, chosen: Any) -> dict[Hashable, list[object]]:
    """Return each node's value of each `chosen` attribute, or None for a missing one."""
    if chosen is None:
        return {}
    check_iterable("attributes", chosen, "a list of attribute names")
    columns = [(key, [*node_attribute(G, key, "attributes holds").values()]) for key in chosen]
    return dict(columns)


def read_arcs(G: Any) -> csr_array | None:
    """Return the matrix of arcs, from row to column, if the edges of `G` have a direction."""
    if isinstance(G, nx.Graph):
        return nx.to_scipy_sparse_array(G, weight=None) if G.is_directed() else None
    arcs = _as_sparse(G) != 0
    return arcs if (arcs != arcs.T).nnz else None


def read_positions(pos: Mapping[Any, ArrayLike], nodes: Sequence[Hashable]) -> Floats:
    """Return a row of two finite numbers for each node."""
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


def read_points(X: Any) -> Floats | csr_array:
    """Return `X` as rows of two or more finite numbers."""
    rows = read_vectors(X, "X")
    if rows.shape[1] < 2:
        raise ValueError(f"X must have shape (n, d) with d ≥ 2, not {rows.shape}")
    return rows.astype(np.float64, copy=False)
