from libc.stdint cimport int32_t, int64_t

from nx_neo._core._accumulator cimport SparseAccumulator, add
from nx_neo._core._prefetch cimport prefetch_row


cdef enum:
    AHEAD = 64  # entries between asking for a neighbour's clusters and using them


cdef class Links:
    cdef const int64_t[::1] indptr, member_indptr
    cdef const int32_t[::1] indices, member_clusters
    cdef const double[::1] values
    cdef const int32_t[:, ::1] short_rows
    cdef SparseAccumulator accumulator
    cdef list memory


cdef inline SparseAccumulator gather(Links links, int32_t point) noexcept nogil:
    """Return a point's links by cluster, which the caller must clear."""
    cdef SparseAccumulator accumulator = links.accumulator
    cdef int64_t entry, p, start = links.indptr[point], stop = links.indptr[point + 1]
    cdef int32_t neighbour
    if stop + AHEAD <= links.indices.shape[0]:
        prefetch_row(&links.short_rows[0, 0], 8, &links.indices[0], start + AHEAD, stop + AHEAD)
    for entry in range(start, stop):
        neighbour = links.indices[entry]
        if links.short_rows[neighbour, 0] >= 0:
            add(&accumulator, links.short_rows[neighbour, 0], links.values[entry])
            if links.short_rows[neighbour, 1] >= 0:
                add(&accumulator, links.short_rows[neighbour, 1], links.values[entry])
        else:
            for p in range(links.member_indptr[neighbour], links.member_indptr[neighbour + 1]):
                add(&accumulator, links.member_clusters[p], links.values[entry])
    return accumulator
