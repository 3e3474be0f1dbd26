"""Finds communities that are near copies of others."""

from libc.stdint cimport int32_t, int64_t

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


def match_duplicates(
    memberships, double similarity, int32_t[::1] matches, int32_t start, int32_t stop
):
    """Give each community of a block another with a Jaccard similarity above `similarity`."""
    cdef const int64_t[::1] indptr = memberships.indptr, offsets = memberships.by_cluster[0]
    cdef const int32_t[::1] clusters = memberships.clusters, members = memberships.by_cluster[1]
    cdef const int64_t[::1] sizes = memberships.sizes
    memory = []
    cdef SparseAccumulator shared = open_accumulator(memory, memberships.k)
    cdef int64_t size, seen, band, m, p
    cdef int32_t cluster, other, node
    cdef double most, least, greatest, allowed_misses, union_size
    with nogil:
        for cluster in range(start, stop):
            size, seen, most, band = sizes[cluster], 0, 0, 1
            least, greatest = similarity * size, size / similarity
            allowed_misses = size - least
            # A copy misses few members, so the count stops once every other community has missed
            # too many. Members with few communities cost least, so they are counted first.
            while seen < size and seen - most <= allowed_misses:
                for m in range(offsets[cluster], offsets[cluster + 1]):
                    node = members[m]
                    if not band <= indptr[node + 1] - indptr[node] < 3 * band:
                        continue
                    for p in range(indptr[node], indptr[node + 1]):
                        other = clusters[p]
                        if least < sizes[other] < greatest and other != cluster:
                            add(&shared, other, 1)
                            most = max(most, shared.sums[other])
                    seen += 1
                    if seen - most > allowed_misses:
                        break
                band *= 3
            for p in range(shared.count):
                other = shared.listed[p]
                union_size = size + sizes[other] - shared.sums[other]
                if shared.sums[other] > similarity * union_size:
                    matches[cluster] = other
            clear(&shared)
