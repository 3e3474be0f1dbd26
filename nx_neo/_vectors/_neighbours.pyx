"""Sorted lists of the nearest rows met so far."""

from cython cimport floating
from libc.stdint cimport int32_t


def keep_nearest(const floating[:, ::1] products, const double[::1] norms,
                 const double[::1] candidate_norms, const int32_t[::1] rows,
                 const int32_t[::1] candidates, int32_t[:, ::1] neighbours,
                 double[:, ::1] squared):
    """Offer all `candidates` to each of `rows`, given their inner products and squared norms.

    A row's `neighbours` stay distinct and sorted by their `squared` distances.
    """
    cdef Py_ssize_t i, j, row, count = neighbours.shape[1]
    cdef double distance, farthest
    with nogil:
        for i in range(rows.shape[0]):
            row = rows[i]
            farthest = squared[row, count - 1]
            for j in range(candidates.shape[0]):
                distance = candidate_norms[j] - 2 * products[i, j] + norms[i]
                if distance < farthest and candidates[j] != row:
                    insert(candidates[j], distance, &neighbours[row, 0], &squared[row, 0], count)
                    farthest = squared[row, count - 1]


cdef inline void insert(int32_t candidate, double distance, int32_t* neighbours, double* squared,
                        Py_ssize_t count) noexcept nogil:
    """Put a candidate in its place and drop the last neighbour, unless it is listed already."""
    cdef Py_ssize_t place
    for place in range(count):
        if neighbours[place] == candidate:
            return
    place = count - 1
    while place and squared[place - 1] > distance:
        neighbours[place], squared[place] = neighbours[place - 1], squared[place - 1]
        place -= 1
    neighbours[place], squared[place] = candidate, distance
