from libc.stdint cimport int32_t, int64_t


cdef extern from *:
    """
    #if defined(__GNUC__) || defined(__clang__)
    /* Without the empty statement, GCC drops a function that does nothing but prefetch. */
    #define nx_neo_prefetch(at) do { __builtin_prefetch(at); __asm__ volatile(""); } while (0)
    #else
    #define nx_neo_prefetch(at) ((void)(at))
    #endif
    """
    void prefetch "nx_neo_prefetch"(const void* address) noexcept nogil


cdef inline void prefetch_row(
    const void* table, size_t width, const int32_t* indices, int64_t start, int64_t stop
) noexcept nogil:
    """Start loading the table's items for all neighbours in a row, so the misses overlap."""
    cdef int64_t entry
    for entry in range(start, stop):
        prefetch(<const char*>table + width * <size_t>indices[entry])
