"""A test of symmetry that, unlike a comparison with the transpose, takes no copy."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from nx_neo._core._random cimport scramble


def is_symmetric(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] values):
    """Say whether a canonical square matrix equals its transpose exactly.

    It compares checksums of the two triangles, which reads memory in order. Triangles that differ
    have the same one by a chance of 2**-64.
    """
    cdef int64_t row, column, entry
    cdef uint64_t bits, pair, balance = 0
    with nogil:
        for row in range(indptr.shape[0] - 1):
            for entry in range(indptr[row], indptr[row + 1]):
                column = indices[entry]
                pair = min(row, column) << 32 | max(row, column)
                memcpy(&bits, &values[entry], sizeof(bits))
                balance += scramble(scramble(pair) + bits) * ((row < column) - (row > column))
    return balance == 0
