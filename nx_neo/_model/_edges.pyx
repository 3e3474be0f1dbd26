"""Copies a graph's edges in a new node order."""

from libc.stdint cimport int32_t, int64_t, uint8_t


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
