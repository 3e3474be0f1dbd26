from libc.stdint cimport int16_t, int32_t


cdef struct Tally:
    # One point's sums by cluster. `listed` holds the `count` clusters whose `seen` flag is set.
    double* sums
    int16_t* seen  # not a char, whose every store would make the compiler reload all pointers
    int32_t* listed
    Py_ssize_t count


cdef inline Tally open_tally(double[::1] zeros) noexcept nogil:
    """Lay out an empty tally for k clusters in 2(k + 1) zeros, which the caller keeps alive."""
    cdef Py_ssize_t room = zeros.shape[0] // 2
    cdef int32_t* listed = <int32_t*>&zeros[room]
    return Tally(&zeros[0], <int16_t*>(listed + room), listed, 0)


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
