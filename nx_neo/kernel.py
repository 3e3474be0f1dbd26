"""The kernel that turns the normalized cut of a graph into a k-means objective."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from nx_neo._core.typing import Floats
from nx_neo._input.arguments import real_number
from nx_neo._input.graphs import read_scaled_graph
from nx_neo._scores.signs import unsigned


def graph_kernel(
    G: Any, sigma: float = 1.0, *, weight: Hashable | None = "weight"
) -> tuple[sparse.csr_array, Floats]:
    """Return the kernel and point weights whose k-means objective is G's normalized cut.

    With A the adjacency matrix and D the diagonal matrix of its row sums, the point weights are
    those sums and the kernel is ``K = σD⁻¹ + D⁻¹AD⁻¹``. Without self-loops, weighted kernel
    NEO-K-Means on them minimises the extended normalized cut, up to a constant.

    With negative weights, D holds the row sums of ``abs(A)``, and each node's negative weight is
    added to the diagonal of A as a positive one. The objective is then the signed cut of
    `nx_neo.quality.normalized_cut`, up to a constant and a term for that diagonal, which depends
    only on how many communities each node is in.

    Parameters
    ----------
    G : networkx graph, SciPy sparse matrix or NumPy array
        An undirected graph or multigraph, or a symmetric adjacency matrix. Parallel edges add
        up. A graph's self-loop of weight x is a diagonal entry of 2x, as in ``G.degree``; a
        matrix's diagonal is taken as given.
    sigma : float, default 1.0
        The shift σ ≥ 0. At 1 the kernel is positive semidefinite for every graph. Less lets
        nodes leave their communities more easily.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight, 1 where it is missing. None counts every
        edge, or every non-zero entry of a matrix, as 1.

    Returns
    -------
    K : scipy.sparse.csr_array of shape (n, n)
        Exactly symmetric, with rows in the order of ``list(G)``. An isolated node's row is 0.
    w : numpy.ndarray of shape (n,)
        The degrees, from absolute weights, to pass as `sample_weight`.

    Raises
    ------
    ValueError
        If the weights are so large or so small that `K` or `w` would overflow.

    See Also
    --------
    neo_kmeans, solve_lrsdp, solve_sdp : These take the kernel and its weights.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> K, w = nx_neo.graph_kernel(nx.path_graph(3))
    >>> K.toarray().tolist()
    [[1.0, 0.5, 0.0], [0.5, 0.5, 0.5], [0.0, 0.5, 1.0]]
    >>> w.tolist()
    [1.0, 2.0, 1.0]
    """
    sigma = real_number("sigma", sigma, 0)
    _, graph, exponent = read_scaled_graph(G, weight)
    A, degrees = graph.for_cut().matrix(), unsigned(graph.matrix()).sum(axis=1)
    inverse = np.divide(1, degrees, out=np.zeros_like(degrees), where=degrees > 0)
    # The two inverses are multiplied first, so that mirrored entries round alike.
    A.data = A.data * (np.repeat(inverse, np.diff(A.indptr)) * inverse[A.indices])
    with np.errstate(over="ignore", under="ignore"):
        K = A + sparse.diags_array(sigma * inverse, format="csr")
        K.data = np.ldexp(K.data, -exponent)
        w = np.ldexp(degrees, exponent)
    if not (np.isfinite(K.data).all() and np.isfinite(w).all()):
        raise ValueError(
            f"G's weights reach about 2**{exponent}, and at sigma={sigma!r} its degrees "
            "or its kernel overflow: multiply all weights by one constant to bring them nearer 1"
        )
    return K, w
