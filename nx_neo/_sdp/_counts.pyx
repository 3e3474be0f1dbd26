"""The projection of f, the points' numbers of memberships, on the set that the budgets allow."""

from libc.math cimport INFINITY, fabs, isfinite

import numpy as np

cdef int MAX_PASSES = 100


cdef inline double clip(double x, double low, double high) noexcept nogil:
    x = x if x > low else low
    return x if x < high else high


cdef class AllowedCounts:
    """The set Σf = total, Σmin(f, 1) ≥ covered, 0 ≤ f ≤ k, in the norm given by `weights`.

    The nearest f to z has min(f, 1) = clip(z + a/w, 0, 1) and max(f, 1) = clip(z + b/w, 1, k), for
    two shifts a ≥ b that are equal unless coverage binds. Each search starts from the last result.
    """

    cdef const double[::1] weights, inverses
    cdef double k, total, covered, first, further, common

    def __init__(self, weights, k, total, covered):
        self.weights, self.inverses = weights, 1 / weights
        self.k, self.total, self.covered = k, total, covered

    def excess(self, const double[::1] z):
        """Return `z` less its projection, and the squared norm of that."""
        cdef Py_ssize_t i, n = z.shape[0]
        result = np.empty(n)
        cdef double[::1] out = result
        cdef double a, b, squared = 0
        with nogil:
            a = self.first = self.shift(z, 0, 1, self.covered, self.first)
            b = self.further = self.shift(z, 1, self.k, n + self.total - self.covered, self.further)
            if a < b:
                a = b = self.common = self.shift(z, 0, self.k, self.total, self.common)
            for i in range(n):
                out[i] = (
                    z[i]
                    - clip(z[i] + a * self.inverses[i], 0, 1)
                    - (clip(z[i] + b * self.inverses[i], 1, self.k) - 1)
                )
                squared += self.weights[i] * out[i] * out[i]
        return result, squared

    cdef double shift(
        self, const double[::1] z, double low, double high, double target, double shift
    ) noexcept nogil:
        """Solve Σclip(z + shift/w, low, high) = target by Newton's method, kept in a bracket."""
        cdef Py_ssize_t i, n = z.shape[0]
        cdef double below = -INFINITY, above = INFINITY, miss, slope, x, newton
        if target >= n * high:
            return INFINITY
        if target <= n * low:
            return -INFINITY
        for _ in range(MAX_PASSES):
            miss, slope = -target, 0
            for i in range(n):
                x = z[i] + shift * self.inverses[i]
                miss += clip(x, low, high)
                slope += self.inverses[i] * ((x > low) & (x < high))
            newton = shift - miss / slope if slope > 0 else shift
            if fabs(miss) <= 1e-7 * n:
                return newton
            if miss < 0:
                below = shift
            else:
                above = shift
            if below < newton < above:
                shift = newton
                continue
            if not isfinite(above - below):
                below, above = self.bracket(z, low, high, below, above)
            shift = (below + above) / 2
        return shift

    cdef (double, double) bracket(
        self, const double[::1] z, double low, double high, double below, double above
    ) noexcept nogil:
        """Narrow a bracket to the shifts at which not all of `z` is clipped to one side."""
        cdef double least = INFINITY, most = -INFINITY
        cdef Py_ssize_t i
        for i in range(z.shape[0]):
            least = min(least, (low - z[i]) * self.weights[i])
            most = max(most, (high - z[i]) * self.weights[i])
        return max(below, least), min(above, most)
