"""Passes over the members of clusters of dense vectors. All sums are in double precision."""

from cython cimport floating
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch

# How far ahead rows are loaded. Without that, half of the time goes on waiting for memory.
cdef Py_ssize_t PREFETCHED_ENTRIES = 512


def first_members(memberships):
    """Return the first point of each cluster, reading no further than it takes."""
    cdef const int64_t[::1] indptr = memberships.indptr
    cdef const int32_t[::1] clusters = memberships.clusters
    points = np.full(memberships.k, -1, np.int32)
    cdef int32_t[::1] first = points
    cdef Py_ssize_t point, missing = first.shape[0]
    cdef int64_t p
    with nogil:
        for point in range(indptr.shape[0] - 1):
            for p in range(indptr[point], indptr[point + 1]):
                if first[clusters[p]] < 0:
                    first[clusters[p]] = <int32_t>point
                    missing -= 1
            if not missing:
                break
    return points


def sum_offsets(
    const floating[:, ::1] X,
    const double[::1] weights,
    memberships,
    const double[:, ::1] anchors,
    Py_ssize_t start,
    Py_ssize_t stop,
):
    """Return Σw(x − a), Σw‖x − a‖² and Σw over each cluster's members in the block.

    With a cluster's anchor a inside it, its variance follows from these without cancellation.
    """
    cdef const int64_t[::1] indptr = memberships.indptr
    cdef const int32_t[::1] clusters = memberships.clusters
    cdef Py_ssize_t k = anchors.shape[0], d = anchors.shape[1], point, j
    sums, squares, volumes = np.zeros((k, d)), np.zeros((k, d)), np.zeros(k)
    cdef double[:, ::1] sum_rows = sums, square_rows = squares
    cdef double[::1] volume = volumes
    cdef Py_ssize_t ahead = PREFETCHED_ENTRIES // d + 1
    cdef double weight, offset
    cdef int32_t cluster
    cdef int64_t p
    with nogil:
        for point in range(start, stop):
            weight = weights[point]
            if point + ahead < stop:
                for j in range(0, d, 8):
                    prefetch(&X[point + ahead, j])
            for p in range(indptr[point], indptr[point + 1]):
                cluster = clusters[p]
                volume[cluster] += weight
                for j in range(d):
                    offset = X[point, j] - anchors[cluster, j]
                    sum_rows[cluster, j] += weight * offset
                    square_rows[cluster, j] += weight * offset * offset
    return sums, squares.sum(axis=1), volumes


def measure_members(
    const floating[:, ::1] X,
    memberships,
    const double[:, ::1] means,
    double[::1] out,
    Py_ssize_t start,
    Py_ssize_t stop,
):
    """Write the squared distance of each membership in the block."""
    cdef const int64_t[::1] indptr = memberships.indptr
    cdef const int32_t[::1] clusters = memberships.clusters
    cdef Py_ssize_t point, j
    cdef double offset, total
    cdef int64_t p
    with nogil:
        for point in range(start, stop):
            for p in range(indptr[point], indptr[point + 1]):
                total = 0
                for j in range(means.shape[1]):
                    offset = X[point, j] - means[clusters[p], j]
                    total += offset * offset
                out[p] = total
