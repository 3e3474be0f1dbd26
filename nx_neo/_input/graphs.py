"""Turns any accepted form of a graph into a checked `Graph`."""

import math
import re
from collections.abc import Collection, Hashable, Sequence, Set, ValuesView
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Offsets
from nx_neo._core.warnings import warn
from nx_neo._input._convert import read_edges
from nx_neo._input.frames import IF_BIPARTITE, read_frame
from nx_neo._input.matrices import canonical_csr, from_entries
from nx_neo._input.node_order import sorted_positions
from nx_neo._input.symmetry import symmetrized
from nx_neo._input.tables import is_table

# Scaled weights are raised to this, so that even the fourth power of a degree has a finite
# inverse. Dropping lighter edges instead would change which nodes are connected.
LIGHTEST = 2.0**-250

_CONVERSIONS = {"igraph": "G.to_networkx()", "networkit": "networkit.nxadapter.nk2nx(G)"}


class Reweighted(NamedTuple):
    """A caller's `graph`, with a symmetric `matrix` over its `nodes` in place of its own edges."""

    graph: Any
    nodes: Sequence[Hashable]
    matrix: sparse.csr_array


def read_graph(G: Any, weight: Hashable | None) -> tuple[Sequence[Hashable], Graph]:
    """Check a networkx graph, or an adjacency matrix or DataFrame, and return its nodes and edges.

    A directed graph or an asymmetric matrix A is read as A + Aᵀ. A networkx self-loop of weight x
    is a diagonal entry of 2x; the diagonal of a symmetric matrix is as given.

    Rows are sorted. Weights are scaled by a power of two into [`LIGHTEST`, 2), with the largest at
    least 1. The arrays are read-only, and may be the caller's own. A weight may be negative, and
    all this then holds for its size.
    """
    return read_scaled_graph(G, weight)[:2]


def has_no_nodes(G: Any) -> bool:
    """Tell whether `G` is an empty graph or adjacency matrix."""
    return not G if isinstance(G, nx.Graph) else getattr(G, "shape", None) == (0, 0)


def read_sorted_graph(
    G: Any, weight: Hashable | None
) -> tuple[Sequence[Hashable], Offsets | None, Graph]:
    """Read a graph with its nodes sorted, where they can be, so that their order has no effect.

    Also return the place of each of the caller's nodes, or None if none has moved.
    """
    if isinstance(G, nx.Graph):
        nodes, places = _sorted(list(G))
        return nodes, places, read_scaled_graph(G, weight, list(nodes))[1]
    given, graph = read_graph(G, weight)
    nodes, places = _sorted(given)
    if places is not None:
        order = np.argsort(places)
        # Two transpositions renumber the nodes and leave the rows sorted, with one copy at a time.
        matrix = graph.matrix()
        del graph
        for _ in range(2):
            matrix = matrix[order]
            matrix = matrix.T.tocsr()
        graph = Graph.from_matrix(matrix)
    return nodes, places, graph


def _sorted(nodes: Sequence[Any]) -> tuple[Sequence[Hashable], Offsets | None]:
    if isinstance(nodes, range):
        return nodes, None
    order = sorted_positions(nodes)
    if order is None or order == list(range(len(nodes))):
        return nodes, None
    places = np.empty(len(nodes), np.int64)
    places[order] = np.arange(len(nodes))
    return list(map(nodes.__getitem__, order)), places


def read_scaled_graph(
    G: Any, weight: Hashable | None, order: list[Hashable] | None = None
) -> tuple[Sequence[Hashable], Graph, int]:
    """Return what `read_graph` does, and e such that the true weights are edge_weight · 2**e.

    `order` is another order for the nodes of a networkx graph.
    """
    check_weight_name(weight)
    nodes: Sequence[Hashable]
    if isinstance(G, nx.Graph):
        nodes = order or list(G)
        A, exponent = _read_networkx(G, nodes, weight)
    else:
        nodes, matrix = _as_matrix(G)
        A, exponent = _read_matrix(matrix, nodes, weight)
    if not nodes:
        raise ValueError("G has no nodes, but it needs at least one")
    weights, shift = normalized(A.data)
    graph = Graph.from_csr(
        _frozen(A.indptr, np.int64), _frozen(A.indices, np.int32), _frozen(weights, np.float64)
    )
    _warn_if_flattened(nodes, graph)
    return nodes, graph, exponent + shift


def check_weight_name(weight: object) -> None:
    """Refuse what cannot name an edge attribute."""
    if callable(weight) or not isinstance(weight, Hashable):
        raise TypeError(f"weight must be the name of an edge attribute or None, not {weight!r}")


def _read_networkx(
    G: nx.Graph, nodes: list[Hashable], weight: Hashable | None
) -> tuple[sparse.csr_array, int]:
    tails, heads, weights, has_attribute, other_names = read_edges(
        G.adjacency(), nodes, weight, G.is_multigraph(), G.is_directed()
    )
    warn_of_weight_name(weight, has_attribute, other_names)
    weights, exponent = normalized(weights)  # first, so that no sum overflows
    A = from_entries(tails, heads, weights, (len(nodes), len(nodes)))
    return A + A.T, exponent  # an undirected edge was listed from one end only


def warn_of_weight_name(
    weight: Hashable | None, has_attribute: bool, other_names: Set[Hashable]
) -> None:
    """Warn if what `read_edges` saw suggests that `weight` is misspelt."""
    if lookalikes := [name for name in other_names if _spelling(name) == _spelling(weight)]:
        name = min(lookalikes, key=repr)
        warn(
            f"edges of G that have the attribute {name!r} but not {weight!r} count as 1: pass "
            f"weight={name!r} to use it, or weight=None to ignore weights"
        )
    elif not has_attribute:
        _warn_of_unknown_attribute(weight, "every edge counts as 1")


