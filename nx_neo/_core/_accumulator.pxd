# Adds up values by cluster, and is cleared in time proportional to the clusters that it has met.

from libc.stdint cimport int16_t, int32_t

from nx_neo._core._memory cimport allocate


cdef struct SparseAccumulator:
    # `sums` and `seen` are by cluster. `listed` holds the `count` clusters that have been seen.
    double* sums
    int16_t* seen  # not a char, whose every store would make the compiler reload all pointers
    int32_t* listed
    Py_ssize_t count


cdef inline SparseAccumulator open_accumulator(list owner, Py_ssize_t k):
    """Return empty sums for k clusters, in memory that lives as long as `owner`."""
    cdef Py_ssize_t room = k + 1  # `add` writes one place past the clusters that are listed
    cdef size_t width = sizeof(double) + sizeof(int32_t) + sizeof(int16_t)
    cdef double* sums = <double*>allocate(owner, room * width)
    cdef int32_t* listed = <int32_t*>(sums + room)
    return SparseAccumulator(sums, <int16_t*>(listed + room), listed, 0)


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
