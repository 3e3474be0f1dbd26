"""Each member's edge weight, split into what stays in its community and what leaves."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

# A hub looks its fellow members up if they are this many times fewer than its neighbours.
cdef int64_t LOOKUP_COST = 16
# A difference below this share of the degree has lost too many digits to be kept.
cdef double CANCELLED = 1e-4


cdef inline double weight_to(const int32_t* neighbours, const double* weights, int64_t count,
                             int32_t node) noexcept nogil:
    cdef int64_t low = 0, high = count, middle
    while low < high:
        middle = (low + high) // 2
        if neighbours[middle] < node:
            low = middle + 1
        else:
            high = middle
    return weights[low] if low < count and neighbours[low] == node else 0


def split_degrees(A, communities):
    """Return for each entry of `communities` the node's edge weight into its community, and out.

    Each is summed by itself, since subtracting the first from the degree would round a light cut
    away. Both arguments are CSR arrays, and the rows of `A` are sorted.
    """
    cdef const int64_t[::1] indptr = A.indptr.astype(np.int64)
    cdef const int64_t[::1] offsets = communities.indptr.astype(np.int64)
    cdef const int32_t[::1] indices = A.indices.astype(np.int32, copy=False)
    cdef const int32_t[::1] members = communities.indices.astype(np.int32, copy=False)
    cdef const double[::1] weights = A.data, degree = A.sum(axis=1)
    cdef uint8_t[::1] is_member = np.zeros(A.shape[0], np.uint8)
    cdef double[::1] inside = np.zeros(communities.nnz), outside = np.zeros(communities.nnz)
    cdef int64_t community, first, last, place, other, entry, start, count
    cdef int32_t node
    for community in range(offsets.shape[0] - 1):
        PyErr_CheckSignals()
        first, last = offsets[community], offsets[community + 1]
        for place in range(first, last):
            is_member[members[place]] = 1
        for place in range(first, last):
            node = members[place]
            start, count = indptr[node], indptr[node + 1] - indptr[node]
            if count > LOOKUP_COST * (last - first):
                for other in range(first, last):
                    inside[place] += weight_to(
                        &indices[start], &weights[start], count, members[other]
                    )
                outside[place] = degree[node] - inside[place]
                if outside[place] > CANCELLED * degree[node]:
                    continue
                inside[place] = outside[place] = 0
            for entry in range(start, start + count):
                if is_member[indices[entry]]:
                    inside[place] += weights[entry]
                else:
                    outside[place] += weights[entry]
        for place in range(first, last):
            is_member[members[place]] = 0
    return np.asarray(inside), np.asarray(outside)
