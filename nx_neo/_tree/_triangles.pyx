"""Counts the triangles at a sample of nodes."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def count_triangles(graph, const int64_t[::1] nodes, int64_t most_paths):
    """Return for each of the first `nodes` its paths of two edges, and those that end next to it.

    It stops at the node with which all paths together reach `most_paths`.
    """
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef uint8_t[::1] is_neighbour = np.zeros(graph.n, np.uint8)
    cdef int64_t[:, ::1] counts = np.zeros((nodes.shape[0], 2), np.int64)
    cdef int64_t read = 0, all_paths = 0, paths, closed, node, first, second
    with nogil:
        while read < nodes.shape[0] and all_paths < most_paths:
            node, paths, closed = nodes[read], 0, 0
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = True
            for first in range(indptr[node], indptr[node + 1]):
                paths += indptr[indices[first] + 1] - indptr[indices[first]] - 1
                for second in range(indptr[indices[first]], indptr[indices[first] + 1]):
                    closed += is_neighbour[indices[second]]
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = False
            counts[read, 0], counts[read, 1] = paths, closed
            read, all_paths = read + 1, all_paths + paths
    return np.asarray(counts[:read]).T
