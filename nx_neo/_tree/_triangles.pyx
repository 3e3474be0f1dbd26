"""Counts the triangles at a sample of nodes."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def count_triangles(graph, const int64_t[::1] nodes, int64_t most_paths):
    """Return how many of the `nodes` were read, and their ordered pairs of linked neighbours.

    Reading stops once `most_paths` paths of two edges have been followed.
    """
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef uint8_t[::1] is_neighbour = np.zeros(graph.n, np.uint8)
    cdef int64_t read = 0, paths = 0, closed = 0, node, first, second
    with nogil:
        while read < nodes.shape[0] and paths < most_paths:
            node, read = nodes[read], read + 1
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = True
            for first in range(indptr[node], indptr[node + 1]):
                paths += indptr[indices[first] + 1] - indptr[indices[first]]
                for second in range(indptr[indices[first]], indptr[indices[first] + 1]):
                    closed += is_neighbour[indices[second]]
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = False
    return read, closed
