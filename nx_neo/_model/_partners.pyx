"""Chooses the communities that each might merge with, and the changes that can go together."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._model._terms cimport Node, communities_of


cdef inline void spread(
    SparseAccumulator* sums, const Node* node, const int32_t* pool, double amount
) noexcept nogil:
    cdef const int32_t* row = communities_of(node, pool)
    cdef int32_t p
    amount /= max(node.count, 1)
    for p in range(node.count):
        add(sums, row[p], amount)


cdef inline int32_t closest(
    SparseAccumulator* sums, int32_t own, const double* mass, double least
) noexcept nogil:
    """Return the other community with the greatest sum for its size, or −1; clear the sums."""
    cdef int32_t best = -1, other
    cdef double most = least * least * mass[own]
    cdef Py_ssize_t p
    for p in range(sums.count):
        other = sums.listed[p]
        if other != own and sums.sums[other] ** 2 > most * mass[other]:
            best, most = other, sums.sums[other] ** 2 / mass[other]
    clear(sums)
    return best


def find_partners(
    model, expectation, const int32_t[::1] wanted, double least, int64_t start, int64_t stop
):
    """Return two partners for each of a block of the `wanted` communities, or −1.

    The first shares most members with it, and the second most background edges. A tie must hold
    the share `least` of the geometric mean of both masses.
    """
    cdef const int64_t[::1] indptr = model.network.graph.indptr, offsets
    cdef const int32_t[::1] indices = model.network.graph.indices, members
    cdef const int32_t[::1] held = model.memberships.clusters
    offsets, members = model.memberships.by_cluster
    cdef const double[::1] mass = model.mass
    cdef const float[::1] odds = expectation.odds
    cdef const uint8_t[::1] table = model.table
    cdef const Node* nodes = <const Node*>&table[0]
    cdef int32_t[:, ::1] partners = np.empty((stop - start, 2), np.int32)
    memory = np.zeros(2 * offsets.shape[0])
    cdef SparseAccumulator sums = open_accumulator(memory)
    cdef int64_t w, p, entry
    cdef int32_t community, i
    with nogil:
        for w in range(start, stop):
            community = wanted[w]
            for p in range(offsets[community], offsets[community + 1]):
                i = members[p]
                spread(&sums, &nodes[i], &held[0], indptr[i + 1] - indptr[i])
            partners[w - start, 0] = closest(&sums, community, &mass[0], least)
            for p in range(offsets[community], offsets[community + 1]):
                i = members[p]
                # Each community of a node reads its own share of the edges.
                entry = indptr[i] + community % nodes[i].count
                while entry < indptr[i + 1]:
                    if odds[entry] < 1:
                        spread(&sums, &nodes[indices[entry]], &held[0], 1)
                    entry += nodes[i].count
            partners[w - start, 1] = closest(&sums, community, &mass[0], least)
    return np.asarray(partners)


def compatible(changes, const int64_t[::1] order, const int32_t[:, ::1] partners, Py_ssize_t k):
    """Return the changes in `order`, without those that an earlier one rules out.

    Of two near copies each may be needless, but not both: a deletion keeps its first partner.
    """
    cdef const int32_t[::1] firsts = changes.first, seconds = changes.second
    cdef uint8_t[::1] gone = np.zeros(k, np.uint8), needed = np.zeros(k, np.uint8)
    cdef int64_t[::1] made = np.empty(order.shape[0], np.int64)
    cdef Py_ssize_t p, count = 0
    cdef int32_t first, second
    for p in range(order.shape[0]):
        first, second = firsts[order[p]], seconds[order[p]]
        if gone[first] or (gone[second] if second >= 0 else needed[first]):
            continue
        made[count], gone[first] = order[p], True
        count += 1
        if second >= 0:
            gone[second] = True
        elif partners[order[p], 0] >= 0:
            needed[partners[order[p], 0]] = True
    return np.asarray(made)[:count]
