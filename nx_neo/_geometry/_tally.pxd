from libc.stdint cimport int16_t, int32_t


cdef struct Tally:
    # One point's sums by cluster. `listed` holds the `count` clusters whose `seen` flag is set.
    double* sums
    int16_t* seen  # not a char, whose every store would make the compiler reload all pointers
    int32_t* listed
    Py_ssize_t count


cdef inline object open_tally(Tally* tally, Py_ssize_t k):
    """Set up an empty tally for k clusters, and return the owner of its memory."""
    memory = bytearray(14 * (k + 1))
    cdef char* start = memory
    tally.sums = <double*>start
    tally.listed = <int32_t*>(start + 8 * (k + 1))
    tally.seen = <int16_t*>(start + 12 * (k + 1))
    tally.count = 0
    return memory


cdef inline void add(Tally* tally, int32_t cluster, double value) noexcept nogil:
    # No branch, because whether a cluster is new cannot be predicted.
    tally.listed[tally.count] = cluster
    tally.count += 1 - tally.seen[cluster]
    tally.seen[cluster] = 1
    tally.sums[cluster] += value


cdef inline void clear(Tally* tally) noexcept nogil:
    cdef Py_ssize_t p
    for p in range(tally.count):
        tally.sums[tally.listed[p]] = 0
        tally.seen[tally.listed[p]] = 0
    tally.count = 0
