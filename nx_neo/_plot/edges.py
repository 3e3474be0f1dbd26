"""Which edges a picture uses, and which communities they lie in."""

import numpy as np
from scipy.sparse import csr_array, triu

from nx_neo._core.typing import Indices

# More edges than both of these only darken a picture, and set its cost.
_MOST_EDGES = 20_000
_MOST_PER_NODE = 10


def thin(adjacency: csr_array) -> csr_array:
    """Return a sparse graph as it is, and of a dense one a fixed sample that spares low degrees."""
    most = max(_MOST_EDGES, _MOST_PER_NODE * adjacency.shape[0])
    edges = triu(adjacency, k=1, format="coo")
    if edges.nnz <= most:
        return adjacency
    degree = np.diff(adjacency.indptr)
    lot = np.random.default_rng(0).random(edges.nnz)
    kept = np.argpartition(lot * np.minimum(degree[edges.row], degree[edges.col]), most)[:most]
    half = csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), shape=edges.shape)
    return half + half.T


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
