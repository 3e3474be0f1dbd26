"""The edges inside and out of communities. `members` is a 0/1 matrix of communities by nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nx_neo._core.typing import Floats, Offsets
from nx_neo._scores._links import split_degrees
from nx_neo._scores.signs import is_signed, negative, positive, unsigned

_NEARLY_ALL = 1 - 1e-4  # of the volume; subtracting more would lose too many digits


def support(A: sparse.csr_array, members: sparse.csr_array) -> tuple[Floats, Floats]:
    """Return, for each entry of `members`, the node's edge weight for the membership and against.

    For it are positive edges that stay inside and negative ones that leave.
    """
    inside, outside = split_degrees(positive(A), members)
    if not is_signed(A):
        return inside, outside
    negative_inside, negative_outside = split_degrees(negative(A), members)
    return inside + negative_outside, outside + negative_inside


def inner_degree(A: sparse.csr_array, membership: sparse.csr_array) -> sparse.csr_array:
    """Return each node's edge weight into its communities, in the n×k pattern of `membership`."""
    members = membership.T.tocsr()
    members.data = split_degrees(A, members)[0]
    return members.T.tocsr()


def totals(members: sparse.csr_array, values: NDArray[Any]) -> Floats:
    """Add up, by community, one value for each entry of `members`."""
    sums: Floats = sparse.csr_array((values, members.indices, members.indptr), members.shape).sum(1)
    return sums


def normalized_cuts(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Return the share of each volume that is against the community, or 1 if there is none."""
    return ratio(totals(members, support(A, members)[1]), members @ unsigned(A).sum(axis=1))


def conductances(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Return each cut over the smaller of the volumes on its two sides, or 1 if that is 0.

    Only positive edges are cut. The negative ones inside add their share of the volume.
    """
    degrees = unsigned(A).sum(axis=1)
    volume = members @ degrees
    rest = degrees.sum() - volume
    for j in np.flatnonzero(volume > _NEARLY_ALL * degrees.sum()):
        rest[j] = np.delete(degrees, members[[j]].indices).sum()
    cut = totals(members, split_degrees(positive(A), members)[1])
    scores = ratio(cut, np.minimum(volume, rest))
    if is_signed(A):
        scores += ratio(totals(members, split_degrees(negative(A), members)[0]), volume)
    return np.minimum(scores, 1)


def modularity(A: sparse.csr_array, members: sparse.csr_array, resolution: float) -> float:
    """Return Shen's modularity of a graph without negative edges, or 0 if it has no edges."""
    if not A.nnz:
        return 0.0
    degrees, share = A.sum(axis=1), 1 / np.maximum(members.sum(axis=0), 1)
    shared_out = sparse.csr_array((A.data * share[A.indices], A.indices, A.indptr), A.shape)
    inside = (split_degrees(shared_out, members)[0] * share[members.indices]).sum() / degrees.sum()
    expected = np.square(members @ (share * degrees) / degrees.sum()).sum()
    return float(inside - resolution * expected)


def inner_edges(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Count the edges inside each community, in a graph without loops."""
    return totals(members, split_degrees(A.sign(), members)[0]) / 2


def edges_from(A: sparse.csr_array, lightest: float) -> sparse.csr_array:
    """Return the edges that weigh at least `lightest`, without loops."""
    kept = A.copy()
    rows = np.repeat(np.arange(A.shape[0], dtype=np.int32), np.diff(A.indptr))
    kept.data[(A.data < lightest) | (A.indices == rows)] = 0
    kept.eliminate_zeros()
    return kept


def count_shared(members: sparse.csr_array) -> Offsets:
    """Count each community's members that are in another one too."""
    shared: Offsets = (members @ (members.sum(axis=0) > 1)).astype(np.int64)
    return shared


def ratio(part: Floats, whole: Floats, undefined: float = 1) -> Floats:
    """Divide, with `undefined` where `whole` is 0."""
    shares = np.full(len(part), float(undefined))
    np.divide(part, whole, out=shares, where=whole > 0)
    return shares
