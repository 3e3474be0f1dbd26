"""Moves the nodes of a level between groups, one at a time, while that pays."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch, prefetch_row
from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._cut._score cimport Scoring, score

# A move must gain more than rounding errors can, or two moves could undo each other for ever.
cdef double NOISE = 1e-12
cdef int64_t WORK_BETWEEN_SIGNALS = 1 << 22
# Later visits move few nodes: ten a node instead of four changed no cut by 1%.
cdef int64_t VISITS_PER_NODE = 4


@cython.final
cdef class _Walk:
    """A queue of nodes to visit. A node that moves brings its neighbours back into it."""

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] weights
    cdef int32_t[::1] labels, queue
    cdef uint8_t[::1] queued
    cdef int64_t n, head, waiting, visits_left, work
    cdef SparseAccumulator accumulator
    cdef list memory

    def __init__(self, level, labels, order, groups):
        self.indptr, self.indices, self.weights = level.indptr, level.indices, level.edge_weight
        self.labels, self.queue = labels, order.astype(np.int32)
        self.n = self.waiting = len(labels)
        self.queued = np.ones(self.n, np.uint8)
        self.visits_left = VISITS_PER_NODE * self.n
        self.memory = []
        self.accumulator = open_accumulator(self.memory, groups)

    cdef inline int32_t next_node(self) except -2 nogil:
        """Return the next node, or -1 at the end."""
        if self.waiting == 0 or self.visits_left == 0:
            return -1
        cdef int32_t node = self.queue[self.head]
        self.head = self.head + 1 if self.head + 1 < self.n else 0
        self.waiting -= 1
        self.visits_left -= 1
        self.queued[node] = False
        if self.waiting and self.indices.shape[0]:
            prefetch(&self.indices[0] + self.indptr[self.queue[self.head]])
            prefetch(&self.weights[0] + self.indptr[self.queue[self.head]])
        self.work += 1 + self.indptr[node + 1] - self.indptr[node]
        if self.work > WORK_BETWEEN_SIGNALS:
            self.work = 0
            with gil:
                PyErr_CheckSignals()
        return node

    cdef inline SparseAccumulator links_of(self, int32_t node) noexcept nogil:
        cdef SparseAccumulator accumulator = self.accumulator
        cdef int64_t entry, start = self.indptr[node], stop = self.indptr[node + 1]
        if start < stop:
            prefetch_row(&self.labels[0], 4, &self.indices[0], start, stop)
        for entry in range(start, stop):
            add(&accumulator, self.labels[self.indices[entry]], self.weights[entry])
        return accumulator

    cdef inline void move(self, int32_t node, int32_t group) noexcept nogil:
        cdef int64_t entry, tail
        cdef int32_t neighbour
        self.labels[node] = group
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            neighbour = self.indices[entry]
            if not self.queued[neighbour] and self.labels[neighbour] != group:
                self.queued[neighbour] = True
                tail = self.head + self.waiting
                self.queue[tail if tail < self.n else tail - self.n] = neighbour
                self.waiting += 1


def raise_score(level, int32_t[::1] labels, order, double[::1] inner, Scoring scoring):
    """Change `labels` to raise the sum of the groups' scores, emptying none.

    `inner` holds links(C, C) of each group and is kept up to date. Return the groups' scores.
    """
    cdef Py_ssize_t k = inner.shape[0], p
    cdef _Walk walk = _Walk(level, labels, order, k)
    cdef const double[::1] degrees = level.degree, loops = level.loops, counts = level.sizes
    cdef double[::1] volumes = np.bincount(labels, level.degree, k)
    cdef double[::1] sizes = np.bincount(labels, level.sizes, k)
    cdef double[::1] scores = np.empty(k)
    cdef double degree, count, loop, left, joined, best_joined = 0, most
    cdef int32_t node, home, best, group
    cdef SparseAccumulator links
    with nogil:
        for p in range(k):
            scores[p] = score(&scoring, inner[p], volumes[p], sizes[p])
        while (node := walk.next_node()) >= 0:
            best = home = labels[node]
            degree, count, loop = degrees[node], counts[node], loops[node]
            if 2 * count > sizes[home]:  # most of a group stays, or only whiskers would be left
                continue
            links = walk.links_of(node)
            left = score(
                &scoring,
                inner[home] - 2 * links.sums[home] + loop,
                volumes[home] - degree,
                sizes[home] - count,
            )
            most = scores[home] - left + NOISE
            for p in range(links.count):
                group = links.listed[p]
                if group == home or (
                    sizes[group] + count > scoring.cap
                    and links.sums[group] <= scoring.majority * degree
                ):
                    continue
                joined = score(
                    &scoring,
                    inner[group] + 2 * links.sums[group] + loop,
                    volumes[group] + degree,
                    sizes[group] + count,
                )
                if joined - scores[group] > most:
                    most, best, best_joined = joined - scores[group], group, joined
            if best != home:
                inner[home] -= 2 * links.sums[home] - loop
                inner[best] += 2 * links.sums[best] + loop
                volumes[home] -= degree
                volumes[best] += degree
                sizes[home] -= count
                sizes[best] += count
                scores[home], scores[best] = left, best_joined
                walk.move(node, best)
            clear(&links)
    return np.asarray(scores)
