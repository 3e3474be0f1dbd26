"""Divides each edge between the background and the communities that hold both its ends."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._model._likelihood cimport SCANNED_COMMUNITIES, Shares, count_share, position


def fill_shares(
    model, float[::1] shares, double[:, ::1] moments, int32_t start, int32_t stop
):
    """Write the background's share of a block's edges, and each node's moments of them.

    Return the shares summed by weight class.
    """
    cdef const int64_t[::1] indptr = model.edges.indptr, rows = model.memberships.indptr
    cdef const int32_t[::1] indices = model.edges.indices, held = model.memberships.clusters
    cdef const uint8_t[::1] marks = model.edges.marks
    cdef const double[::1] lift = model.lift, leak = model.leak, rate = model.rate
    cdef double[::1] own_rate = np.zeros(rate.shape[0]), by_mark = np.zeros(lift.shape[0])
    cdef double per_background = 1 / model.background, shared, background
    cdef int64_t entry, p, count
    cdef int32_t node, other
    cdef Shares sums
    with nogil:
        for node in range(start, stop):
            for p in range(rows[node], rows[node + 1]):
                own_rate[held[p]] = rate[held[p]]
            sums = Shares(0, 0, 0)
            for entry in range(indptr[node], indptr[node + 1]):
                other, shared = indices[entry], 0
                count = rows[other + 1] - rows[other]
                if count > SCANNED_COMMUNITIES * max(rows[node + 1] - rows[node], 1):
                    for p in range(rows[node], rows[node + 1]):
                        if position(&held[rows[other]], count, held[p]) >= 0:
                            shared += rate[held[p]]
                else:
                    for p in range(rows[other], rows[other + 1]):
                        shared += own_rate[held[p]]
                background = leak[node] * leak[other] * per_background
                shares[entry] = background / (background + lift[marks[entry]] * shared)
                by_mark[marks[entry]] += shares[entry]
                count_share(&sums, shares[entry], 1)
            moments[node, 0], moments[node, 1] = sums.whole, sums.total
            moments[node, 2] = sums.squares
            for p in range(rows[node], rows[node + 1]):
                own_rate[held[p]] = 0
    return np.asarray(by_mark)
