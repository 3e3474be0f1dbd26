"""Sums, contracts and selects the rows of an adjacency matrix."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


def contract_rows(
    graph, cover, const int64_t[::1] entries, bint is_partition, int32_t start, int32_t stop
):
    """Return the row lengths, columns and weights of a block of the graph of the communities.

    A node's communities share its edges evenly. `entries` adds up the row lengths of the members,
    community by community. `is_partition` promises that each node is in exactly one community.
    """
    cdef const int64_t[::1] indptr = graph.indptr, rows = cover.indptr, offsets
    cdef const int32_t[::1] indices = graph.indices, held = cover.clusters, members
    offsets, members = cover.by_cluster
    cdef const int32_t[:, ::1] short_rows = None if is_partition else cover.short_rows
    cdef const double[::1] weights = graph.edge_weight
    cdef int64_t[::1] lengths = np.empty(stop - start, np.int64)
    cdef int32_t[::1] columns = np.empty(entries[stop] - entries[start], np.int32)
    cdef double[::1] sums = np.empty(columns.shape[0])
    memory = []
    cdef SparseAccumulator accumulator = open_accumulator(memory, cover.k)
    cdef int64_t m, entry, p, filled = 0
    cdef int32_t group, node, other
    cdef double share, weight
    with nogil:
        for group in range(start, stop):
            for m in range(offsets[group], offsets[group + 1]):
                node = members[m]
                if is_partition:  # then a node's one pair has the node's own number
                    for entry in range(indptr[node], indptr[node + 1]):
                        add(&accumulator, held[indices[entry]], weights[entry])
                    continue
                share = 1.0 / (rows[node + 1] - rows[node])
                for entry in range(indptr[node], indptr[node + 1]):
                    other, weight = indices[entry], share * weights[entry]
                    if short_rows[other, 0] >= 0 and short_rows[other, 1] < 0:
                        add(&accumulator, short_rows[other, 0], weight)
                        continue
                    weight /= max(rows[other + 1] - rows[other], 1)
                    for p in range(rows[other], rows[other + 1]):
                        add(&accumulator, held[p], weight)
            if filled + accumulator.count > columns.shape[0]:  # only overlap makes more entries
                with gil:
                    room = 2 * filled + accumulator.count
                    columns, sums = np.resize(columns, room), np.resize(sums, room)
            for p in range(accumulator.count):
                columns[filled] = accumulator.listed[p]
                sums[filled] = accumulator.sums[columns[filled]]
                filled += 1
            lengths[group - start] = accumulator.count
            clear(&accumulator)
    return lengths, np.array(columns[:filled]), np.array(sums[:filled])


def induced_rows(graph, cover, const int64_t[::1] entries, int32_t start, int32_t stop):
    """Return the row lengths, columns and weights of the subgraphs of a block of communities.

    `entries` is as in `contract_rows`. Nodes are numbered in `cover.by_cluster` order.
    """
    cdef const int64_t[::1] indptr = graph.indptr, offsets
    cdef const int32_t[::1] indices = graph.indices, members
    offsets, members = cover.by_cluster
    cdef const double[::1] weights = graph.edge_weight
    cdef int64_t[::1] lengths = np.empty(offsets[stop] - offsets[start], np.int64)
    cdef int32_t[::1] columns = np.empty(entries[stop] - entries[start] + 1, np.int32)
    cdef double[::1] kept = np.empty(columns.shape[0])
    cdef int32_t[::1] place = np.full(graph.n, -1, np.int32)
    cdef int64_t m, entry, first, filled = 0
    cdef int32_t group
    with nogil:
        for group in range(start, stop):
            for m in range(offsets[group], offsets[group + 1]):
                place[members[m]] = <int32_t>m
            for m in range(offsets[group], offsets[group + 1]):
                first = filled
                for entry in range(indptr[members[m]], indptr[members[m] + 1]):
                    columns[filled], kept[filled] = place[indices[entry]], weights[entry]
                    filled += columns[filled] >= offsets[group]
                lengths[m - offsets[start]] = filled - first
    return lengths, columns[:filled], kept[:filled]


def sum_rows(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights):
    """Return the row sums of |A|, and the diagonal."""
    cdef double[::1] sums = np.empty(indptr.shape[0] - 1), diagonal = np.zeros(sums.shape[0])
    cdef int64_t row, entry
    cdef double total
    with nogil:
        for row in range(sums.shape[0]):
            total = 0
            for entry in range(indptr[row], indptr[row + 1]):
                total += fabs(weights[entry])
                if indices[entry] == row:
                    diagonal[row] = weights[entry]
            sums[row] = total
    return np.asarray(sums), np.asarray(diagonal)
