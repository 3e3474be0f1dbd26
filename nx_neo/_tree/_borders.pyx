"""Measures how blurred the border is between the two children of each merge.

A node on that border has some edges into its own child and some across. Its *crossing share* is
the part of those that lead across. If a cut through a continuum or through noise is as good as
it can be, those shares spread evenly from 0 to 1/2, and their mean over the crossing edges is 1/3.
Between distinct groups, even the nodes on the border plainly belong to one side, so it is less.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.stdlib cimport qsort

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


cdef struct Step:
    # A union–find forest over the tips, by size and without path compression, so that it remembers
    # in which order they were united: at `merge`, this tip's set joined that of the tip `above`.
    int32_t above, merge


cdef int32_t[:, ::1] forest_of(const int32_t[:, ::1] children, int32_t tips):
    cdef int32_t[:, ::1] forest = np.full((tips, 2), INT32_MAX, np.int32)
    cdef int32_t[::1] root = np.arange(tips + children.shape[0], dtype=np.int32)
    cdef int32_t[::1] size = np.ones(tips, np.int32)
    cdef int32_t p, larger, smaller
    for p in range(children.shape[0]):
        larger, smaller = root[children[p, 0]], root[children[p, 1]]
        if size[larger] < size[smaller]:
            larger, smaller = smaller, larger
        forest[smaller, 0], forest[smaller, 1], root[tips + p] = larger, tips + p, larger
        size[larger] += size[smaller]
    return forest


cdef inline int32_t lowest_common(const Step* forest, int32_t a, int32_t b) noexcept nogil:
    """Return the lowest branch that holds two tips of the same tree."""
    cdef int32_t branch = a
    while a != b:
        if forest[a].merge > forest[b].merge:
            a, b = b, a
        branch, a = forest[a].merge, forest[a].above
    return branch


cdef int rising(const void* left, const void* right) noexcept nogil:
    return (<const int32_t*>left)[0] - (<const int32_t*>right)[0]


def count_crossings(graph, const int32_t[::1] tip, const int32_t[:, ::1] children, int32_t tips):
    """Return by merge the edge ends that cross its border, and the sum of their crossing shares.

    `tip` is the tip of each node. Edges count alike, whatever their weight. A neighbour with no
    other edge does not count, since it would follow the node to either side.
    """
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef int32_t[:, ::1] steps = forest_of(children, tips)
    cdef const Step* forest = <const Step*>&steps[0, 0]
    cdef double[:, ::1] sums = np.zeros((2, tips + children.shape[0]))
    memory = []
    cdef SparseAccumulator by_tip = open_accumulator(memory, sums.shape[1])
    cdef SparseAccumulator by_merge = open_accumulator(memory, sums.shape[1])
    cdef double links, inside
    cdef int64_t entry, p
    cdef int32_t node, other, merge
    with nogil:
        for node in range(tip.shape[0]):
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if indptr[other + 1] - indptr[other] > 1:
                    add(&by_tip, tip[other], 1)
            for p in range(by_tip.count):
                if (other := by_tip.listed[p]) != tip[node]:
                    add(&by_merge, lowest_common(forest, tip[node], other), by_tip.sums[other])
            # Parents come after their children, so this goes upwards from the node.
            qsort(by_merge.listed, by_merge.count, sizeof(int32_t), rising)
            inside = by_tip.sums[tip[node]]
            for p in range(by_merge.count):
                merge = by_merge.listed[p]
                links = by_merge.sums[merge]
                inside += links
                sums[0, merge] += links
                sums[1, merge] += links * links / inside
            clear(&by_tip)
            clear(&by_merge)
    return np.asarray(sums)
