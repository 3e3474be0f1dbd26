"""Finds small dense groups among the edges that no community explains."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

cdef int32_t LARGEST_SEED = 24  # sweeps grow a community from there
# The next three only save time.
cdef int64_t MOST_VOTES = 512  # a node with more edges casts no votes, or it would cost its square
cdef int32_t PARTNERS_TRIED = 8
cdef int32_t NODES_BETWEEN_SIGNALS = 4096

cdef int32_t MEMBER = -(1 << 30)  # added to a member's votes, which keeps it from being chosen


@cython.final
cdef class _Group:
    """A growing set of nodes. Each member votes for its neighbours."""

    cdef const int64_t[::1] indptr
    cdef int64_t[::1] ends  # of the rows, which shrink as their edges are used up
    cdef int32_t[::1] indices, votes, voted, members
    cdef int32_t size, candidates

    def __init__(self, indptr, indices):
        self.indptr, self.ends, self.indices = indptr, indptr[1:].copy(), indices
        self.votes, self.voted = np.zeros((2, len(indptr)), np.int32)
        self.members = np.empty(LARGEST_SEED, np.int32)

    cdef inline bint casts_votes(self, int32_t node) noexcept nogil:
        return self.ends[node] - self.indptr[node] <= MOST_VOTES

    cdef void add(self, int32_t node) noexcept nogil:
        cdef int64_t entry
        cdef int32_t other, candidates = self.candidates
        self.members[self.size] = node
        self.size += 1
        self.votes[node] += MEMBER
        if self.size == 1 or self.casts_votes(node):
            for entry in range(self.indptr[node], self.ends[node]):
                other = self.indices[entry]
                self.voted[candidates] = other
                candidates += self.votes[other] == 0
                self.votes[other] += 1
        self.candidates = candidates

    cdef int32_t partner(self) noexcept nogil:
        """Return the first member's neighbour that closes most triangles with it, or −1."""
        cdef int32_t p, other, best = -1, most = 0, triangles
        cdef int64_t entry
        for p in range(self.candidates - 1, max(self.candidates - PARTNERS_TRIED, 0) - 1, -1):
            other, triangles = self.voted[p], 0
            if self.casts_votes(other):
                for entry in range(self.indptr[other], self.ends[other]):
                    triangles += self.votes[self.indices[entry]] > 0
            if triangles > most:
                best, most = other, triangles
        return best

    cdef void grow(self, double tie) noexcept nogil:
        """Add the best-linked node while it has `tie` times the links of an average member."""
        cdef int32_t p, best = 0, most, inner = 1
        while self.size < self.members.shape[0]:
            most = 0
            for p in range(self.candidates):
                if self.votes[self.voted[p]] > most:
                    best = self.voted[p]
                    most = self.votes[best]
            if most < max(2, tie * 2 * inner / self.size):
                return
            inner += most
            self.add(best)

    cdef void use_up_edges(self) noexcept nogil:
        """Remove the edges among the members, so that later groups explain others."""
        cdef int32_t p, node
        cdef int64_t entry, end
        for p in range(self.size):
            node = self.members[p]
            if self.casts_votes(node):
                end = self.indptr[node]
                for entry in range(self.indptr[node], self.ends[node]):
                    self.indices[end] = self.indices[entry]
                    end += self.votes[self.indices[entry]] >= 0
                self.ends[node] = end

    cdef void clear(self) noexcept nogil:
        cdef int32_t p
        for p in range(self.candidates):
            self.votes[self.voted[p]] = 0
        self.votes[self.members[0]] = 0
        self.size = self.candidates = 0


def grow_seeds(indptr, indices, const int64_t[::1] order, double tie):
    """Grow a group from each node in `order` that is in a triangle and in no group yet.

    Return the groups as offsets and members. The rows of `indices` are overwritten.
    """
    cdef _Group group = _Group(indptr, indices)
    cdef uint8_t[::1] seeded = np.zeros(len(indptr), np.uint8)
    cdef int64_t[::1] offsets = np.zeros(order.shape[0] + 1, np.int64)
    cdef int32_t[::1] members = np.empty(order.shape[0] * LARGEST_SEED, np.int32)
    cdef int64_t turn, count = 0
    cdef int32_t partner, p
    with nogil:
        for turn in range(order.shape[0]):
            if turn % NODES_BETWEEN_SIGNALS == 0:
                with gil:
                    PyErr_CheckSignals()
            if seeded[order[turn]]:
                continue
            group.add(<int32_t>order[turn])
            if (partner := group.partner()) >= 0:
                group.add(partner)
                group.grow(tie)
                for p in range(group.size):
                    members[offsets[count] + p] = group.members[p]
                    seeded[group.members[p]] = True
                offsets[count + 1] = offsets[count] + group.size
                count += 1
                group.use_up_edges()
            group.clear()
    return np.array(offsets[: count + 1]), np.array(members[: offsets[count]])
