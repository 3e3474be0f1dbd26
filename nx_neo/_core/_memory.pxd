cdef inline void* allocate(list owner, size_t size) except NULL:
    """Return zeroed memory that lives as long as `owner`."""
    import numpy
    cdef unsigned char[::1] memory = numpy.zeros(size + 1, numpy.uint8)
    owner.append(memory)
    return &memory[0]
