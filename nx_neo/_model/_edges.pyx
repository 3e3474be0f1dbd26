"""Copies a graph's edges in a new node order, and finds those inside communities."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def copy_rows(
    graph, const uint8_t[::1] old_marks, const int32_t[::1] number, edges, int32_t start,
    int32_t stop
):
    """Fill a block of `edges`, in which the graph's node i has the number `number[i]`."""
    cdef const int64_t[::1] old_indptr = graph.indptr, indptr = edges.indptr
    cdef const int32_t[::1] old_indices = graph.indices, degree = edges.degree, order = edges.order
    cdef int32_t[::1] indices = edges.indices
    cdef uint8_t[::1] marks = edges.marks
    cdef int64_t[::1] upper = edges.upper
    cdef int64_t entry, front, back, slot
    cdef int32_t node, other
    cdef bint higher
    with nogil:
        for node in range(start, stop):
            front, back = indptr[node], indptr[node + 1] - 1
            for entry in range(old_indptr[order[node]], old_indptr[order[node] + 1]):
                other = number[old_indices[entry]]
                if other == node:
                    continue
                higher = (degree[other] > degree[node]) | (
                    (degree[other] == degree[node]) & (other > node)
                )
                slot = front if higher else back
                indices[slot], marks[slot] = other, old_marks[entry]
                front += higher
                back -= not higher
            upper[node] = front


def inner_entries(
    edges, const int64_t[::1] offsets, const int32_t[::1] members, int32_t start, int32_t stop
):
    """List the edges inside each of a block of communities, once each.

    Return rows of the two ends, as positions in `members`, and the weight class.
    """
    cdef const int64_t[::1] indptr = edges.indptr, upper = edges.upper
    cdef const int32_t[::1] indices = edges.indices
    cdef const uint8_t[::1] marks = edges.marks
    nodes = np.asarray(members[offsets[start] : offsets[stop]])
    room = np.sum(edges.upper[nodes] - edges.indptr[nodes])
    cdef int32_t[:, ::1] found = np.empty((room + 1, 3), np.int32)
    cdef int32_t[::1] place = np.full(edges.n, -1, np.int32)
    cdef int64_t p, entry, count = 0
    cdef int32_t community
    with nogil:
        for community in range(start, stop):
            for p in range(offsets[community], offsets[community + 1]):
                place[members[p]] = <int32_t>p
            for p in range(offsets[community], offsets[community + 1]):
                for entry in range(indptr[members[p]], upper[members[p]]):
                    found[count, 0], found[count, 1] = <int32_t>p, place[indices[entry]]
                    found[count, 2] = marks[entry]
                    count += found[count, 1] >= offsets[community]
    return np.array(found[:count])
