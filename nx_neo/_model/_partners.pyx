"""Chooses the communities that each might merge with."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._model._likelihood cimport SCANNED_COMMUNITIES


cdef inline void spread(
    SparseAccumulator* sums, const int32_t* communities, int64_t count, double amount
) noexcept nogil:
    cdef int64_t p
    if count <= SCANNED_COMMUNITIES:
        for p in range(count):
            add(sums, communities[p], amount / count)


cdef inline int32_t closest(
    SparseAccumulator* sums, int32_t own, const double* mass
) noexcept nogil:
    """Return the other community with the greatest sum for its size, or −1; clear the sums."""
    cdef int32_t best = -1, other
    cdef double most = 0
    cdef Py_ssize_t p
    for p in range(sums.count):
        other = sums.listed[p]
        if other != own and sums.sums[other] ** 2 > most * mass[other]:
            best, most = other, sums.sums[other] ** 2 / mass[other]
    clear(sums)
    return best


def find_partners(model, const float[::1] shares, int32_t start, int32_t stop):
    """Return two partners for each of a block of communities, or −1.

    The first shares most members with it, and the second most background edges.
    """
    cdef const int64_t[::1] indptr = model.edges.indptr, rows = model.memberships.indptr, offsets
    cdef const int32_t[::1] indices = model.edges.indices, held = model.memberships.clusters
    cdef const int32_t[::1] members
    offsets, members = model.memberships.by_cluster
    cdef const double[::1] mass = model.mass
    cdef int32_t[:, ::1] partners = np.empty((stop - start, 2), np.int32)
    memory = np.zeros(2 * offsets.shape[0])
    cdef SparseAccumulator sums = open_accumulator(memory)
    cdef int64_t p, entry, count, length
    cdef int32_t community, node, other
    with nogil:
        for community in range(start, stop):
            for p in range(offsets[community], offsets[community + 1]):
                node = members[p]
                count = rows[node + 1] - rows[node]
                spread(&sums, &held[rows[node]], count, indptr[node + 1] - indptr[node])
            partners[community - start, 0] = closest(&sums, community, &mass[0])
            for p in range(offsets[community], offsets[community + 1]):
                node = members[p]
                count = rows[node + 1] - rows[node]
                if count > SCANNED_COMMUNITIES:
                    continue
                for entry in range(indptr[node], indptr[node + 1]):
                    if shares[entry] > 0.5:
                        other = indices[entry]
                        length = rows[other + 1] - rows[other]
                        spread(&sums, &held[0] + rows[other], length, 1.0 / count)
            partners[community - start, 1] = closest(&sums, community, &mass[0])
    return np.asarray(partners)
