"""Grows each community on its own, always by the neighbour that lowers its cut most."""

cimport cython
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch_row

cdef int32_t UNSEEN = 0, MEMBER = -1, BARRED = -2


cdef struct Entry:
    double key
    int32_t node


@cython.final
cdef class _Frontier:
    """The neighbours of a community, in a heap by 2·links(i, C) − association·degree."""

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] weights, degrees
    cdef Entry* heap  # from position 1
    cdef int32_t[::1] positions  # in the heap, or UNSEEN, or a sum of MEMBER and BARRED
    cdef int32_t count
    cdef double association
    cdef list memory

    def __init__(self, graph, barred):
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees, self.memory = graph.degree, []
        self.heap = <Entry*>allocate(self.memory, (graph.n + 1) * sizeof(Entry))
        self.positions = np.where(barred, BARRED, UNSEEN).astype(np.int32)

    cdef inline void place(self, Entry entry, int64_t position) noexcept nogil:
        self.heap[position], self.positions[entry.node] = entry, <int32_t>position

    cdef inline void link(self, int32_t member) noexcept nogil:
        """Credit the neighbours of a member with their edges to it."""
        cdef int64_t p, position, start = self.indptr[member], stop = self.indptr[member + 1]
        cdef int32_t node
        cdef Entry entry
        prefetch_row(&self.positions[0], 4, &self.indices[0], start, stop)
        prefetch_row(&self.degrees[0], 8, &self.indices[0], start, stop)
        for p in range(start, stop):
            node = self.indices[p]
            position = self.positions[node]
            if position < UNSEEN:
                continue
            if position == UNSEEN:
                position = self.count = self.count + 1
                self.heap[position] = Entry(-self.association * self.degrees[node], node)
            entry = Entry(self.heap[position].key + 2 * self.weights[p], node)
            while position > 1 and self.heap[position // 2].key < entry.key:
                self.place(self.heap[position // 2], position)
                position //= 2
            self.place(entry, position)

    cdef inline Entry pop(self) noexcept nogil:
        cdef Entry best = self.heap[1], last = self.heap[self.count]
        cdef int64_t position = 1, child
        self.count -= 1
        while (child := 2 * position) <= self.count:
            child += child < self.count and self.heap[child + 1].key > self.heap[child].key
            if self.heap[child].key <= last.key:
                break
            self.place(self.heap[child], position)
            position = child
        self.place(last, position)
        self.positions[best.node] = MEMBER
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
    cdef Entry best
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
                best, before = frontier.pop(), inner / volume
                node = best.node
                inner += best.key + frontier.association * frontier.degrees[node] + loops[node]
                volume += frontier.degrees[node]
                joiners[slot], gains[slot] = node, inner / volume - before
                slot += 1
                frontier.link(node)

            for p in range(offsets[cluster], offsets[cluster + 1]):
                frontier.positions[members[p]] -= MEMBER
            for p in range(slots[cluster], slot):
                frontier.positions[joiners[p]] = UNSEEN
            for p in range(1, frontier.count + 1):
                frontier.positions[frontier.heap[p].node] = UNSEEN
            frontier.count = 0
