"""Tells a patch of something larger from a group that is random inside, by its triangles."""

from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

from nx_neo._core._random cimport uniform


def surplus_triangles(inner, sizes, uint64_t seed):
    """Return by community how many more wedges close than its members' degrees explain.

    `inner` holds the communities' subgraphs side by side, of these `sizes`. A wedge is a path of
    two edges. Each edge starts one in each direction, whose second edge is drawn at random.
    """
    cdef const int64_t[::1] indptr = inner.indptr, ends = np.cumsum(sizes, dtype=np.int64)
    cdef const int32_t[::1] indices = inner.indices
    cdef int32_t[::1] seen_from = np.full(inner.n, -1, np.int32)
    surplus = np.zeros(len(sizes))
    cdef double[::1] out = surplus
    cdef int64_t community, entry, degree, others, first = 0
    cdef int32_t node, middle, far
    cdef double volume, chance
    with nogil:
        for community in range(ends.shape[0]):
            volume = indptr[ends[community]] - indptr[first]
            for node in range(first, ends[community]):
                degree = indptr[node + 1] - indptr[node]
                for entry in range(indptr[node], indptr[node + 1]):
                    seen_from[indices[entry]] = node
                for entry in range(indptr[node], indptr[node + 1]):
                    middle = indices[entry]
                    others = indptr[middle + 1] - indptr[middle] - 1
                    if not others:
                        continue
                    far = indices[indptr[middle] + <int64_t>(uniform(&seed) * others)]
                    if far == node:  # the last neighbour, which is never drawn, stands in
                        far = indices[indptr[middle] + others]
                    chance = degree * (indptr[far + 1] - indptr[far]) / volume
                    out[community] += (seen_from[far] == node) - min(chance, 1.0)
            first = ends[community]
    return surplus
