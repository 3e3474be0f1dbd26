"""Passes over a block of inner products between points and centres."""

from cython cimport floating
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t

import numpy as np

from nx_neo._engine._selection cimport Sheet, snap

cdef double SNAP_SLACK = 2.0 ** -36  # more than `snap` and rounding can move a price


cdef inline double write_gaps(
    const floating* products, const double* center_norms, double* gaps, Py_ssize_t k
) noexcept nogil:
    """Write a point's squared distances less its own squared norm, and return the least."""
    cdef double a = INFINITY, b = INFINITY, c = INFINITY, d = INFINITY
    cdef Py_ssize_t j, quad
    for j in range(k):
        gaps[j] = center_norms[j] - 2 * <double>products[j]
    # Four running minima, so that no comparison waits for the one before.
    for quad in range(k // 4):
        j = 4 * quad
        a, b, c, d = min(a, gaps[j]), min(b, gaps[j + 1]), min(c, gaps[j + 2]), min(d, gaps[j + 3])
    for j in range(k - k % 4, k):
        a = min(a, gaps[j])
    return min(a, b, c, d)


def post_prices(
    const floating[:, ::1] products,
    const double[::1] norms,
    const double[::1] center_norms,
    const double[::1] weights,
    int32_t start,
    Sheet sheet,
):
    """Post the pairs that could be chosen, for the points from `start` on."""
    cdef Py_ssize_t row, count, k = center_norms.shape[0]
    cdef double[::1] gap_memory = np.empty(k), price_memory = np.empty(k)
    cdef int32_t[::1] cluster_memory = np.empty(k, np.int32)
    cdef double* gaps = &gap_memory[0]
    cdef double* prices = &price_memory[0]
    cdef int32_t* clusters = &cluster_memory[0]
    cdef double bound, norm, weight
    cdef int32_t point, cluster
    with nogil:
        for row in range(products.shape[0]):
            point = start + <int32_t>row
            norm, weight = norms[point], weights[point]
            bound = write_gaps(&products[row, 0], &center_norms[0], gaps, k)
            bound = max(bound, sheet.limit_price / weight - norm)
            bound += SNAP_SLACK * (fabs(bound) + fabs(norm))
            count = 0
            for cluster in range(k):
                if gaps[cluster] <= bound:
                    prices[count] = snap(weight * (norm + gaps[cluster]))
                    clusters[count] = cluster
                    count += 1
            sheet.post(point, prices, clusters, count)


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
    with centre j added, and the sums of these rows are returned.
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
