"""Passes over the rows of a sparse kernel: links to clusters, and prices."""

from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._neo._assignment cimport CostBuffer, snap, wanted


cdef class Links:
    """Sums the entries of a row of the matrix by the clusters of their columns."""

    def __init__(self, kernel, memberships):
        self.indptr, self.indices, self.values = kernel.indptr, kernel.indices, kernel.values
        self.member_indptr, self.member_clusters = memberships.indptr, memberships.clusters
        self.short_rows = memberships.short_rows
        self.memory = []
        self.accumulator = open_accumulator(self.memory, memberships.k)


def fill_links(kernel, memberships, pairs, double[::1] out, int32_t start, int32_t stop):
    """Write links(i, C) for the `pairs` of each point in the block that has a NaN in `out`."""
    cdef Links links = Links(kernel, memberships)
    cdef const int64_t[::1] indptr = pairs.indptr
    cdef const int32_t[::1] clusters = pairs.clusters
    cdef SparseAccumulator accumulator
    cdef int32_t point
    cdef int64_t p
    with nogil:
        for point in range(start, stop):
            for p in range(indptr[point], indptr[point + 1]):
                if isnan(out[p]):
                    break
            else:
                continue
            accumulator = gather(links, point)
            for p in range(indptr[point], indptr[point + 1]):
                out[p] = accumulator.sums[clusters[p]]
            clear(&accumulator)


def post_prices(
    clustering,
    const double[::1] spreads,
    const int32_t[::1] by_spread,
    int32_t start,
    int32_t stop,
    CostBuffer buffer,
):
    """Post the price of every pair in the block that could be chosen.

    A cluster that a point is neither in nor linked to costs the point's weight times the cluster's
    spread, plus a constant. So those are visited by rising spread, until one is too dear.
    """
    kernel = clustering.kernel
    cdef Links links = Links(kernel, clustering.memberships)
    cdef const double[::1] weights = kernel.weights, diagonal = kernel.diagonal
    cdef const double[::1] volumes = clustering.volumes
    cdef double shift = kernel.shift, base
    cdef double[::1] prices = np.empty(volumes.shape[0] + 1)
    cdef SparseAccumulator accumulator
    cdef int32_t point, cluster
    cdef Py_ssize_t p, count
    with nogil:
        for point in range(start, stop):
            base = diagonal[point] + shift
            accumulator = gather(links, point)
            for p in range(links.member_indptr[point], links.member_indptr[point + 1]):
                add(&accumulator, links.member_clusters[p], shift * weights[point])
            count = accumulator.count
            for p in range(count):
                cluster = accumulator.listed[p]
                prices[p] = snap(
                    base
                    + weights[point] * spreads[cluster]
                    - 2 * accumulator.sums[cluster] / volumes[cluster]
                )
            for p in range(by_spread.shape[0]):
                cluster = by_spread[p]
                if accumulator.seen[cluster]:
                    continue
                prices[count] = snap(base + weights[point] * spreads[cluster])
                if count > accumulator.count and not wanted(buffer, prices[count], point, 0):
                    break
                accumulator.listed[count] = cluster
                count += 1
            buffer.post(point, &prices[0], accumulator.listed, count)
            clear(&accumulator)
