"""Counts the edges and the triangles inside communities, without copying their subgraphs."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def count_inside(graph, cover):
    """Return for each community its inner edge ends, and their weight."""
    cdef const int64_t[::1] indptr = graph.indptr, offsets
    cdef const int32_t[::1] indices = graph.indices, members
    offsets, members = cover.by_cluster
    cdef const double[::1] weights = graph.edge_weight
    cdef int32_t[::1] last_held_by = np.full(graph.n, -1, np.int32)
    cdef double[:, ::1] sums = np.zeros((2, cover.k))
    cdef int64_t m, entry, ends
    cdef int32_t c
    cdef double weight
    with nogil:
        for c in range(sums.shape[1]):
            ends, weight = 0, 0
            for m in range(offsets[c], offsets[c + 1]):
                last_held_by[members[m]] = c
            for m in range(offsets[c], offsets[c + 1]):
                for entry in range(indptr[members[m]], indptr[members[m] + 1]):
                    ends += last_held_by[indices[entry]] == c
                    weight += weights[entry] * (last_held_by[indices[entry]] == c)
            sums[0, c], sums[1, c] = ends, weight
    return np.asarray(sums)


def count_triangles(graph, cover, const int64_t[::1] sample):
    """Return three counts for each member in a `sample` of rising places in `cover.by_cluster`.

    They are its edges, the paths of two edges that start from it, and those that end at a
    neighbour. All stay inside the community.
    """
    cdef const int64_t[::1] indptr = graph.indptr, offsets
    cdef const int32_t[::1] indices = graph.indices, members
    offsets, members = cover.by_cluster
    cdef int32_t[::1] last_held_by = np.full(graph.n, -1, np.int32)
    cdef uint8_t[::1] is_neighbour = np.zeros(graph.n, np.uint8)
    cdef double[:, ::1] counts = np.zeros((3, sample.shape[0]))
    cdef int64_t p, m, first, second, edges, paths, closed
    cdef int32_t c = -1, node
    with nogil:
        for p in range(sample.shape[0]):
            while sample[p] >= offsets[c + 1]:
                c += 1
                for m in range(offsets[c], offsets[c + 1]):
                    last_held_by[members[m]] = c
            node, edges, paths, closed = members[sample[p]], 0, 0, 0
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = last_held_by[indices[first]] == c
            for first in range(indptr[node], indptr[node + 1]):
                if is_neighbour[indices[first]]:
                    edges += 1
                    for second in range(indptr[indices[first]], indptr[indices[first] + 1]):
                        paths += last_held_by[indices[second]] == c
                        closed += is_neighbour[indices[second]]
            for first in range(indptr[node], indptr[node + 1]):
                is_neighbour[indices[first]] = False
            # One path over each edge has led straight back.
            counts[0, p], counts[1, p], counts[2, p] = edges, paths - edges, closed
    return np.asarray(counts)
