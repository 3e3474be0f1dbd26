"""Chooses the communities that each one might merge with, and the changes that can go together."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._model._state cimport Community, Rows, State, communities_of, degree_of

# A merge is weighed only if the tie between the two has this share of the geometric mean of their
# masses. That only saves time, since merges along weaker ties have not been seen to gain.
cdef double LEAST_TIE = 0.03


cdef inline void spread(
    SparseAccumulator* ties, const Rows* rows, int32_t node, double amount
) noexcept nogil:
    """Divide an amount evenly among the communities of a node."""
    cdef const int32_t* row = communities_of(rows, node)
    cdef int32_t p, count = rows.nodes[node].count
    amount /= max(count, 1)
    for p in range(count):
        add(ties, row[p], amount)


cdef inline int32_t closest(
    SparseAccumulator* ties, int32_t own, const Community* table
) noexcept nogil:
    """Return the other community with the greatest tie over √mass, or −1. Clear the ties."""
    cdef int32_t best = -1, other
    cdef double most = LEAST_TIE * LEAST_TIE * table[own].mass
    cdef Py_ssize_t p
    for p in range(ties.count):
        other = ties.listed[p]
        if other != own and ties.sums[other] ** 2 > most * table[other].mass:
            best, most = other, ties.sums[other] ** 2 / table[other].mass
    clear(ties)
    return best


def find_partners(State state, const int32_t[::1] wanted, int64_t start, int64_t stop):
    """Return two partners, or −1, for each of a block of the `wanted` communities.

    The first is tied to it by shared members, and the second by edges of the background.
    """
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] members
    offsets, members = state.cover.by_cluster
    cdef int32_t[:, ::1] partners = np.empty((stop - start, 2), np.int32)
    memory = []
    cdef SparseAccumulator ties = open_accumulator(memory, offsets.shape[0] - 1)
    cdef Rows rows = state.rows
    cdef int64_t place, p, entry
    cdef int32_t community, i
    with nogil:
        for place in range(stop - start):
            community = wanted[start + place]
            for p in range(offsets[community], offsets[community + 1]):
                spread(&ties, &rows, members[p], degree_of(state, members[p]))
            partners[place, 0] = closest(&ties, community, state.table)
            for p in range(offsets[community], offsets[community + 1]):
                i = members[p]
                # Each of a node's m communities reads only every mth edge.
                entry = state.indptr[i] + community % rows.nodes[i].count
                while entry < state.indptr[i + 1]:
                    if state.odds[entry] < 1:
                        spread(&ties, &rows, state.indices[entry], 1)
                    entry += rows.nodes[i].count
            partners[place, 1] = closest(&ties, community, state.table)
    return np.asarray(partners)


def compatible(const int32_t[:, ::1] changes, const int32_t[::1] most_alike):
    """Mark the changes that no earlier one rules out. A pair that ends in −1 is a deletion.

    No community changes twice. Of two near copies either may be needless, but not both, so a
    deletion protects the community that is `most_alike`.
    """
    cdef uint8_t[::1] gone, needed, made = np.zeros(changes.shape[0], np.uint8)
    gone, needed = np.zeros((2, most_alike.shape[0]), np.uint8)
    cdef Py_ssize_t p
    cdef int32_t first, second
    for p in range(changes.shape[0]):
        first, second = changes[p, 0], changes[p, 1]
        if gone[first] or (gone[second] if second >= 0 else needed[first]):
            continue
        made[p] = gone[first] = True
        if second >= 0:
            gone[second] = True
        elif most_alike[first] >= 0:
            needed[most_alike[first]] = True
    return np.asarray(made).view(bool)
