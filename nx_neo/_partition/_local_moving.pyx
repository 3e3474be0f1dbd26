"""The passes of local moving: a node chooses the neighbouring group that gains most, and moves."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch, prefetch_row
from nx_neo._partition._score cimport Scoring, score

from nx_neo._partition.gains import Modularity

# A move must gain more than rounding errors can, or two moves could undo each other for ever.
cdef double NOISE = 1e-12
cdef int64_t AHEAD = 4  # nodes between the stages of loading a row


cdef struct Move:
    int32_t node, target  # the target is −1 if the node stays
    double to_home, to_target  # the node's links to the other nodes of each group


@cython.final
cdef class _Links:
    """One thread's scratch memory for the links of a node, by group."""

    cdef SparseAccumulator sums
    cdef list memory

    def __init__(self, groups):
        self.memory = []
        self.sums = open_accumulator(self.memory, groups)


@cython.final
cdef class LocalMoving:
    """A partition that changes in place, and the nodes whose neighbourhood has changed."""

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] weights, degrees, loops, node_sizes, chance
    cdef int32_t[::1] labels
    cdef int64_t[::1] counts
    cdef double[::1] volumes, sizes, inner, scores
    cdef uint8_t[::1] waiting
    cdef Move* batch
    cdef int64_t spare_groups
    cdef int64_t stride  # 0 if all weights are equal, so that only the first is loaded
    cdef bint by_modularity
    cdef Scoring scoring
    cdef list memory, idle_links

    def __init__(self, graph, labels, gain, spare_groups):
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees, self.loops, self.spare_groups = graph.degree, graph.loops, spare_groups
        self.labels, self.volumes = labels, np.bincount(labels, graph.degree)
        self.counts = np.bincount(labels).astype(np.int64, copy=False)
        self.stride = not graph.unweighted
        self.waiting = np.ones(len(labels), np.uint8)
        self.memory, self.idle_links = [], []
        self.batch = <Move*>allocate(self.memory, len(labels) * sizeof(Move))
        self.by_modularity = isinstance(gain, Modularity)
        if self.by_modularity:
            self.chance = gain.chance
        else:
            self.scoring, self.inner = gain
            self.node_sizes, self.sizes = graph.sizes, np.bincount(labels, graph.sizes)
            self.scores = np.empty_like(self.sizes)
            for group in range(len(self.scores)):
                self.rescore(group)

    cdef inline double gain(self, int32_t node, int32_t group, double links) noexcept nogil:
        """What a group is worth with the node, less what it is worth without."""
        cdef bint is_home = group == self.labels[node]
        cdef double degree = self.degrees[node], volume = self.volumes[group]
        if self.by_modularity:
            volume -= is_home * degree
            return links - self.chance[node] * degree * volume + is_home * NOISE * degree
        cdef int sign = -1 if is_home else 1
        cdef double size = self.sizes[group] + sign * self.node_sizes[node]
        cdef double inner = self.inner[group] + sign * (2 * links + self.loops[node])
        if is_home and size < self.node_sizes[node]:
            return INFINITY  # most of a group stays, or only whiskers would be left
        if not is_home and size > self.scoring.giant and links <= self.scoring.majority * degree:
            return -INFINITY
        cdef double changed = score(&self.scoring, inner, volume + sign * degree, size)
        return sign * (changed - self.scores[group]) + is_home * NOISE

    cdef inline void rescore(self, int32_t group) noexcept nogil:
        cdef double inner = self.inner[group]
        self.scores[group] = score(&self.scoring, inner, self.volumes[group], self.sizes[group])

    cdef inline bint must_stay(self, int32_t node) noexcept nogil:
        return self.spare_groups <= 0 and self.counts[self.labels[node]] == 1

    cdef inline Move choose(self, int32_t node, SparseAccumulator links) noexcept nogil:
        """Find the node's best move, and make the neighbours that it would leave behind wait."""
        cdef int32_t home = self.labels[node], group, best = -1
        cdef int64_t entry, p, start = self.indptr[node], stop = self.indptr[node + 1]
        cdef const int32_t* labels = &self.labels[0]
        cdef const int32_t* indices = &self.indices[0]
        cdef const double* weights = &self.weights[0]
        cdef uint8_t* waiting = &self.waiting[0]
        if self.must_stay(node):
            return Move(node, -1, 0, 0)
        for entry in range(start, stop):
            prefetch(&self.volumes[labels[indices[entry]]])
            add(&links, labels[indices[entry]], weights[entry * self.stride])
        cdef double to_home = links.sums[home] - self.loops[node], to_best = 0
        cdef double most = self.gain(node, home, to_home), gain
        for p in range(links.count):
            group = links.listed[p]
            if group != home and (gain := self.gain(node, group, links.sums[group])) > most:
                most, best, to_best = gain, group, links.sums[group]
        clear(&links)
        if best >= 0:
            # Threads only ever set these flags, so their order does not matter.
            for entry in range(start, stop):
                if (waiting[indices[entry]] == 0) & (labels[indices[entry]] != best):
                    waiting[indices[entry]] = True
        return Move(node, best, to_home, to_best)

    cdef inline void make(self, Move move) noexcept nogil:
        """Make a move if it still pays. Otherwise its node waits for another turn."""
        if move.target < 0:
            return
        cdef int32_t node = move.node, home = self.labels[node]
        if (
            self.must_stay(node)
            or self.counts[move.target] == 0
            or self.gain(node, move.target, move.to_target) <= self.gain(node, home, move.to_home)
        ):
            self.waiting[node] = True
            return
        self.labels[node] = move.target
        self.account(node, home, move.to_home, -1)
        self.account(node, move.target, move.to_target, 1)
        self.spare_groups -= self.counts[home] == 0

    cdef inline void account(
        self, int32_t node, int32_t group, double links, int sign
    ) noexcept nogil:
        """Add the node to the sums of a group, or take it out of them."""
        self.counts[group] += sign
        self.volumes[group] += sign * self.degrees[node]
        if not self.by_modularity:
            self.sizes[group] += sign * self.node_sizes[node]
            self.inner[group] += sign * (2 * links + self.loops[node])
            self.rescore(group)

    cdef _Links borrow_links(self):
        try:
            return self.idle_links.pop()
        except IndexError:
            return _Links(self.counts.shape[0])

    def sweep(self, const int32_t[::1] nodes):
        """Move each waiting node before the next chooses, and return how many were waiting."""
        cdef _Links links = self.borrow_links()
        cdef Py_ssize_t p, count = 0
        with nogil:
            for p in range(nodes.shape[0]):
                if self.waiting[nodes[p]]:
                    self.waiting[nodes[p]], count = False, count + 1
                    self.make(self.choose(nodes[p], links.sums))
        self.idle_links.append(links)
        return count

    def take(self, const int32_t[::1] nodes):
        """Make a batch of those `nodes` that are waiting, and return its length."""
        cdef Py_ssize_t p, count = 0
        for p in range(nodes.shape[0]):
            self.batch[count].node = nodes[p]
            count += self.waiting[nodes[p]]
            self.waiting[nodes[p]] = False
        return count

    def propose(self, Py_ssize_t start, Py_ssize_t stop):
        """Choose a move for each node in a block of the batch, and change no label."""
        cdef _Links links = self.borrow_links()
        cdef Py_ssize_t p
        with nogil:
            for p in range(start, stop):
                if p + 2 * AHEAD < stop:
                    self.prefetch_edges(self.batch[p + 2 * AHEAD].node)
                    self.prefetch_labels(self.batch[p + AHEAD].node)
                self.batch[p] = self.choose(self.batch[p].node, links.sums)
        self.idle_links.append(links)

    def apply(self, Py_ssize_t count):
        """Make the proposed moves, in order."""
        cdef Py_ssize_t p
        with nogil:
            for p in range(count):
                self.make(self.batch[p])

    cdef inline void prefetch_edges(self, int32_t node) noexcept nogil:
        cdef int64_t entry
        prefetch(&self.degrees[node])
        prefetch(&self.loops[node])
        if self.by_modularity:
            prefetch(&self.chance[node])
        for entry in range(self.indptr[node], self.indptr[node + 1], 8):
            prefetch(&self.indices[entry])
            prefetch(&self.weights[entry * self.stride])

    cdef inline void prefetch_labels(self, int32_t node) noexcept nogil:
        prefetch_row(&self.labels[0], 4, &self.indices[0], self.indptr[node], self.indptr[node + 1])
