"""Follows a graph's edges into communities."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._core._prefetch cimport prefetch


def sum_links(graph, cover, const uint8_t[::1] wanted, bint weighted, const double[::1] least):
    """Return the wanted rows of the product of the adjacency and the memberships, unsorted.

    Entries below their community's `least` are left out.
    """
    cdef const int64_t[::1] indptr = graph.indptr, rows = cover.indptr
    cdef const int32_t[::1] indices = graph.indices, held = cover.clusters
    cdef const double[::1] weights = graph.edge_weight
    cdef int64_t[::1] offsets = np.zeros(graph.n + 1, np.int64)
    cdef int64_t node, entry, p, filled = 0, k = cover.k
    cdef int32_t[::1] columns = np.empty(graph.n + k, np.int32)
    cdef double[::1] links = np.empty(graph.n + k)
    memory = []
    cdef SparseAccumulator sums = open_accumulator(memory, k)
    for node in range(wanted.shape[0]):
        for entry in range(indptr[node], indptr[node + 1] if wanted[node] else 0):
            for p in range(rows[indices[entry]], rows[indices[entry] + 1]):
                add(&sums, held[p], weights[entry] if weighted else 1)
        if filled + sums.count > columns.shape[0]:
            columns, links = np.resize(columns, 2 * filled + k), np.resize(links, 2 * filled + k)
        for p in range(sums.count):
            columns[filled], links[filled] = sums.listed[p], sums.sums[sums.listed[p]]
            filled += least is None or links[filled] >= least[columns[filled]]
        offsets[node + 1] = filled
        clear(&sums)
    return np.asarray(offsets), np.asarray(columns[:filled]), np.asarray(links[:filled])


def spread_labels(graph, const int32_t[::1] known, int32_t count):
    """Give each node at −1 the label that most of its edge weight leads to, nearest nodes first."""
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef const double[::1] weights = graph.edge_weight
    cdef int32_t[::1] labels = np.array(known), queue = np.empty(graph.n, np.int32)
    memory = []
    cdef SparseAccumulator sums = open_accumulator(memory, count)
    cdef int32_t node, other, best, done = 0, waiting = 0
    cdef int64_t entry, p
    with nogil:
        for node in range(labels.shape[0]):
            for entry in range(indptr[node], indptr[node + 1] if known[node] < 0 else 0):
                if known[indices[entry]] >= 0:
                    queue[waiting], labels[node] = node, -2  # queued
                    waiting += 1
                    break
        while done < waiting:
            node = queue[done]
            done += 1
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if labels[other] >= 0:
                    add(&sums, labels[other], weights[entry])
                elif labels[other] == -1:
                    queue[waiting], labels[other] = other, -2
                    waiting += 1
            best = sums.listed[0]
            for p in range(sums.count):
                if sums.sums[sums.listed[p]] > sums.sums[best]:
                    best = sums.listed[p]
            labels[node] = best
            clear(&sums)
    return np.asarray(labels)


def fill_pieces(graph, cover, int32_t[::1] first, int32_t start, int32_t stop):
    """Give each pair of a block of communities the first pair of its connected piece.

    It is a breadth-first search in each community, which ends as soon as all members are reached.
    """
    cdef const int64_t[::1] indptr = graph.indptr, rows = cover.indptr, offsets
    cdef const int32_t[::1] indices = graph.indices, held = cover.clusters, members
    offsets, members = cover.by_cluster
    # For a member that the search has yet to reach, the number of its pair plus 1, and otherwise 0.
    cdef int32_t[::1] unreached = np.zeros(graph.n, np.int32)
    cdef int32_t[::1] queue = np.empty(graph.n + 1, np.int32), pairs = np.empty_like(queue)
    cdef int32_t community, node, pair, head, tail, left
    cdef int64_t m, entry
    with nogil:
        for community in range(start, stop):
            left = <int32_t>(offsets[community + 1] - offsets[community])
            for m in range(offsets[community], offsets[community + 1]):
                pair = <int32_t>rows[members[m]]
                while held[pair] != community:
                    pair += 1
                unreached[members[m]] = pair + 1
            for m in range(offsets[community], offsets[community + 1]):
                if not unreached[members[m]]:
                    continue
                queue[0], pairs[0], head, tail = members[m], unreached[members[m]], 0, 1
                unreached[members[m]] = 0
                while head < tail < left:
                    if head + 4 < tail:
                        prefetch(&indices[indptr[queue[head + 4]]])
                    for entry in range(indptr[queue[head]], indptr[queue[head] + 1]):
                        # Write first and decide afterwards: a branch here is unpredictable.
                        node = queue[tail] = indices[entry]
                        pair = pairs[tail] = unreached[node]
                        unreached[node] = 0
                        tail += pair > 0
                    head += 1
                for head in range(tail):
                    first[pairs[head] - 1] = pairs[0] - 1
                left -= tail
