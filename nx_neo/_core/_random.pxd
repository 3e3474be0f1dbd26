from libc.stdint cimport uint64_t


cdef inline uint64_t scramble(uint64_t bits) noexcept nogil:
    """Mix the bits as SplitMix64 does."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """Draw a number strictly between 0 and 1."""
    state[0] += 0x9E3779B97F4A7C15ULL
    return ((scramble(state[0]) >> 12) + 0.5) * 2.0**-52
