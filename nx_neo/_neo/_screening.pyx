"""Rules out most pairs of dense vectors in single precision, and prices the others exactly."""

from cython cimport floating
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, uint32_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch
from nx_neo._neo._assignment cimport CostBuffer, snap

# In single precision, ⟨x, c⟩ over d columns errs by at most (d + 2)·2⁻²⁴·‖x‖·‖c‖. A centre whose
# ½‖c‖² − ⟨x, c⟩ is below a bound b has ‖c‖² ≤ 4·(‖x‖² + b). Both that centre and the cheapest one
# may be misjudged, so b is raised by (d + 4)·ERROR·(‖x‖² + |b| + UNDERFLOW).
cdef double ERROR = 2.0 ** -21, UNDERFLOW = 2.0 ** -100

cdef enum:
    LANES = 8

# The de Bruijn table, which gives the position of a word's only set bit.
cdef int32_t[32] POSITIONS = [
    0, 1, 28, 2, 29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4, 8,
    31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6, 11, 5, 10, 9,
]


cdef inline int32_t lowest_bit(uint32_t word) noexcept nogil:
    return POSITIONS[<uint32_t>((word & (~word + 1)) * 0x077CB531U) >> 27]


cdef inline double dot(const floating* left, const double* right, Py_ssize_t count) noexcept nogil:
    """Add up in lanes, so that no addition waits for the one before it."""
    cdef double[LANES] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t lane, first = 0
    while first + LANES <= count:
        for lane in range(LANES):
            sums[lane] += left[first + lane] * right[first + lane]
        first += LANES
    for lane in range(first, count):
        sums[0] += left[lane] * right[lane]
    return (
        ((sums[0] + sums[2]) + (sums[4] + sums[6])) + ((sums[1] + sums[3]) + (sums[5] + sums[7]))
    )


def post_screened(
    const floating[:, ::1] X,
    const double[::1] norms,
    const double[::1] weights,
    const double[:, ::1] centers,
    const double[::1] halves,
    const float[:, ::1] estimates,
    int32_t start,
    CostBuffer buffer,
):
    """Post the pairs that could be chosen, for the points from `start` on.

    `halves` holds half of each centre's squared norm. `estimates` holds the inner products with one
    row for each centre, so that the compiler can vectorise the loops over the points.
    """
    cdef Py_ssize_t k = estimates.shape[0], rows = estimates.shape[1], d = X.shape[1]
    cdef float[::1] bounds = np.full(rows, INFINITY, np.float32)
    cdef uint32_t[:, ::1] cheap = np.zeros(((k + 31) // 32, rows), np.uint32)  # one bit a centre
    cdef double[::1] prices = np.empty(k)
    cdef int32_t[::1] clusters = np.empty(k, np.int32)
    cdef Py_ssize_t row, cluster, word, count, point, column, p
    cdef uint32_t bits
    cdef float half, gap
    cdef double bound, exact
    with nogil:
        for cluster in range(k):
            half = <float>halves[cluster]
            for row in range(rows):
                gap = half - estimates[cluster, row]
                bounds[row] = gap if gap < bounds[row] else bounds[row]
        for row in range(rows):
            point = start + row
            bound = max(bounds[row], (buffer.limit_price / weights[point] - norms[point]) / 2)
            bound += (d + 4) * ERROR * (norms[point] + fabs(bound) + UNDERFLOW)
            bounds[row] = <float>bound
        for cluster in range(k):
            half, word, bits = <float>halves[cluster], cluster >> 5, <uint32_t>1 << (cluster & 31)
            for row in range(rows):
                cheap[word, row] |= bits if half - estimates[cluster, row] <= bounds[row] else 0

        for row in range(rows):
            point, count = start + row, 0
            if point + rows < X.shape[0]:  # the next block arrives while this one is priced
                for column in range(0, d, 8):
                    prefetch(&X[point + rows, column])
            for word in range(cheap.shape[0]):
                bits = cheap[word, row]
                while bits:
                    clusters[count] = <int32_t>(32 * word + lowest_bit(bits))
                    bits &= bits - 1
                    count += 1
            for p in range(count):
                cluster = clusters[p]
                exact = halves[cluster] - dot(&X[point, 0], &centers[cluster, 0], d)
                prices[p] = snap(weights[point] * (norms[point] + 2 * exact))
            buffer.post(<int32_t>point, &prices[0], &clusters[0], count)
