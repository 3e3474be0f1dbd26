"""Finds communities that are near copies of others, or that fall into pieces."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._geometry._tally cimport Tally, add, clear, open_tally


def find_twins(memberships, double similarity):
    """Return for each community another with a Jaccard similarity above `similarity`, or -1."""
    cdef const int64_t[::1] indptr = memberships.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] clusters = memberships.clusters, members = memberships.by_cluster[1]
    cdef int32_t k = memberships.k, cluster, other, node
    cdef int32_t[::1] twins = np.full(k, -1, np.int32)
    cdef Tally shared
    _memory = open_tally(&shared, k)
    cdef int64_t size, seen, p
    cdef double most, union_size
    with nogil:
        for cluster in range(k):
            size, most = offsets[cluster + 1] - offsets[cluster], 0
            for seen in range(size):
                if seen - most > (1 - similarity) * size:  # every other has missed too many
                    break
                node = members[offsets[cluster] + seen]
                for p in range(indptr[node], indptr[node + 1]):
                    if clusters[p] != cluster:
                        add(&shared, clusters[p], 1)
                        most = max(most, shared.sums[clusters[p]])
            else:
                for p in range(shared.count):
                    other = shared.listed[p]
                    union_size = size + offsets[other + 1] - offsets[other] - shared.sums[other]
                    if shared.sums[other] > similarity * union_size:
                        twins[cluster] = other
            clear(&shared)
    return np.asarray(twins)


def largest_pieces(graph, memberships):
    """Return the size of each community's largest connected piece, or enough of it to be most."""
    cdef const int64_t[::1] indptr = graph.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] indices = graph.indices, members = memberships.by_cluster[1]
    cdef int64_t[::1] largest = np.zeros(memberships.k, np.int64)
    cdef uint8_t[::1] unreached = np.zeros(graph.n, np.uint8)
    cdef int32_t[::1] queue = np.empty(graph.n, np.int32)
    cdef int64_t cluster, size, p, head, tail, entry
    with nogil:
        for cluster in range(largest.shape[0]):
            size = offsets[cluster + 1] - offsets[cluster]
            for p in range(offsets[cluster], offsets[cluster + 1]):
                unreached[members[p]] = True
            for p in range(offsets[cluster], offsets[cluster + 1]):
                if not unreached[members[p]] or 2 * largest[cluster] > size:
                    continue
                queue[0], head, tail = members[p], 0, 1
                unreached[members[p]] = False
                while head < tail and 2 * tail <= size:
                    for entry in range(indptr[queue[head]], indptr[queue[head] + 1]):
                        if unreached[indices[entry]]:
                            unreached[indices[entry]] = False
                            queue[tail] = indices[entry]
                            tail += 1
                    head += 1
                largest[cluster] = max(largest[cluster], tail)
            for p in range(offsets[cluster], offsets[cluster + 1]):
                unreached[members[p]] = False
    return np.asarray(largest)
