"""Finds communities that are near copies of others, or that fall into pieces."""

from libc.stdint cimport int32_t, int64_t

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


def name_pieces(graph, memberships, int32_t[::1] pieces, int32_t start, int32_t stop):
    """Label the members of a block of communities by their connected piece.

    `pieces` runs in the order of `by_cluster`, and a piece is named by the place of its first
    member within the community.
    """
    cdef const int64_t[::1] indptr = graph.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] indices = graph.indices, members = memberships.by_cluster[1]
    cdef int32_t[::1] places = np.zeros(graph.n, np.int32)  # counted from 1; 0 is a non-member
    cdef int32_t cluster, size, place, other, first, second
    cdef int64_t base, entry
    with nogil:
        for cluster in range(start, stop):
            base, size = offsets[cluster], <int32_t>(offsets[cluster + 1] - offsets[cluster])
            for place in range(size):
                pieces[base + place] = first = place
                for entry in range(indptr[members[base + place]], indptr[members[base + place] + 1]):
                    other = places[indices[entry]]
                    if other and pieces[base + other - 1] != first:
                        second = root(&pieces[base], other - 1)
                        pieces[base + max(first, second)] = min(first, second)
                        first = min(first, second)
                places[members[base + place]] = place + 1
            for place in range(size):
                pieces[base + place] = pieces[base + pieces[base + place]]
                places[members[base + place]] = 0


cdef inline int32_t root(int32_t* parents, int32_t place) noexcept nogil:
    while parents[place] != place:
        parents[place] = parents[parents[place]]
        place = parents[place]
    return place
