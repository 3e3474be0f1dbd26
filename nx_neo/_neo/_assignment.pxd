from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy


cdef class CostBuffer:
    cdef object top_k
    cdef double[::1] first_prices
    cdef int32_t[::1] first_clusters
    cdef double[::1] prices
    cdef int64_t[::1] pairs
    cdef Py_ssize_t count
    cdef double limit_price
    cdef int64_t limit_pair

    cdef int post(
        self, int32_t point, const double* prices, const int32_t* clusters, Py_ssize_t count
    ) except -1 nogil
    cpdef flush(self)


cdef inline int64_t pack(int32_t point, int32_t cluster) noexcept nogil:
    return (<int64_t>point << 32) | cluster


cdef inline bint wanted(
    CostBuffer buffer, double price, int32_t point, int32_t cluster
) noexcept nogil:
    """Whether a pair could still be among the cheapest."""
    return price < buffer.limit_price or (
        price == buffer.limit_price and pack(point, cluster) < buffer.limit_pair
    )


cdef inline double snap(double price) noexcept nogil:
    """Round to 40 bits, so that prices that are equal on paper tie in spite of rounding errors."""
    cdef uint64_t bits
    memcpy(&bits, &price, 8)
    bits = (bits + 2048) >> 12 << 12
    memcpy(&price, &bits, 8)
    return price
