"""The passes of local moving over one batch of nodes: propose in parallel, then apply in order."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch, prefetch_row

# A move must gain more than rounding errors can, or two moves could undo each other for ever.
cdef double NOISE = 1e-12
cdef int64_t AHEAD = 4  # nodes between the stages of loading a row


cdef struct Slot:
    double links
    int32_t group  # plus 1, so that a slot of zeros is free


cdef struct Table:
    # One node's links by group. It is hashed, since a slot for every group would not fit in cache.
    Slot* slots
    uint32_t* listed
    uint32_t mask
    Py_ssize_t count


cdef inline uint32_t mask_for(int64_t degree) noexcept nogil:
    """Leave most slots free, so that the processor can count on the first probe."""
    cdef uint32_t mask = 1023
    while mask < 4 * degree and mask < 0x7FFFFFFF:
        mask = 2 * mask + 1
    return mask


cdef Table open_table(list memory, int64_t degree):
    """Make room for a node of up to this degree."""
    cdef Slot* slots = <Slot*>allocate(memory, (<size_t>mask_for(degree) + 1) * sizeof(Slot))
    return Table(slots, <uint32_t*>allocate(memory, (degree + 1) * sizeof(uint32_t)), 0, 0)


cdef inline uint32_t find(const Table* table, int32_t group) noexcept nogil:
    cdef uint32_t place = (<uint32_t>group * <uint32_t>2654435761U >> 7) & table.mask
    while <int64_t>table.slots[place].group * (table.slots[place].group - group - 1):
        place = (place + 1) & table.mask
    return place


cdef inline void add(Table* table, int32_t group, double weight) noexcept nogil:
    cdef uint32_t place = find(table, group)
    table.listed[table.count] = place
    table.count += table.slots[place].group == 0
    table.slots[place].group = group + 1
    table.slots[place].links += weight


@cython.final
cdef class LocalMoving:
    """A partition that changes in place, and the nodes whose neighbourhood has changed."""

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] weights, degrees, loops, chance
    cdef int32_t[::1] labels, sizes, batch, targets
    cdef double[::1] volumes, advantages
    cdef uint8_t[::1] waiting
    cdef int64_t spare_groups

    def __init__(self, graph, labels, chance, fewest):
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees, self.loops = graph.degree, graph.loops
        self.labels, self.volumes = labels, np.bincount(labels, graph.degree, graph.n)
        self.sizes = np.bincount(labels, minlength=graph.n).astype(np.int32)
        self.waiting = np.ones(graph.n, np.uint8)
        self.batch, self.targets = np.empty((2, graph.n), np.int32)
        self.advantages = np.empty(graph.n)
        self.spare_groups, self.chance = graph.n - fewest, chance

    def take(self, const int32_t[::1] nodes):
        """Make a batch of those `nodes` that are waiting, and return its length."""
        cdef Py_ssize_t p, count = 0
        for p in range(nodes.shape[0]):
            self.batch[count] = nodes[p]
            count += self.waiting[nodes[p]]
            self.waiting[nodes[p]] = False
        return count

    def propose(self, Py_ssize_t start, Py_ssize_t stop):
        """Find the best group for each node in a block of the batch, and change no label."""
        cdef int64_t p, longest = 0
        with nogil:
            for p in range(start, stop):
                longest = max(longest, self.indptr[self.batch[p] + 1] - self.indptr[self.batch[p]])
        memory = []
        cdef Table table = open_table(memory, longest)
        with nogil:
            for p in range(start, stop):
                if p + 2 * AHEAD < stop:
                    self.prefetch_edges(self.batch[p + 2 * AHEAD])
                    self.prefetch_labels(self.batch[p + AHEAD])
                self.choose(p, &table)

    def apply(self, Py_ssize_t count):
        """Make the proposed moves that still pay. The other nodes wait for another turn."""
        cdef Py_ssize_t p
        with nogil:
            for p in range(count):
                self.move(p)

    def sweep(self, const int32_t[::1] nodes):
        """Move each waiting node before the next chooses, and return how many were waiting.

        `nodes` orders all nodes, so no degree exceeds its length.
        """
        memory = []
        cdef Table table = open_table(memory, nodes.shape[0])
        cdef Py_ssize_t p, count = 0
        with nogil:
            for p in range(nodes.shape[0]):
                if self.waiting[nodes[p]]:
                    self.batch[0], self.waiting[nodes[p]], count = nodes[p], False, count + 1
                    self.choose(0, &table)
                    self.move(0)
        return count

    cdef inline void move(self, Py_ssize_t position) noexcept nogil:
        cdef int32_t node = self.batch[position], target = self.targets[position]
        if target < 0:
            return
        cdef int32_t home = self.labels[node]
        cdef double degree = self.degrees[node]
        cdef double crowding = self.volumes[target] - self.volumes[home] + degree
        if (
            self.advantages[position] <= self.chance[node] * degree * crowding
            or self.sizes[target] == 0
            or (self.sizes[home] == 1 and self.spare_groups <= 0)
        ):
            self.waiting[node] = True
            return
        self.labels[node] = target
        self.volumes[home] -= degree
        self.volumes[target] += degree
        self.sizes[home] -= 1
        self.sizes[target] += 1
        self.spare_groups -= self.sizes[home] == 0

    cdef inline void prefetch_edges(self, int32_t node) noexcept nogil:
        cdef int64_t entry = self.indptr[node]
        while entry < self.indptr[node + 1]:
            prefetch(&self.indices[entry])
            prefetch(&self.weights[entry])
            entry += 8

    cdef inline void prefetch_labels(self, int32_t node) noexcept nogil:
        prefetch_row(&self.labels[0], 4, &self.indices[0], self.indptr[node], self.indptr[node + 1])

    cdef inline void choose(self, Py_ssize_t position, Table* shared) noexcept nogil:
        cdef int32_t node = self.batch[position], home = self.labels[node], best = -1, group
        cdef int64_t entry, p, start = self.indptr[node], stop = self.indptr[node + 1]
        cdef Table table = Table(shared.slots, shared.listed, mask_for(stop - start), 0)
        cdef double degree = self.degrees[node], chance = self.chance[node] * degree
        cdef Slot* slot
        cdef double at_home, links, gain, most, best_links = 0
        cdef const int32_t* labels = &self.labels[0]
        cdef const int32_t* indices = &self.indices[0]
        cdef const double* weights = &self.weights[0]
        cdef const double* volumes = &self.volumes[0]
        self.targets[position] = -1
        if self.spare_groups <= 0 and self.sizes[home] == 1:
            return
        for entry in range(start, stop):
            group = labels[indices[entry]]
            prefetch(&volumes[group])
            add(&table, group, weights[entry])
        at_home = table.slots[find(&table, home)].links - self.loops[node]
        most = at_home - chance * (self.volumes[home] - degree) + NOISE * degree
        for p in range(table.count):
            slot = &table.slots[table.listed[p]]
            links, group = slot.links, slot.group - 1
            slot[0] = Slot(0, 0)
            gain = links - chance * volumes[group]
            if gain > most and group != home:
                most, best, best_links = gain, group, links
        if best >= 0:
            self.targets[position] = best
            self.advantages[position] = best_links - at_home - NOISE * degree
            self.wake_neighbours(node, best)

    cdef inline void wake_neighbours(self, int32_t node, int32_t target) noexcept nogil:
        # Threads only ever set these flags, so their order does not matter.
        cdef uint8_t* waiting = &self.waiting[0]
        cdef const int32_t* labels = &self.labels[0]
        cdef const int32_t* indices = &self.indices[0]
        cdef int64_t entry
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            if (waiting[indices[entry]] == 0) & (labels[indices[entry]] != target):
                waiting[indices[entry]] = True
