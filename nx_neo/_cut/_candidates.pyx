"""One pass over the graph that prices the linked pairs, and lists the cheap ones."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear
from nx_neo._neo._assignment cimport snap
from nx_neo._neo._sparse cimport Links, gather


cdef inline double untied(double price, int32_t node, int32_t cluster) noexcept nogil:
    """Hash the pair into the last bits, so that a ceiling can fall between equal prices."""
    cdef uint64_t bits
    price = snap(price)
    memcpy(&bits, &price, 8)
    bits |= <uint32_t>((<uint32_t>node + 40503U * <uint32_t>cluster) * 2654435761U) >> 20
    memcpy(&price, &bits, 8)
    return price


cdef int compare(const void* left, const void* right) noexcept nogil:
    return (<const int32_t*>left)[0] - (<const int32_t*>right)[0]


cdef inline void sort(int32_t* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t p, q
    if count > 100:
        qsort(values, count, sizeof(int32_t), compare)
        return
    for p in range(1, count):
        q = p
        while q and values[q - 1] > values[q]:
            values[q - 1], values[q] = values[q], values[q - 1]
            q -= 1


@cython.final
cdef class _Listing:
    """The candidates of one node after another, in arrays that grow as they fill."""

    cdef Links source
    cdef const double[::1] degrees, volumes, spreads
    cdef int32_t[::1] clusters
    cdef uint8_t[::1] held, is_member
    cdef double[::1] links, prices, price_of
    cdef int64_t count

    def __init__(self, state, spreads, room):
        self.source = Links(state.kernel, state.memberships)
        self.degrees, self.volumes, self.spreads = state.kernel.weights, state.volumes, spreads
        self.is_member, self.price_of = np.zeros(len(spreads), np.uint8), np.empty(len(spreads))
        self.clusters, self.held = np.empty(room, np.int32), np.empty(room, np.uint8)
        self.links, self.prices = np.empty(room), np.empty(room)

    cdef columns(self):
        columns = [self.clusters, self.held, self.links, self.prices]
        return [np.asarray(column)[:self.count] for column in columns]

    cdef widen(self, Py_ssize_t room):
        self.clusters, self.held, self.links, self.prices = [
            np.concatenate([column, np.empty(room, column.dtype)]) for column in self.columns()
        ]

    cdef inline int32_t append(self, int32_t node, double ceiling) except -1 nogil:
        cdef SparseAccumulator sums = gather(self.source, node)
        cdef int64_t p
        cdef int32_t cluster, taken = 0
        cdef double least = INFINITY, degree = self.degrees[node], price
        for p in range(self.source.member_indptr[node], self.source.member_indptr[node + 1]):
            add(&sums, self.source.member_clusters[p], 0)
            self.is_member[self.source.member_clusters[p]] = True
        if self.count + sums.count >= self.clusters.shape[0]:
            with gil:
                self.widen(self.count + sums.count + 1)
        for p in range(sums.count):
            cluster = sums.listed[p]
            price = degree * self.spreads[cluster] - 2 * sums.sums[cluster] / self.volumes[cluster]
            price = self.price_of[cluster] = untied(price, node, cluster)
            least = min(least, price)

        cdef int32_t* clusters = &self.clusters[self.count]
        for p in range(sums.count):
            cluster = clusters[taken] = sums.listed[p]
            price = self.price_of[cluster]
            taken += self.is_member[cluster] | (price < ceiling) | (price == least)
        sort(clusters, taken)
        for p in range(self.count, self.count + taken):
            cluster = self.clusters[p]
            self.links[p], self.prices[p] = sums.sums[cluster], self.price_of[cluster]
            self.held[p], self.is_member[cluster] = self.is_member[cluster], False
        self.count += taken
        clear(&sums)
        return taken


def list_candidates(
    state, spreads, double ceiling, const int32_t[::1] nodes, Py_ssize_t start, Py_ssize_t stop
):
    """List the memberships, the cheapest pair and those below `ceiling`, for a block of `nodes`.

    Return each node's number of pairs, and each pair's cluster, whether it is held, its links and
    its price.
    """
    cdef _Listing listing = _Listing(state, spreads, 3 * (stop - start))
    cdef int32_t[::1] counts = np.empty(stop - start, np.int32)
    cdef Py_ssize_t p
    with nogil:
        for p in range(start, stop):
            counts[p - start] = listing.append(nodes[p], ceiling)
    clusters, held, links, prices = listing.columns()
    return np.asarray(counts), clusters, held.view(bool), links, prices
