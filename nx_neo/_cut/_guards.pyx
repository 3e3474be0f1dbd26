"""Finds communities that are near duplicates of others, or disconnected."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch
from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


def match_duplicates(
    memberships, double similarity, int32_t[::1] matches, int32_t start, int32_t stop
):
    """Give each community of a block another with a Jaccard similarity above `similarity`."""
    cdef const int64_t[::1] indptr = memberships.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] clusters = memberships.clusters, members = memberships.by_cluster[1]
    cdef const int64_t[::1] sizes = memberships.sizes
    memory = np.zeros(2 * (memberships.k + 1))
    cdef SparseAccumulator shared = open_accumulator(memory)
    cdef int64_t size, seen, band, m, p
    cdef int32_t cluster, other, node
    cdef double most, least, greatest, allowed_misses, union_size
    with nogil:
        for cluster in range(start, stop):
            size, seen, most, band = sizes[cluster], 0, 0, 1
            least, greatest = similarity * size, size / similarity
            allowed_misses = size - least
            # Members go by rising number of communities: the first are cheap, and rule out most.
            while seen < size and seen - most <= allowed_misses:
                for m in range(offsets[cluster], offsets[cluster + 1]):
                    node = members[m]
                    if not band <= indptr[node + 1] - indptr[node] < 3 * band:
                        continue
                    for p in range(indptr[node], indptr[node + 1]):
                        other = clusters[p]
                        if least < sizes[other] < greatest and other != cluster:
                            add(&shared, other, 1)
                            most = max(most, shared.sums[other])
                    seen += 1
                    if seen - most > allowed_misses:
                        break
                band *= 3
            for p in range(shared.count):
                other = shared.listed[p]
                union_size = size + sizes[other] - shared.sums[other]
                if shared.sums[other] > similarity * union_size:
                    matches[cluster] = other
            clear(&shared)


def label_components(
    graph, memberships, double enough, int32_t[::1] labels, int32_t start, int32_t stop
):
    """Label the members of a block of communities by their connected component.

    `labels` runs in the order of `by_cluster`, and a label is the place of a first member
    within the community. Once a component holds the share `enough`, the rest count as alone.
    """
    cdef const int64_t[::1] indptr = graph.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] indices = graph.indices, members = memberships.by_cluster[1]
    cdef int32_t[::1] unreached = np.zeros(graph.n, np.int32)  # places, counted from 1
    cdef int32_t[::1] queue = np.empty(graph.n, np.int32)
    cdef int32_t cluster, size, place, node, head, tail
    cdef int64_t base, entry
    with nogil:
        for cluster in range(start, stop):
            base, size = offsets[cluster], <int32_t>(offsets[cluster + 1] - offsets[cluster])
            for place in range(size):
                unreached[members[base + place]] = place + 1
            head = tail = 0
            for place in range(size):
                node = members[base + place]
                if not unreached[node]:
                    continue
                labels[base + place], unreached[node] = place, 0
                if tail < enough * size:
                    queue[0], head, tail = node, 0, 1
                while head < tail < enough * size:
                    for entry in range(indptr[queue[head]], indptr[queue[head] + 1]):
                        node = indices[entry]
                        if unreached[node]:
                            labels[base + unreached[node] - 1], unreached[node] = place, 0
                            queue[tail] = node
                            prefetch(&indices[indptr[node]])
                            tail += 1
                    head += 1
