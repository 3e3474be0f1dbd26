from libc.stdint cimport int16_t, int32_t


cdef struct SparseAccumulator:
    # One point's sums by cluster. `listed` holds the `count` clusters whose `seen` flag is set.
    double* sums
    int16_t* seen  # not a char, whose every store would make the compiler reload all pointers
    int32_t* listed
    Py_ssize_t count


cdef inline SparseAccumulator open_accumulator(double[::1] zeros) noexcept nogil:
    """Lay out empty sums for k clusters in 2(k + 1) zeros, which the caller keeps alive."""
    cdef Py_ssize_t room = zeros.shape[0] // 2
    cdef int32_t* listed = <int32_t*>&zeros[room]
    return SparseAccumulator(&zeros[0], <int16_t*>(listed + room), listed, 0)


cdef inline void add(SparseAccumulator* accumulator, int32_t cluster, double value) noexcept nogil:
    # No branch, because whether a cluster is new cannot be predicted.
    accumulator.listed[accumulator.count] = cluster
    accumulator.count += 1 - accumulator.seen[cluster]
    accumulator.seen[cluster] = 1
    accumulator.sums[cluster] += value


cdef inline void clear(SparseAccumulator* accumulator) noexcept nogil:
    cdef Py_ssize_t p
    for p in range(accumulator.count):
        accumulator.sums[accumulator.listed[p]] = 0
        accumulator.seen[accumulator.listed[p]] = 0
    accumulator.count = 0
