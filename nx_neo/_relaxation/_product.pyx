"""The block-diagonal matrix that holds, for each cluster, the kernel among its points."""

from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np


cdef class Restriction:
    """The rows of that matrix for a run of clusters, whose pairs begin at `starts`.

    It can outgrow the graph, so it is kept small: values are float32 multiples of `unit`, and are
    left out if `uniform` says that they are all 1.
    """

    cdef int64_t first
    cdef int64_t[::1] indptr
    cdef uint32_t[::1] columns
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
        room = (kernel.indptr[own + 1] - kernel.indptr[own]).sum() + 1
        self.factors = unit / kernel.weights[own]
        self.indptr = np.zeros(len(own) + 1, np.int64)
        self.columns = np.empty(room, np.uint32)
        self.values = np.empty(0 if uniform else room, np.float32)
        self.fill(
            kernel.indptr,
            kernel.indices,
            kernel.values,
            unit,
            starts,
            points,
            np.full(len(kernel.weights), -1, np.int32),
        )
        used = self.indptr[len(own)]
        self.columns = np.asarray(self.columns)[:used].copy()
        self.values = np.asarray(self.values)[:used].copy()

    cdef void fill(
        self,
        const int64_t[::1] indptr,
        const int32_t[::1] indices,
        const double[::1] values,
        double unit,
        const int64_t[::1] starts,
        const int32_t[::1] points,
        int32_t[::1] row_of,
    ) noexcept:
        cdef uint32_t[::1] columns = self.columns
        cdef int64_t j, p, entry, top, row, used = 0
        with nogil:
            for j in range(starts.shape[0] - 1):
                top = starts[j] - self.first
                for p in range(starts[j], starts[j + 1]):
                    row_of[points[p]] = <int32_t>(p - self.first)
                for p in range(starts[j], starts[j + 1]):
                    for entry in range(indptr[points[p]], indptr[points[p] + 1]):
                        # Write first and decide afterwards: a branch here is unpredictable.
                        row = row_of[indices[entry]]
                        columns[used] = <uint32_t>row
                        if not self.uniform:
                            self.values[used] = <float>(values[entry] / unit)
                        used += row >= top
                    self.indptr[p - self.first + 1] = used

    def multiply(self, const double[::1] u, double[::1] out):
        """Write these rows of W⁻¹·B·u."""
        cdef const double[::1] own = u[self.first:]
        cdef int64_t row, entry
        cdef double total
        with nogil:
            for row in range(self.factors.shape[0]):
                total = 0
                if self.uniform:
                    for entry in range(self.indptr[row], self.indptr[row + 1]):
                        total += own[self.columns[entry]]
                else:
                    for entry in range(self.indptr[row], self.indptr[row + 1]):
                        total += self.values[entry] * own[self.columns[entry]]
                out[self.first + row] = total * self.factors[row]
