"""The one gate from any graph input to clean CSR."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._core.warnings import warn
from nx_neo._input._convert import read_edges
from nx_neo._input.matrices import Csr, from_entries, symmetric_csr

# Scaled weights are raised to this, so that even the fourth power of a degree has a finite
# inverse. Dropping lighter edges instead would change which nodes are connected.
LIGHTEST = 2.0**-250


@dataclass(frozen=True)
class Adjacency:
    """A symmetric adjacency matrix in read-only CSR arrays, which may be the caller's own.

    Rows are sorted and have no duplicates. Weights lie in [`LIGHTEST`, 2), the largest is at
    least 1, and the true ones are ``weights * 2**exponent``. A networkx self-loop of weight x
    is a diagonal entry of 2x; a matrix's diagonal is as given.
    """

    nodes: Sequence[Hashable]
    indptr: Offsets
    indices: Indices
    weights: Floats
    exponent: int

    def matrix(self) -> sparse.csr_array:
        """Return the scaled weights as a SciPy array that shares their memory."""
        n = len(self.nodes)
        return Csr(self.indptr, self.indices, self.weights, (n, n)).matrix()


def read_graph(G: Any, weight: Hashable | None) -> Adjacency:
    """Check an undirected networkx graph or a symmetric matrix, and return its adjacency."""
    if callable(weight) or not isinstance(weight, Hashable):
        raise TypeError(f"weight must be the name of an edge attribute or None, not {weight!r}")
    nodes: Sequence[Hashable]
    if isinstance(G, nx.Graph):
        nodes = list(G)
        csr, exponent, has_attribute = _read_networkx(G, nodes, weight)
    elif sparse.issparse(G) or isinstance(G, np.ndarray):
        csr, exponent, has_attribute = _read_matrix(G, weight), 0, False
        nodes = range(csr.shape[0])
    else:
        raise TypeError(
            "G must be a networkx graph, or a SciPy sparse or NumPy adjacency matrix, not "
            f"{type(G).__name__}: nx.Graph(edges) makes a graph from a list of edges"
        )
    if not nodes:
        raise ValueError("G has no nodes, but it needs at least one")
    if not has_attribute and weight not in (None, "weight"):
        instead = "every edge counts as 1" if isinstance(G, nx.Graph) else "its entries are used"
        warn(
            f"no edge of G has the attribute weight={weight!r}, so {instead}: check the name, "
            "or pass weight=None to ignore weights"
        )
    weights, shift = _normalized(csr.data)
    adjacency = Adjacency(
        nodes, _frozen(csr.indptr), _frozen(csr.indices), _frozen(weights), exponent + shift
    )
    _warn_if_flattened(adjacency)
    return adjacency


def _read_networkx(
    G: nx.Graph, nodes: list[Hashable], weight: Hashable | None
) -> tuple[Csr, int, bool]:
    if G.is_directed():
        raise nx.NetworkXNotImplemented(
            "G is directed, but it must be undirected. To add up the weights of both directions, "
            "pass H after `H = nx.MultiGraph(); H.add_nodes_from(G); "
            "H.add_edges_from(G.edges(data=True))`. G.to_undirected() keeps only one of the two"
        )
    heads, tails, weights, has_attribute = read_edges(G, nodes, weight)
    weights, exponent = _normalized(weights)  # first, so that no sum of parallel edges overflows
    # Every edge is entered from both ends, which also makes a self-loop count twice.
    rows, columns = np.concatenate([heads, tails]), np.concatenate([tails, heads])
    csr = from_entries(rows, columns, np.tile(weights, 2), (len(nodes), len(nodes)))
    return csr, exponent, has_attribute


def _read_matrix(G: Any, weight: Hashable | None) -> Csr:
    csr = symmetric_csr(G, "G")
    if weight is None:
        return csr._replace(data=np.ones_like(csr.data))
    if csr.data.min(initial=0) < 0:
        raise ValueError(
            f"{csr.describe(int((csr.data < 0).argmax()), 'G')}, but a weight must not be "
            "negative: set it to 0, or pass weight=None to count every non-zero entry as 1"
        )
    return csr


def _normalized(weights: Floats) -> tuple[Floats, int]:
    """Split positive weights into scaled ones and the exponent. Powers of two scale exactly."""
    if not len(weights):
        return weights, 0
    exponent = math.frexp(weights.max())[1] - 1
    if exponent == 0 and weights.min() >= LIGHTEST:
        return weights, 0
    with np.errstate(under="ignore"):
        scaled = np.ldexp(weights, -exponent)
    return np.maximum(scaled, LIGHTEST, out=scaled), exponent


def _warn_if_flattened(adjacency: Adjacency) -> None:
    """Warn when raising the lightest weights matters: at a node that has no heavier edge."""
    if adjacency.weights.min(initial=1) > LIGHTEST:
        return
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    heaviest = np.maximum.reduceat(adjacency.weights, adjacency.indptr[linked])
    if heaviest.min() == LIGHTEST:
        warn(
            f"every edge at node {adjacency.nodes[linked[heaviest.argmin()]]!r} of G weighs less "
            f"than {LIGHTEST:.0e} of the heaviest edge, and such edges all count as that much: "
            "narrow the range of the weights, or pass weight=None to ignore them"
        )


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
