"""Products of any size, so that a sum of many logarithms costs only one call of `log`."""

from libc.math cimport M_LN2, log
from libc.stdint cimport int64_t, uint64_t

cdef enum:
    FACTORS = 8  # so many rates can be multiplied without overflow

ctypedef fused Real:
    float
    double


cdef struct Product:
    # The number mantissa · 2^exponent.
    double mantissa
    int64_t exponent


cdef union Bits:
    double value
    uint64_t word


cdef inline void multiply(Product* product, double factor) noexcept nogil:
    """Multiply by a positive factor. This is `frexp`, without the call."""
    cdef Bits bits
    bits.value = product.mantissa * factor
    product.exponent += <int64_t>(bits.word >> 52) - 1023
    bits.word = bits.word & 0x000FFFFFFFFFFFFFULL | 0x3FF0000000000000ULL
    product.mantissa = bits.value


cdef inline void multiply_row(
    Product* product, double shift, const Real* x, Py_ssize_t count
) noexcept nogil:
    """Multiply by shift + x for each x."""
    cdef double even, odd
    cdef Py_ssize_t p
    while count >= FACTORS:
        even = ((shift + x[0]) * (shift + x[2])) * ((shift + x[4]) * (shift + x[6]))
        odd = ((shift + x[1]) * (shift + x[3])) * ((shift + x[5]) * (shift + x[7]))
        multiply(product, even * odd)
        x += FACTORS
        count -= FACTORS
    even = 1
    for p in range(count):
        even *= shift + x[p]
    multiply(product, even)


cdef inline double logarithm(Product product) noexcept nogil:
    return log(product.mantissa) + M_LN2 * product.exponent
