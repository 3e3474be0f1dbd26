"""Which edges lie inside which communities."""

import numpy as np
from scipy.sparse import csr_array, triu

from nx_neo._core.typing import Indices


def common_communities(membership: csr_array, heads: Indices, tails: Indices) -> csr_array:
    """Return a row for each edge, which marks the communities that hold both its ends."""
    # Going through the end with fewer communities keeps a hub from costing them all at every edge.
    count = np.diff(membership.indptr)
    swap = count[heads] > count[tails]
    common = membership[np.where(swap, tails, heads)].astype(bool)
    if common.nnz:
        other = np.repeat(np.where(swap, heads, tails), np.diff(common.indptr))
        common.data = np.ravel(membership[other, common.indices]).astype(bool)
        common.eliminate_zeros()
    return common


def inner_degree(adjacency: csr_array, membership: csr_array) -> csr_array:
    """Return the weight of each node's edges inside each of its communities, without loops."""
    edges = triu(adjacency, k=1, format="coo")
    ends = np.concatenate([edges.row, edges.col]), np.tile(np.arange(edges.nnz), 2)
    incidence = csr_array((np.tile(edges.data, 2), ends), shape=(adjacency.shape[0], edges.nnz))
    return csr_array(incidence @ common_communities(membership, edges.row, edges.col))
