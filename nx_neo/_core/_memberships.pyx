"""Linear-time operations on sets of pairs, each held as sorted CSR rows."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

import numpy as np


def unpack_pairs(const int64_t[::1] pairs, Py_ssize_t n):
    """Return the row offsets and the clusters of sorted packed pairs."""
    offsets, columns = np.zeros(n + 1, np.int64), np.empty(pairs.shape[0], np.int32)
    cdef int64_t[::1] indptr = offsets
    cdef int32_t[::1] clusters = columns
    cdef Py_ssize_t p, point
    with nogil:
        for p in range(pairs.shape[0]):
            indptr[(pairs[p] >> 32) + 1] += 1
            clusters[p] = <int32_t>pairs[p]
        for point in range(n):
            indptr[point + 1] += indptr[point]
    return offsets, columns


def list_points(const int64_t[::1] indptr):
    """Return the point of each pair."""
    cdef Py_ssize_t n = indptr.shape[0] - 1, point, p
    cdef int32_t[::1] points = np.zeros(indptr[n] + 1, np.int32)
    # Mark where each row starts, and add up the marks. A loop over each short row would be slower,
    # because the processor cannot predict where it ends.
    with nogil:
        for point in range(1, n):
            points[indptr[point]] += 1
        for p in range(1, indptr[n]):
            points[p] += points[p - 1]
    return np.asarray(points)[:indptr[n]]


def add_by_label(const int32_t[::1] labels, const double[::1] values, double[::1] sums):
    """Add each value to its label's sum, or 1 if there are no values."""
    cdef Py_ssize_t p
    with nogil:
        for p in range(labels.shape[0]):
            sums[labels[p]] += 1 if values is None else values[p]


def keep_pairs(const int64_t[::1] indptr, const int32_t[::1] clusters, const uint8_t[::1] kept):
    """Return the row offsets and the clusters of the marked pairs."""
    cdef int64_t[::1] offsets = np.zeros(indptr.shape[0], np.int64)
    cdef int32_t[::1] columns = np.empty(clusters.shape[0], np.int32)
    cdef Py_ssize_t point, p, count = 0
    with nogil:
        for point in range(1, indptr.shape[0]):
            for p in range(indptr[point - 1], indptr[point]):
                columns[count] = clusters[p]
                count += kept[p]
            offsets[point] = count
    return np.asarray(offsets), np.asarray(columns)[:count]


def list_short_rows(const int64_t[::1] indptr, const int32_t[::1] clusters):
    """Return the n×2 clusters of the points that have one or two, and -1 everywhere else."""
    cdef int32_t[:, ::1] table = np.empty((indptr.shape[0] - 1, 2), np.int32)
    cdef Py_ssize_t point, count
    with nogil:
        for point in range(table.shape[0]):
            count = indptr[point + 1] - indptr[point]
            table[point, 0] = clusters[indptr[point]] if 1 <= count <= 2 else -1
            table[point, 1] = clusters[indptr[point] + 1] if count == 2 else -1
    return np.asarray(table)


def transpose_pairs(const int64_t[::1] indptr, const int32_t[::1] clusters, Py_ssize_t k):
    """Return the offsets and the points of each cluster."""
    # A counting sort. Each cluster's start is stored one place to the right, and advances as the
    # cluster fills, so that it ends as the start of the next cluster.
    cdef int64_t[::1] offsets = np.zeros(k + 2, np.int64)
    cdef int32_t[::1] points = np.empty(clusters.shape[0], np.int32)
    cdef Py_ssize_t p, point, cluster
    with nogil:
        for p in range(clusters.shape[0]):
            offsets[clusters[p] + 2] += 1
        for cluster in range(k):
            offsets[cluster + 2] += offsets[cluster + 1]
        for point in range(indptr.shape[0] - 1):
            for p in range(indptr[point], indptr[point + 1]):
                points[offsets[clusters[p] + 1]] = <int32_t>point
                offsets[clusters[p] + 1] += 1
    return np.asarray(offsets)[:k + 1], np.asarray(points)


def unite_pairs(
    const int64_t[::1] left_rows,
    const int32_t[::1] left,
    const int64_t[::1] right_rows,
    const int32_t[::1] right,
):
    """Return the row offsets and the clusters of the pairs that are in either set."""
    cdef int64_t[::1] indptr = np.zeros(left_rows.shape[0], np.int64)
    cdef int32_t[::1] clusters = np.empty(left.shape[0] + right.shape[0], np.int32)
    cdef Py_ssize_t point, a = 0, b = 0, count = 0
    cdef int32_t from_left, from_right
    with nogil:
        for point in range(1, indptr.shape[0]):
            while a < left_rows[point] or b < right_rows[point]:
                from_left = left[a] if a < left_rows[point] else INT32_MAX
                from_right = right[b] if b < right_rows[point] else INT32_MAX
                clusters[count] = min(from_left, from_right)
                count += 1
                a += from_left <= from_right
                b += from_right <= from_left
            indptr[point] = count
    return np.asarray(indptr), np.asarray(clusters)[:count]


def mark_pairs(
    const int64_t[::1] indptr,
    const int32_t[::1] clusters,
    const int64_t[::1] other_indptr,
    const int32_t[::1] other,
):
    """Return a mask of the pairs of the second set that are in the first."""
    cdef uint8_t[::1] marks = np.zeros(other.shape[0], np.uint8)
    cdef Py_ssize_t point, p, q
    with nogil:
        for point in range(indptr.shape[0] - 1):
            q = other_indptr[point]
            for p in range(indptr[point], indptr[point + 1]):
                while q < other_indptr[point + 1] and other[q] <= clusters[p]:
                    marks[q] = other[q] == clusters[p]
                    q += 1
    return np.asarray(marks).view(bool)
