"""The block-diagonal matrix that holds, for each cluster, the kernel among its points."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

import numpy as np


@cython.final
cdef class Restriction:
    """The rows of that matrix for a run of clusters, whose pairs begin at `starts`.

    It can outgrow the graph, so it is kept small: values are float32 multiples of `unit`, and are
    left out if `uniform` says that they are all 1.
    """

    cdef int64_t first
    cdef int32_t[::1] rows
    cdef int64_t[::1] indptr
    cdef int32_t[::1] columns
    cdef float[::1] values
    cdef double[::1] factors
    cdef bint uniform

    def __init__(
        self,
        kernel,
        const int64_t[::1] starts,
        const int32_t[::1] points,
        double unit,
        bint uniform,
    ):
        self.first, self.uniform = starts[0], uniform
        own = np.asarray(points[self.first:starts[starts.shape[0] - 1]])
        self.allocate(len(own), (kernel.indptr[own + 1] - kernel.indptr[own]).sum() + 1)
        self.fill(kernel, unit, starts, points)
        self.sort_rows()
        self.factors = unit / kernel.weights[own[self.rows]]

    cdef allocate(self, Py_ssize_t height, Py_ssize_t entries):
        self.indptr = np.zeros(height + 1, np.int64)
        self.columns = np.empty(entries, np.int32)
        self.values = np.empty(0 if self.uniform else entries, np.float32)

    cdef fill(self, kernel, double unit, const int64_t[::1] starts, const int32_t[::1] points):
        cdef const int64_t[::1] indptr = kernel.indptr
        cdef const int32_t[::1] indices = kernel.indices
        cdef const double[::1] values = kernel.values
        cdef int32_t[::1] row_of = np.full(len(kernel.weights), -1, np.int32)
        cdef int64_t j, p, entry, top, used = 0
        cdef int32_t row
        with nogil:
            for j in range(starts.shape[0] - 1):
                top = starts[j] - self.first
                for p in range(starts[j], starts[j + 1]):
                    row_of[points[p]] = <int32_t>(p - self.first)
                for p in range(starts[j], starts[j + 1]):
                    for entry in range(indptr[points[p]], indptr[points[p] + 1]):
                        # Write first and decide afterwards: a branch here is unpredictable.
                        row = row_of[indices[entry]]
                        self.columns[used] = row
                        if not self.uniform:
                            self.values[used] = <float>(values[entry] / unit)
                        used += row >= top
                    self.indptr[p - self.first + 1] = used

    cdef sort_rows(self):
        """Store the rows by length, so that the processor can predict where each one ends."""
        cdef const int64_t[::1] indptr = self.indptr
        cdef const int32_t[::1] columns = self.columns
        cdef const float[::1] values = self.values
        lengths = np.minimum(np.diff(indptr), 255).astype(np.uint8)  # bytes get a radix sort
        self.rows = np.argsort(lengths, kind="stable").astype(np.int32)
        self.allocate(len(lengths), indptr[len(lengths)])
        cdef int64_t place, source, target, length
        with nogil:
            for place in range(self.rows.shape[0]):
                source, target = indptr[self.rows[place]], self.indptr[place]
                length = indptr[self.rows[place] + 1] - source
                self.indptr[place + 1] = target + length
                if length:
                    memcpy(&self.columns[target], &columns[source], length * sizeof(int32_t))
                    if not self.uniform:
                        memcpy(&self.values[target], &values[source], length * sizeof(float))

    def multiply(self, const double[::1] u, double[::1] out):
        """Write these rows of W⁻¹·B·u."""
        cdef const double[::1] own = u[self.first:]
        cdef int64_t place, entry, stop
        cdef double even, odd  # two sums, so that no addition waits for the one before it
        with nogil:
            for place in range(self.rows.shape[0]):
                entry, stop = self.indptr[place], self.indptr[place + 1]
                even = odd = 0
                while entry + 1 < stop:
                    even += self.term(own, entry)
                    odd += self.term(own, entry + 1)
                    entry += 2
                if entry < stop:
                    even += self.term(own, entry)
                out[self.first + self.rows[place]] = (even + odd) * self.factors[place]

    cdef inline double term(self, const double[::1] u, int64_t entry) noexcept nogil:
        if self.uniform:
            return u[self.columns[entry]]
        return u[self.columns[entry]] * self.values[entry]
