"""Each member's edge weight, split into what stays in its community and what leaves."""

from libc.stdint cimport int32_t, int64_t, uint8_t

# A hub looks its fellow members up if they are this many times fewer than its neighbours.
cdef int64_t LOOKUP_COST = 16
# A difference below this share of the degree has lost too many digits to be kept.
cdef double CANCELLED = 1e-4


cdef inline double weight_to(const int32_t* neighbours, const double* weights, int64_t count,
                             int32_t node) noexcept nogil:
    cdef int64_t low = 0, high = count, middle
    while low < high:
        middle = (low + high) // 2
        if neighbours[middle] < node:
            low = middle + 1
        else:
            high = middle
    return weights[low] if low < count and neighbours[low] == node else 0


def split_degrees(const int64_t[::1] indptr, const int32_t[::1] indices,
                  const double[::1] weights, const double[::1] degree,
                  const int64_t[::1] offsets, const int32_t[::1] members,
                  uint8_t[::1] is_member, double[::1] inside, double[::1] outside):
    """Add to `inside` and `outside`, which go by place in `members`.

    The graph's rows are sorted, and `offsets` delimits the communities in `members`.
    `is_member` is scratch by node, which starts and ends 0.
    """
    cdef int64_t community, first, last, place, other, entry, start, count
    cdef int32_t node
    with nogil:
        for community in range(offsets.shape[0] - 1):
            first, last = offsets[community], offsets[community + 1]
            for place in range(first, last):
                is_member[members[place]] = 1
            for place in range(first, last):
                node = members[place]
                start, count = indptr[node], indptr[node + 1] - indptr[node]
                if count > LOOKUP_COST * (last - first):
                    for other in range(first, last):
                        inside[place] += weight_to(
                            &indices[start], &weights[start], count, members[other]
                        )
                    outside[place] = degree[node] - inside[place]
                    if outside[place] > CANCELLED * degree[node]:
                        continue
                    inside[place] = outside[place] = 0
                for entry in range(start, start + count):
                    if is_member[indices[entry]]:
                        inside[place] += weights[entry]
                    else:
                        outside[place] += weights[entry]
            for place in range(first, last):
                is_member[members[place]] = 0
