"""The passes of the projected solver over its pairs, which are ordered by cluster."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef class Columns:
    """The pattern of an n×k matrix, as CSC, with the weight of each entry's point."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] points
    cdef const double[::1] weights
    cdef Py_ssize_t k

    def __init__(self, starts, points, weights):
        self.starts, self.points, self.weights = starts, points, weights
        self.k = len(starts) - 1

    def inner(self, const double[::1] left, const double[::1] right):
        """Return the weighted inner product of each column of `left` with that of `right`."""
        result = np.empty(self.k)
        cdef double[::1] out = result
        cdef double total
        cdef Py_ssize_t j, p
        with nogil:
            for j in range(self.k):
                total = 0
                for p in range(self.starts[j], self.starts[j + 1]):
                    total += self.weights[p] * left[p] * right[p]
                out[j] = total
        return result

    def move(
        self,
        const double[::1] u,
        const double[::1] previous,
        const double[::1] gradient,
        const double[::1] radial,
        const double[::1] strides,
        double momentum,
    ):
        """Step against the gradient less its radial part, and clip at 0."""
        result = np.empty(u.shape[0])
        cdef double[::1] out = result
        cdef double stride, keep, moved
        cdef Py_ssize_t j, p
        with nogil:
            for j in range(self.k):
                stride = strides[j]
                keep = 1 + momentum + stride * radial[j]
                for p in range(self.starts[j], self.starts[j + 1]):
                    moved = keep * u[p] - momentum * previous[p] - stride * gradient[p]
                    out[p] = moved if moved > 0 else 0
        return result

    def rescale(self, double[::1] u, const double[::1] factors, Py_ssize_t n):
        """Scale each column of `u` in place. Return its weighted column sums t, and f = u·t."""
        column_sums, row_sums = np.empty(self.k), np.zeros(n)
        cdef double[::1] t = column_sums, f = row_sums
        cdef double total, factor
        cdef Py_ssize_t j, p
        with nogil:
            for j in range(self.k):
                total, factor = 0, factors[j]
                for p in range(self.starts[j], self.starts[j + 1]):
                    u[p] *= factor
                    total += self.weights[p] * u[p]
                t[j] = total
                for p in range(self.starts[j], self.starts[j + 1]):
                    f[self.points[p]] += u[p] * total
        return column_sums, row_sums

    def gradient(
        self,
        const double[::1] u,
        const double[::1] product,
        const double[::1] t,
        const double[::1] pull,
    ):
        """Return the gradient in the weighted norm, and its inner product with each column.

        `pull` is the derivative by f over the point's weight.
        """
        result, products = np.empty(u.shape[0]), np.empty(self.k)
        cdef double[::1] out = result, radial = products
        cdef double through_t, along, own, mass, total
        cdef Py_ssize_t j, p
        with nogil:
            for j in range(self.k):
                through_t, along, total = 0, 0, t[j]
                for p in range(self.starts[j], self.starts[j + 1]):
                    own, mass = pull[self.points[p]], self.weights[p] * u[p]
                    through_t += own * mass
                    out[p] = own * total - 2 * product[p]
                    along += out[p] * mass
                for p in range(self.starts[j], self.starts[j + 1]):
                    out[p] += through_t
                radial[j] = along + through_t * total
        return result, products
