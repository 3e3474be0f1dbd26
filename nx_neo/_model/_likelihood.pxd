"""What the model's kernels share. model.py defines the terms."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t

cdef enum:
    # A node with more communities is searched for one, not scanned: no hub costs its square.
    SCANNED_COMMUNITIES = 32


cdef struct Shares:
    # The background's shares q of one node's edges: how many are 1, and moments of the others.
    double whole, total, squares


cdef inline void count_share(Shares* shares, double q, double sign) noexcept nogil:
    if q == 1:
        shares.whole += sign
    else:
        shares.total += sign * q
        shares.squares += sign * q * q


cdef inline double leak_gain(const Shares* shares, double ratio) noexcept nogil:
    """Return Σ log(1 + (ratio − 1)·q), the gain from multiplying a node's leak by `ratio`.

    Shares below 1 count as equal ones with the same two moments, so this takes constant time.
    """
    cdef double gain = shares.whole * log(ratio), q
    if shares.squares < 1e-12 or shares.total < 1e-12:
        return gain + shares.total * (ratio - 1)
    q = min(shares.squares / shares.total, 1.0)
    return gain + shares.total / q * log(1 + (ratio - 1) * q)


cdef inline int64_t position(const int32_t* row, int64_t length, int32_t item) noexcept nogil:
    """Return where a sorted row holds `item`, or −1."""
    cdef int64_t low = 0, high = length, middle
    while low < high:
        middle = (low + high) // 2
        if row[middle] < item:
            low = middle + 1
        else:
            high = middle
    return low if low < length and row[low] == item else -1


cdef inline void* allocate(list owner, size_t size) except NULL:
    """Return uninitialised memory that lives as long as `owner`."""
    import numpy
    cdef unsigned char[::1] memory = numpy.empty(size + 1, numpy.uint8)
    owner.append(memory)
    return &memory[0]