def _as_matrix(G: Any) -> tuple[Sequence[Hashable], Any]:
    """Return the nodes, and a SciPy or NumPy matrix, of a graph that is not networkx's."""
    if isinstance(G, Reweighted):
        return G.nodes, G.matrix
    if sparse.issparse(G) or isinstance(G, np.ndarray):
        if G.ndim == 2 and G.shape[0] != G.shape[1]:
            raise ValueError(_rectangle_error(G))
        return range(max(G.shape, default=0)), G
    if _is_a(G, "pandas", "DataFrame"):
        return read_frame(G)
    raise not_a_graph(
        G, "a networkx graph, or a SciPy, NumPy or pandas adjacency matrix", _remedy(G)
    )


def _remedy(G: object) -> str:
    """Return the call that makes a graph of what `G` seems to be."""
    if is_table(G):
        return (
            "if each row is an edge, pass `nx.from_edgelist(np.asarray(G)[:, :2].tolist())`. If it "
            "is an adjacency matrix, pass `np.asarray(G)`"
        )
    if isinstance(G, Sequence | Set | ValuesView) and any(
        isinstance(item, Collection) and not isinstance(item, str) and len(item) != 2 for item in G
    ):
        return (
            "if each item is a hyperedge, link its members with "
            "`nx.MultiGraph(pair for nodes in G for pair in itertools.combinations(nodes, 2))`. If "
            "it is a weighted edge, pass `nx.Graph((u, v, {'weight': w}) for u, v, w in G)`. "
            "If it is a row of an adjacency matrix, pass `np.array(G)`"
        )
    return "nx.Graph(edges) makes a graph from a list of edges"


def not_a_graph(G: object, wanted: str, remedy: str) -> TypeError:
    """Return the error for a `G` of the wrong type, with its own library's remedy if known."""
    for library, call in _CONVERSIONS.items():
        if _is_a(G, library, "Graph"):
            return TypeError(f"G is a graph of {library}, not of networkx: pass `{call}`")
    given = f"{type(G).__module__}.{type(G).__name__}".removeprefix("builtins.")
    return TypeError(f"G must be {wanted}, not {given}: {remedy}")


def _is_a(G: object, library: str, name: str) -> bool:
    """Tell a class by name, so that its library need not be imported."""
    kinds = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(G).__mro__)
    return (library, name) in kinds


def _rectangle_error(G: Any) -> str:
    message = f"G must be a square matrix, but its shape is {G.shape}. {IF_BIPARTITE}"
    if isinstance(G, np.ndarray) and G.shape[1] == 2:
        message += ". If each row is an edge, pass `nx.from_edgelist(G.tolist())`"
    return message


def _read_matrix(
    matrix: Any, nodes: Sequence[Hashable], weight: Hashable | None
) -> tuple[sparse.csr_array, int]:
    A, symmetric = symmetrized(canonical_csr(matrix, "G", labels=nodes), matrix)
    _warn_of_unknown_attribute(weight, "its entries are used")
    if weight is None:
        A.data = np.ones_like(A.data)
    if symmetric:
        return A, 0
    A.data, exponent = normalized(A.data)  # first, so that no sum overflows
    return A + A.T, exponent


def _spelling(name: Hashable) -> Hashable:
    """Reduce "Weight", " weight" and "edge_weights" to "weight"."""
    if not isinstance(name, str):
        return name
    return re.sub(r"[\W_]", "", name.casefold()).removeprefix("edge").removesuffix("s")


def _warn_of_unknown_attribute(weight: Hashable | None, instead: str) -> None:
    if weight not in (None, "weight"):
        warn(
            f"no edge of G has the attribute weight={weight!r}, so {instead}: check the name, "
            "or pass weight=None to ignore weights"
        )


def normalized(weights: Floats) -> tuple[Floats, int]:
    """Split weights other than 0 into scaled ones and the exponent. Powers of two scale exactly."""
    if not len(weights):
        return weights, 0
    if weights.min() < 0:
        sizes, exponent = normalized(abs(weights))
        return np.copysign(sizes, weights, out=sizes), exponent
    exponent = math.frexp(weights.max())[1] - 1
    if exponent == 0 and weights.min() >= LIGHTEST:
        return weights, 0
    with np.errstate(under="ignore"):
        scaled = np.ldexp(weights, -exponent)
    return np.maximum(scaled, LIGHTEST, out=scaled), exponent


def _warn_if_flattened(nodes: Sequence[Hashable], graph: Graph) -> None:
    """Warn when raising the lightest weights matters: at a node that has no heavier edge."""
    linked = np.flatnonzero(graph.degree)
    if graph.degree[linked].min(initial=1) > 2 * graph.n * LIGHTEST:
        return
    heaviest = np.maximum.reduceat(abs(graph.edge_weight), graph.indptr[linked])
    if heaviest.min() == LIGHTEST:
        warn(
            f"every edge at node {nodes[linked[heaviest.argmin()]]!r} of G weighs less than "
            f"{LIGHTEST:.0e} of the heaviest edge, and such edges all count as that much: "
            "narrow the range of the weights, or pass weight=None to ignore them"
        )


def _frozen(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    view = array.astype(dtype, copy=False).view()
    view.flags.writeable = False
    return view
