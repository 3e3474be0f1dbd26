"""The passes over sparse entries that SciPy lacks. Every index must be known to be in range.

SciPy adds up duplicates in the order given, so its sums depend on the order of the edges. Its test
of symmetry, a comparison with the transpose, takes a copy of the matrix.
"""

from cpython.exc cimport PyErr_CheckSignals
from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from nx_neo._core._random cimport scramble

import numpy as np


cdef inline int allow_interrupt(int64_t entry) except -1 nogil:
    """Let Ctrl-C through about once in a million entries."""
    if entry & 0xFFFFF == 0xFFFFF:
        with gil:
            PyErr_CheckSignals()
    return 0


def group(const int32_t[::1] keys, const int32_t[::1] others, const floating[::1] values,
          int64_t n_keys):
    """Sort entries stably by key. Return each key's offset, and new `others` and `values`."""
    offsets = np.zeros(n_keys + 2, np.int64)
    sorted_others, sorted_values = np.empty_like(others), np.empty_like(values)
    cdef int64_t[::1] cursor = offsets
    cdef int32_t[::1] others_out = sorted_others
    cdef floating[::1] values_out = sorted_values
    cdef int64_t entry, key, place
    with nogil:
        # Counts go two places up, so that the advancing cursors end as the offsets.
        for entry in range(keys.shape[0]):
            allow_interrupt(entry)
            key = keys[entry]
            cursor[key + 2] += 1
        for key in range(n_keys):
            cursor[key + 2] += cursor[key + 1]
        for entry in range(keys.shape[0]):
            allow_interrupt(entry)
            key = keys[entry]
            place = cursor[key + 1]
            cursor[key + 1] += 1
            others_out[place] = others[entry]
            values_out[place] = values[entry]
    return offsets[:n_keys + 1], sorted_others, sorted_values


cdef int compare_floats(const void* a, const void* b) noexcept nogil:
    return ((<float*>a)[0] > (<float*>b)[0]) - ((<float*>a)[0] < (<float*>b)[0])


cdef int compare_doubles(const void* a, const void* b) noexcept nogil:
    return ((<double*>a)[0] > (<double*>b)[0]) - ((<double*>a)[0] < (<double*>b)[0])


cdef inline floating sorted_sum(floating* values, int64_t count) noexcept nogil:
    """Add in rising order, so that rounding does not depend on the order given."""
    cdef floating total = 0
    cdef int64_t i
    if count > 2:
        if floating is float:
            qsort(values, count, sizeof(float), compare_floats)
        else:
            qsort(values, count, sizeof(double), compare_doubles)
    for i in range(count):
        total += values[i]
    return total


def merge_duplicates(int64_t[::1] indptr, int32_t[::1] indices, floating[::1] values):
    """In sorted rows, sum duplicates and drop zeros in place. Return the entries left."""
    cdef int64_t row, first, entry = 0, kept = 0
    cdef floating total
    with nogil:
        for row in range(indptr.shape[0] - 1):
            while entry < indptr[row + 1]:
                first = entry
                while entry < indptr[row + 1] and indices[entry] == indices[first]:
                    allow_interrupt(entry)
                    entry += 1
                total = sorted_sum(&values[first], entry - first)
                if total != 0:
                    indices[kept] = indices[first]
                    values[kept] = total
                    kept += 1
            indptr[row + 1] = kept
    return kept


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
                allow_interrupt(entry)
                column = indices[entry]
                pair = min(row, column) << 32 | max(row, column)
                memcpy(&bits, &values[entry], sizeof(bits))
                balance += scramble(scramble(pair) + bits) * ((row < column) - (row > column))
    return balance == 0
