"""The inputs of speed.py that are made on the spot from other data."""

import numpy as np
from common import Graph
from scipy import sparse


def neighbour_graph(n: int) -> Graph:
    """Link each of `n` points, from 20 Gaussian blobs in 8 dimensions, to the 15 nearest."""
    from sklearn.datasets import make_blobs
    from sklearn.neighbors import kneighbors_graph

    X, _ = make_blobs(n, 8, centers=20, cluster_std=2.5, random_state=0)
    A = sparse.csr_array(kneighbors_graph(X, 15))
    return Graph(f"{n:,} points", A.maximum(A.T), [])


def rewired(A: sparse.csr_array, share: float) -> sparse.csr_array:
    """Move one end of a share of the edges to a random node. Edges that coincide add up."""
    rng, upper, n = np.random.default_rng(0), sparse.triu(A, format="coo"), A.shape[0]
    ends = np.array([upper.row, upper.col])
    edges = rng.choice(upper.nnz, round(share * upper.nnz), replace=False)
    side = rng.integers(2, size=len(edges))
    ends[side, edges] = (ends[1 - side, edges] + rng.integers(1, n, len(edges))) % n  # no loops
    half = sparse.csr_array((upper.data, tuple(ends)), shape=A.shape)
    return half + half.T
