"""One pass over the graph that prices the linked pairs, and lists the cheap ones."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport qsort

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear
from nx_neo._neo._sparse cimport Links, gather


cdef inline double jitter(int32_t node, int32_t cluster) noexcept nogil:
    """A factor just above 1 that differs by pair, so that a ceiling can part equal prices."""
    return 1 + 1e-18 * <uint32_t>((<uint32_t>node + 40503U * <uint32_t>cluster) * 2654435761U)


cdef int compare(const void* left, const void* right) noexcept nogil:
    return (<const int32_t*>left)[0] - (<const int32_t*>right)[0]


cdef inline void sort(int32_t* values, Py_ssize_t count) noexcept nogil:
    """Sort by insertion, which is far quicker than `qsort` for the few values of most nodes."""
    cdef Py_ssize_t p, q
    if count > 100:
        qsort(values, count, sizeof(int32_t), compare)
        return
    for p in range(1, count):
        q = p
        while q and values[q - 1] > values[q]:
            values[q - 1], values[q] = values[q], values[q - 1]
            q -= 1


def list_candidates(
    state, spreads, double ceiling, const int32_t[::1] nodes, Py_ssize_t start, Py_ssize_t stop
):
    """List the memberships, the cheapest pair and those up to `ceiling`, for a block of `nodes`.

    Return each node's number of pairs, and each pair's cluster, links and price. The price of a
    membership is −∞.
    """
    cdef Links source = Links(state.kernel, state.memberships)
    cdef const double[::1] degrees = state.kernel.weights, volumes = state.volumes, spread = spreads
    cdef int64_t[::1] counts = np.empty(stop - start, np.int64)
    cdef int32_t[::1] clusters = np.empty(3 * (stop - start), np.int32)
    cdef double[::1] links = np.empty(clusters.shape[0]), prices = np.empty(clusters.shape[0])
    cdef double[::1] price_of = np.empty(len(spreads))
    cdef SparseAccumulator sums
    cdef int64_t row, p, first, filled = 0
    cdef int32_t node, cluster
    cdef double least, pull
    with nogil:
        for row in range(start, stop):
            node, first, least = nodes[row], filled, INFINITY
            sums = gather(source, node)
            for p in range(sums.count):
                cluster = sums.listed[p]
                pull = 2 * sums.sums[cluster] / volumes[cluster] * jitter(node, cluster)
                price_of[cluster] = degrees[node] * spread[cluster] - pull
                least = min(least, price_of[cluster])
            for p in range(source.member_indptr[node], source.member_indptr[node + 1]):
                add(&sums, source.member_clusters[p], 0)
                price_of[source.member_clusters[p]] = -INFINITY
            if filled + sums.count > clusters.shape[0]:
                with gil:
                    clusters = np.resize(clusters, 2 * filled + sums.count)
                    links = np.resize(links, clusters.shape[0])
                    prices = np.resize(prices, clusters.shape[0])
            for p in range(sums.count):
                cluster = clusters[filled] = sums.listed[p]
                filled += price_of[cluster] <= max(ceiling, least)
            if filled > first + 1:
                sort(&clusters[first], filled - first)
            for p in range(first, filled):
                links[p], prices[p] = sums.sums[clusters[p]], price_of[clusters[p]]
            counts[row - start] = filled - first
            clear(&sums)
    clusters, links, prices = clusters[:filled], links[:filled], prices[:filled]
    return np.asarray(counts), np.asarray(clusters), np.asarray(links), np.asarray(prices)
