"""The edges at a few nodes, read as `read_graph` would, but without the rest of the graph."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import numpy as np

from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._input._convert import read_edges
from nx_neo._input.communities import node_set, sorted_nodes
from nx_neo._input.graphs import check_weight_name, read_graph, warn_of_weight_name


class Edges(NamedTuple):
    """Edges that lead from the nodes asked about. Their ends are places in the sorted `nodes`."""

    nodes: list[Hashable]
    tails: Indices
    heads: Indices
    weights: Floats


class NetworkxAdjacency:
    """Reads the dicts behind `G.adj` and `G.pred`, since those views take several times as long."""

    def __init__(self, G: nx.Graph, weight: Hashable | None) -> None:
        check_weight_name(weight)
        self.nodes, self._weight = G, weight
        self._sides = [G._adj, G._pred] if G.is_directed() else [G._adj]
        self._has_edge = self._has_attribute = False
        self._other_names: set[Hashable] = set()

    def counts(self, nodes: Sequence[Hashable]) -> Offsets:
        """Return the number of each node's neighbours, without reading them."""
        lengths = [list(map(len, map(side.__getitem__, nodes))) for side in self._sides]
        return np.asarray(np.sum(lengths, axis=0, dtype=np.int64))

    def edges(self, owners: Sequence[Hashable]) -> Edges:
        """Return the edges at these nodes, whichever way they point."""
        rows = [[(node, side[node]) for node in owners] for side in self._sides]
        nodes = sorted_nodes(set(owners).union(*(row for side in rows for _, row in side)))
        tails, heads, weights = self._read(rows[0], nodes)
        if self.nodes.is_directed():
            # Each is read in its own direction, so that an error names the edge as G has it.
            incoming = [(u, {v: data}) for v, row in rows[1] for u, data in row.items()]
            starts, ends, more = self._read(incoming, nodes)
            tails, heads = np.append(tails, ends), np.append(heads, starts)
            weights = np.append(weights, more)
        return Edges(nodes, tails, heads, weights)

    def warn(self) -> None:
        """Warn if the edges read so far suggest that the name of the weight is misspelt."""
        if self._has_edge:
            warn_of_weight_name(self._weight, self._has_attribute, self._other_names)

    def _read(self, rows: list[Any], nodes: list[Hashable]) -> tuple[Indices, Indices, Floats]:
        tails, heads, weights, has_attribute, other_names = read_edges(
            rows, nodes, self._weight, self.nodes.is_multigraph(), directed=True
        )
        self._has_edge |= len(weights) > 0
        self._has_attribute |= has_attribute
        self._other_names |= other_names
        return tails, heads, weights


class MatrixAdjacency:
    """Checks a matrix as a whole, since a row alone does not show the edges that point to it."""

    def __init__(self, G: Any, weight: Hashable | None) -> None:
        self._labels, graph = read_graph(G, weight)
        self._matrix = graph.matrix()
        self.nodes = {node: row for row, node in enumerate(self._labels)}

    def counts(self, nodes: Sequence[Hashable]) -> Offsets:
        """Return the number of each node's neighbours."""
        rows, indptr = self._rows(nodes), self._matrix.indptr
        return np.asarray(indptr[rows + 1] - indptr[rows], np.int64)

    def edges(self, owners: Sequence[Hashable]) -> Edges:
        """Return the edges at these nodes."""
        rows = self._rows(owners)
        entries = self._matrix[rows].tocoo()
        nodes = sorted_nodes({self._labels[i] for i in np.union1d(rows, entries.col).tolist()})
        places = self._rows(nodes)
        order = np.argsort(places).astype(np.int32)
        tails, heads = order[np.searchsorted(places[order], [rows[entries.row], entries.col])]
        return Edges(nodes, tails, heads, entries.data)

    def warn(self) -> None:
        """Do nothing, since reading the matrix has warned already."""

    def _rows(self, nodes: Sequence[Hashable]) -> Offsets:
        return np.array([self.nodes[node] for node in nodes], np.int64)


Adjacency: TypeAlias = NetworkxAdjacency | MatrixAdjacency


def read_adjacency(G: Any, weight: Hashable | None) -> Adjacency:
    """Return the reader for any graph that `read_graph` accepts."""
    return (NetworkxAdjacency if isinstance(G, nx.Graph) else MatrixAdjacency)(G, weight)


def read_source(source: Any, adjacency: Adjacency) -> list[Hashable]:
    """Return the sorted nodes of a collection, or `source` alone if it is a node itself."""

    def is_node(node: object) -> bool:
        try:
            return node in adjacency.nodes
        except TypeError:  # it cannot be hashed
            return False

    if is_node(source):
        return [source]
    # A tuple may be either, so it counts as a collection only if it holds some node.
    is_one = isinstance(source, str | bytes) or not isinstance(source, Iterable)
    if is_one or (isinstance(source, tuple) and not any(map(is_node, source))):
        raise ValueError(f"source {source!r} is not a node of G")
    nodes = sorted_nodes(node_set(source, "source"))
    if not nodes:
        raise ValueError("source is empty, but it needs at least one node")
    if unknown := [node for node in nodes if not is_node(node)]:
        raise ValueError(f"source holds {unknown[0]!r}, which is not a node of G")
    return nodes
