"""The nodes and the edges that each two communities share, for pictures and exports."""

import numpy as np
import scipy.sparse as sp


def shared_nodes(membership: sp.csr_array) -> sp.csr_array:
    """Return the number of nodes in both of two communities, above the diagonal of a k×k matrix."""
    members = membership.astype(np.int64)
    return sp.triu(members.T @ members, 1, format="csr")


def edges_between(adjacency: sp.csr_array, membership: sp.csr_array) -> sp.csr_array:
    """Return the weight of the edges with an end in each of two communities, above the diagonal."""
    members = membership.astype(np.float64)
    from_either_end = members.T @ adjacency @ members
    # That product counts an edge twice if both of its ends are in both communities.
    shared = np.flatnonzero(np.diff(members.indptr) > 1)
    edges = adjacency[shared][:, shared].tocoo()
    holders = members[shared[edges.row]].multiply(members[shared[edges.col]])
    twice = holders.T @ holders.multiply(edges.data[:, None] / 2)
    return sp.triu(from_either_end - twice, 1, format="csr")
