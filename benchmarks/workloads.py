"""The generated inputs of the tables of speed."""

import numpy as np
from common import Graph
from scipy import sparse

from nx_neo.generators import _planted_cover_matrix


def planted_graph(n: int, k: int, degree: int = 10, seed: int = 0) -> Graph:
    """Plant `k` communities, with 1.2 memberships a node and a tenth of the edges at random."""
    A, _ = _planted_cover_matrix(n, k, 0.2, 0, mixing=0.1, average_degree=degree, seed=seed)
    return Graph(f"Planted, {n:,} nodes", sparse.csr_array(A), [])


def neighbour_graph(n: int) -> Graph:
    """Link each of `n` points, from 20 Gaussian blobs in 8 dimensions, to the 15 nearest."""
    from sklearn.datasets import make_blobs
    from sklearn.neighbors import kneighbors_graph

    X, _ = make_blobs(n, 8, centers=20, cluster_std=2.5, random_state=0)
    A = sparse.csr_array(kneighbors_graph(X, 15))
    return Graph(f"Neighbours, {n:,} points", A.maximum(A.T), [])


def awkward_graphs(n: int) -> list[Graph]:
    """Return graphs of about `n` nodes, of the shapes on which coarsening tends to stall."""
    leaves, path = np.arange(1, n), sparse.eye_array(n, k=1, format="csr")
    side = path[: round(n**0.5), : round(n**0.5)]
    clique = sparse.coo_array(np.tri(4, k=-1))
    halves = {
        "Star": sparse.coo_array((np.ones(n - 1), (0 * leaves, leaves)), shape=(n, n)),
        "Path": path,
        "Grid": sparse.kronsum(side, side),
        "Separate cliques of 4": sparse.kron(sparse.eye_array(n // 4), clique, format="csr"),
    }
    return [Graph(name, sparse.csr_array(half + half.T), []) for name, half in halves.items()]


def rewired(A: sparse.csr_array, share: float) -> sparse.csr_array:
    """Move one end of a share of the edges to a random node. Edges that coincide add up."""
    rng, upper, n = np.random.default_rng(0), sparse.triu(A, format="coo"), A.shape[0]
    ends = np.array([upper.row, upper.col])
    edges = rng.choice(upper.nnz, round(share * upper.nnz), replace=False)
    side = rng.integers(2, size=len(edges))
    ends[side, edges] = (ends[1 - side, edges] + rng.integers(1, n, len(edges))) % n  # no loops
    half = sparse.csr_array((upper.data, tuple(ends)), shape=A.shape)
    return half + half.T
