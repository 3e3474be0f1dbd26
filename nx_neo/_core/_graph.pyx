"""Contracts the rows of an adjacency matrix."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


def contract_rows(
    graph,
    const int32_t[::1] labels,
    const int64_t[::1] offsets,
    const int32_t[::1] members,
    const int64_t[::1] entries,
    int32_t start,
    int32_t stop,
):
    """Return the row lengths, columns, weights and diagonal of a block of the contracted matrix.

    `offsets` and `members` list each group's nodes, and `entries` adds up their row lengths.
    """
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef const double[::1] weights = graph.edge_weight
    cdef int64_t[::1] lengths = np.empty(stop - start, np.int64)
    cdef double[::1] loops = np.empty(stop - start)
    cdef int32_t[::1] columns = np.empty(entries[stop] - entries[start], np.int32)
    cdef double[::1] sums = np.empty(columns.shape[0])
    memory = np.zeros(2 * offsets.shape[0])
    cdef SparseAccumulator accumulator = open_accumulator(memory)
    cdef int64_t m, entry, p, filled = 0
    cdef int32_t group
    with nogil:
        for group in range(start, stop):
            for m in range(offsets[group], offsets[group + 1]):
                for entry in range(indptr[members[m]], indptr[members[m] + 1]):
                    add(&accumulator, labels[indices[entry]], weights[entry])
            for p in range(accumulator.count):
                columns[filled] = accumulator.listed[p]
                sums[filled] = accumulator.sums[columns[filled]]
                filled += 1
            lengths[group - start] = accumulator.count
            loops[group - start] = accumulator.sums[group]
            clear(&accumulator)
    return lengths, np.array(columns[:filled]), np.array(sums[:filled]), loops
