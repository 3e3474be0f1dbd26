"""Average linkage on a graph, by a chain of nearest neighbours (Bonald et al. 2018)."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator

cdef double TIE = 0.999999  # numbers in this ratio are equal up to rounding


cdef inline int32_t top_of(int32_t* top, int32_t group) noexcept nogil:
    while top[group] != group:
        top[group] = top[top[group]]
        group = top[group]
    return group


def link_groups(graph, const int32_t[:, ::1] levels):
    """Merge the two groups with most links for the product of their volumes, while any are linked.

    Each row of `levels` is a partition of the nodes, coarser than the row before. All merges within
    its sets come before any between them. The groups are the graph's nodes and then the merges.
    Return each merge's two groups, the links between those and its level, and each group's volume.
    """
    cdef int32_t n = graph.n, count = n, depth = 0, first, group, other, best, best_before
    cdef int32_t[:, ::1] children = np.empty((n, 2), np.int32)
    cdef double[::1] links = np.empty(n), volume = np.resize(graph.degree, 2 * n)
    cdef int32_t[::1] top = np.arange(2 * n, dtype=np.int32), chain = np.empty(2 * n, np.int32)
    cdef int32_t[::1] level_of = np.empty(n, np.int32)
    # A group's row is a list of the graph's rows, which are rewritten in place as they shrink.
    cdef const int64_t[::1] indptr = graph.indptr
    cdef int64_t[::1] ends = graph.indptr[1:].copy()
    cdef int32_t[::1] indices = graph.indices.copy()
    cdef double[::1] weights = graph.edge_weight.copy()
    cdef int32_t[::1] head = np.array(top), tail = np.array(top), after = np.full(n, -1, np.int32)
    memory = []
    cdef SparseAccumulator sums = open_accumulator(memory, 2 * n)
    cdef int64_t entry, p
    cdef int32_t row
    cdef double most, density
    cdef int32_t level
    cdef const int32_t* home
    cdef bint pendant
    cdef double[::1] outer = np.zeros(2 * n)  # the weight of each group's links to other groups
    for row in range(n):
        for entry in range(indptr[row], indptr[row + 1]):
            outer[row] += weights[entry]
    for level in range(levels.shape[0]):
        home = &levels[level, 0]
        first = 0
        while depth or first < count:
            if not depth:
                chain[0], depth, first = first, top[first] == first, first + 1
                continue
            group, row = chain[depth - 1], head[chain[depth - 1]]
            while row >= 0:
                for entry in range(indptr[row], ends[row]):
                    if (other := top_of(&top[0], indices[entry])) != group:
                        add(&sums, other, weights[entry])
                row = after[row]
            row, best, most = head[group], -1, 0
            entry = indptr[row]
            for p in range(sums.count):
                while entry == indptr[row + 1]:
                    ends[row], row = entry, after[row]
                    entry = indptr[row]
                other = indices[entry] = sums.listed[p]
                weights[entry] = sums.sums[other]
                entry += 1
                density = sums.sums[other] / volume[other]
                if density > most and home[head[other]] == home[head[group]]:
                    best, most = other, density
            ends[row], after[row], tail[group] = entry, -1, row
            # A tie goes back along the chain, or the chain could be a circle.
            best_before = chain[max(depth - 2, 0)]
            if depth > 1 and sums.sums[best_before] / volume[best_before] >= most * TIE:
                best, depth = best_before, depth - 2
                # A pendant group has no other neighbour. Those that tie with a pendant `best`
                # follow it at once, or a hub's row would be read again for each of them.
                pendant = sums.sums[best] >= outer[best] * TIE
                for p in range(sums.count):
                    other = sums.listed[p]
                    if other != best and not (
                        pendant
                        and sums.sums[other] >= max(outer[other], most * volume[other]) * TIE
                        and home[head[other]] == home[head[group]]
                    ):
                        continue
                    children[count - n, 0], children[count - n, 1] = other, group
                    links[count - n], level_of[count - n] = sums.sums[other], level
                    volume[count] = volume[other] + volume[group]
                    outer[count] = outer[other] + outer[group] - 2 * sums.sums[other]
                    head[count], tail[count] = head[other], tail[group]
                    after[tail[other]] = head[group]
                    top[other] = top[group] = count
                    group, count = count, count + 1
                PyErr_CheckSignals()
            elif best >= 0:
                chain[depth] = best
                depth += 1
            else:
                depth -= 1
            clear(&sums)
    merges = np.asarray(children), np.asarray(links), np.asarray(level_of)
    return *(array[: count - n] for array in merges), np.asarray(volume[:count])


def add_upwards(const int32_t[:, ::1] children, double[::1] values):
    """Add to each merge's value those of its children."""
    cdef Py_ssize_t p, tips = values.shape[0] - children.shape[0]
    for p in range(children.shape[0]):
        values[tips + p] += values[children[p, 0]] + values[children[p, 1]]


def highest_marked(const int32_t[:, ::1] children, const uint8_t[::1] marked):
    """Return for each branch the highest marked branch above it, or else the branch itself."""
    cdef int32_t[::1] top = np.arange(marked.shape[0], dtype=np.int32)
    cdef Py_ssize_t p, tips = marked.shape[0] - children.shape[0]
    for p in range(children.shape[0] - 1, -1, -1):  # parents come after their children
        if marked[top[tips + p]]:
            top[children[p, 0]] = top[children[p, 1]] = top[tips + p]
    return np.asarray(top)
