"""Grows each community on its own, always by the neighbour that lowers its cut most."""

cimport cython
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row

cdef int32_t UNSEEN = 0, MEMBER = -1, BARRED = -2


@cython.final
cdef class _Frontier:
    """The neighbours of a community, in a heap by 2·links(i, C) − association·degree."""

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] weights, degrees
    cdef double[::1] keys
    cdef int32_t[::1] heap  # from position 1
    cdef int32_t[::1] positions  # in the heap, or UNSEEN, or a sum of MEMBER and BARRED
    cdef int32_t count
    cdef double association

    def __init__(self, graph, barred):
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees = graph.degree
        self.keys = np.empty(graph.n)
        self.heap = np.empty(graph.n + 1, np.int32)
        self.positions = np.where(barred, BARRED, UNSEEN).astype(np.int32)

    cdef inline void place(self, int32_t node, int64_t position) noexcept nogil:
        self.heap[position], self.positions[node] = node, <int32_t>position

    cdef inline void link(self, int32_t member) noexcept nogil:
        """Credit the neighbours of a member with their edges to it."""
        cdef int64_t entry, position, start = self.indptr[member], stop = self.indptr[member + 1]
        cdef int32_t node
        prefetch_row(&self.positions[0], 4, &self.indices[0], start, stop)
        for entry in range(start, stop):
            node = self.indices[entry]
            position = self.positions[node]
            if position < UNSEEN:
                continue
            if position == UNSEEN:
                self.count += 1
                position = self.count
                self.keys[node] = -self.association * self.degrees[node]
            self.keys[node] += 2 * self.weights[entry]
            while position > 1 and self.keys[self.heap[position // 2]] < self.keys[node]:
                self.place(self.heap[position // 2], position)
                position //= 2
            self.place(node, position)

    cdef inline int32_t pop(self) noexcept nogil:
        cdef int32_t best = self.heap[1], last = self.heap[self.count]
        cdef int64_t position = 1, child
        self.count -= 1
        while (child := 2 * position) <= self.count:
            if child < self.count and self.keys[self.heap[child + 1]] > self.keys[self.heap[child]]:
                child += 1
            if self.keys[self.heap[child]] <= self.keys[last]:
                break
            self.place(self.heap[child], position)
            position = child
        self.place(last, position)
        self.positions[best] = MEMBER
        return best


def grow_communities(
    graph,
    state,
    barred,
    const int64_t[::1] slots,
    int32_t[::1] joiners,
    double[::1] gains,
    int32_t start,
    int32_t stop,
):
    """Fill each community's `slots` with the nodes it would take, in order, and their gains.

    No community takes a `barred` node. Slots stay as they are once a community has run out of
    neighbours.
    """
    cdef _Frontier frontier = _Frontier(graph, barred)
    cdef const int64_t[::1] offsets = state.memberships.by_cluster[0]
    cdef const int32_t[::1] members = state.memberships.by_cluster[1]
    cdef const double[::1] inners = state.inner, volumes = state.volumes, loops = graph.loops
    cdef int32_t cluster, node
    cdef int64_t p, slot
    cdef double inner, volume, before
    with nogil:
        for cluster in range(start, stop):
            inner, volume, slot = inners[cluster], volumes[cluster], slots[cluster]
            if slot == slots[cluster + 1]:
                continue
            frontier.association = inner / volume
            for p in range(offsets[cluster], offsets[cluster + 1]):
                frontier.positions[members[p]] += MEMBER
            for p in range(offsets[cluster], offsets[cluster + 1]):
                frontier.link(members[p])

            while frontier.count and slot < slots[cluster + 1]:
                node, before = frontier.pop(), inner / volume
                inner += frontier.keys[node] + frontier.association * frontier.degrees[node]
                inner += loops[node]
                volume += frontier.degrees[node]
                joiners[slot], gains[slot] = node, inner / volume - before
                slot += 1
                frontier.link(node)

            for p in range(offsets[cluster], offsets[cluster + 1]):
                frontier.positions[members[p]] -= MEMBER
            for p in range(slots[cluster], slot):
                frontier.positions[joiners[p]] = UNSEEN
            for p in range(1, frontier.count + 1):
                frontier.positions[frontier.heap[p]] = UNSEEN
            frontier.count = 0
