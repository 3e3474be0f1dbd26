"""Passes over a block of inner products between points and centres."""

from cython cimport floating
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t

import numpy as np

from nx_neo._neo._assignment cimport CostBuffer, snap

cdef double SNAP_SLACK = 2.0 ** -36  # more than `snap` and rounding can move a price


# Clusters are dealt into lanes. The processor finds all lanes' minima at once, and then only the
# one or two lanes with a cheap cluster are read again.
cdef enum:
    LANES = 8


cdef inline double scan_lanes(
    const floating* products, const double* halves, Py_ssize_t k, double* lows
) noexcept nogil:
    """Write the least ½‖c‖² − ⟨x, c⟩ of each lane, and return the least of all."""
    cdef Py_ssize_t lane, first = 0
    for lane in range(LANES):
        lows[lane] = INFINITY
    while first < k:
        for lane in range(min(LANES, k - first)):
            lows[lane] = lower(lows[lane], halves[first + lane] - products[first + lane])
        first += LANES
    return lower(
        lower(lower(lows[0], lows[1]), lower(lows[2], lows[3])),
        lower(lower(lows[4], lows[5]), lower(lows[6], lows[7])),
    )


cdef inline double lower(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline Py_ssize_t list_within(
    const floating* products,
    const double* halves,
    Py_ssize_t k,
    const double* lows,
    double bound,
    int32_t* clusters,
) noexcept nogil:
    """List the clusters up to `bound`. Writing first and counting after saves a wild branch."""
    cdef int32_t[LANES + 1] lanes
    cdef Py_ssize_t lane, cluster, cheap = 0, count = 0
    for lane in range(LANES):
        lanes[cheap] = <int32_t>lane
        cheap += lows[lane] <= bound
    for lane in range(cheap):
        cluster = lanes[lane]
        while cluster < k:
            clusters[count] = <int32_t>cluster
            count += halves[cluster] - products[cluster] <= bound
            cluster += LANES
    return count


def post_prices(
    const floating[:, ::1] products,
    const double[::1] norms,
    const double[::1] halves,
    const double[::1] weights,
    int32_t start,
    CostBuffer buffer,
):
    """Post the pairs that could be chosen, for the points from `start` on.

    `halves` holds half of each centre's squared norm.
    """
    cdef Py_ssize_t row, p, count, k = halves.shape[0]
    cdef double[::1] prices = np.empty(k)
    cdef int32_t[::1] clusters = np.empty(k + 1, np.int32)
    cdef double[LANES] lows
    cdef double bound, norm, weight, gap
    cdef int32_t point
    with nogil:
        for row in range(products.shape[0]):
            point = start + <int32_t>row
            norm, weight = norms[point], weights[point]
            bound = scan_lanes(&products[row, 0], &halves[0], k, lows)
            bound = max(bound, (buffer.limit_price / weight - norm) / 2)
            bound += SNAP_SLACK * (fabs(bound) + fabs(norm))
            count = list_within(&products[row, 0], &halves[0], k, lows, bound, &clusters[0])
            for p in range(count):
                gap = halves[clusters[p]] - products[row, clusters[p]]
                prices[p] = snap(weight * (norm + 2 * gap))
            buffer.post(point, &prices[0], &clusters[0], count)


def sum_nearer(
    const floating[:, ::1] products,
    const double[::1] norms,
    const double[::1] center_norms,
    const double[::1] weights,
    const double[::1] nearest,
    double[:, ::1] nearer,
    Py_ssize_t start,
):
    """Try each centre as one more seed, for the points from `start` on.

    `nearest` holds each point's price at the seeds so far. Row j of `nearer` gets those prices
    with centre j added, and their sums are returned.
    """
    sums = np.empty(center_norms.shape[0])
    cdef double[::1] out = sums
    cdef Py_ssize_t row, point, j
    cdef double price, total
    with nogil:
        for j in range(center_norms.shape[0]):
            total = 0
            for row in range(products.shape[0]):
                point = start + row
                price = weights[point] * (norms[point] + center_norms[j] - 2 * products[row, j])
                price = min(fabs(price), nearest[point])
                nearer[j, point] = price
                total += price
            out[j] = total
    return sums
