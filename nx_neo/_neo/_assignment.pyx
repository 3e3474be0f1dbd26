"""The passes over priced pairs that the two-step selection is made of."""

cimport cython

import numpy as np

cdef Py_ssize_t BUFFER_PAIRS = 8192


@cython.final
cdef class CostBuffer:
    """Where one thread writes down prices, one point at a time.

    It records each point's cheapest pair, and hands the top_k those of its other pairs that
    are under the top_k's limit.
    """

    def __init__(self, top_k):
        self.top_k = top_k
        self.first_prices = top_k.first_prices
        self.first_clusters = top_k.first_clusters
        self.prices = np.empty(BUFFER_PAIRS)
        self.pairs = np.empty(BUFFER_PAIRS, np.int64)
        self.limit_price, self.limit_pair = top_k.limit

    cdef int post(
        self, int32_t point, const double* prices, const int32_t* clusters, Py_ssize_t count
    ) except -1 nogil:
        """Record all the pairs on offer to a point. NULL stands for clusters 0, 1, 2 and so on."""
        cdef Py_ssize_t p, first = 0
        cdef int32_t cluster
        if count == 0:
            return 0
        for p in range(1, count):
            if prices[p] < prices[first] or (
                clusters != NULL and prices[p] == prices[first] and clusters[p] < clusters[first]
            ):
                first = p
        self.first_prices[point] = prices[first]
        self.first_clusters[point] = clusters[first] if clusters != NULL else <int32_t>first

        for p in range(count):
            cluster = clusters[p] if clusters != NULL else <int32_t>p
            if p != first and wanted(self, prices[p], point, cluster):
                self.prices[self.count] = prices[p]
                self.pairs[self.count] = pack(point, cluster)
                self.count += 1
                if self.count == BUFFER_PAIRS:
                    with gil:
                        self.flush()
        return 0

    cpdef flush(self):
        """Hand over the pairs held, and learn the top_k's new limit."""
        self.top_k.absorb(
            np.array(self.prices[:self.count]), np.array(self.pairs[:self.count])
        )
        self.count = 0
        self.limit_price, self.limit_pair = self.top_k.limit

    def post_listed(
        self,
        const int64_t[::1] indptr,
        const int32_t[::1] clusters,
        const double[::1] prices,
        int32_t start,
        int32_t stop,
    ):
        """Post rows `start` to `stop` of a sparse table of prices."""
        cdef int32_t point
        cdef int64_t row, count
        with nogil:
            for point in range(start, stop):
                row = indptr[point]
                count = indptr[point + 1] - row
                if count:
                    self.post(point, &prices[row], &clusters[row], count)


def keep_up_to(
    const double[::1] prices,
    const int64_t[::1] pairs,
    double last_price,
    int64_t last_pair,
    Py_ssize_t count,
):
    """Return the prices and pairs of the `count` pairs that are no dearer than the last one."""
    # One slot to spare lets the loop write first and decide afterwards, without a branch.
    kept_prices, kept_pairs = np.empty(count + 1), np.empty(count + 1, np.int64)
    cdef double[::1] out_prices = kept_prices
    cdef int64_t[::1] out_pairs = kept_pairs
    cdef Py_ssize_t p, kept = 0
    with nogil:
        for p in range(prices.shape[0]):
            out_prices[kept] = prices[p]
            out_pairs[kept] = pairs[p]
            kept += (prices[p] < last_price) | ((prices[p] == last_price) & (pairs[p] <= last_pair))
    return kept_prices[:count], kept_pairs[:count]


def merge_pairs(const int32_t[::1] firsts, const int64_t[::1] others):
    """Unpack sorted `others` together with each point's cluster in `firsts`, where -1 is none."""
    cdef Py_ssize_t n = firsts.shape[0], point, p = 0, count = 0
    offsets, columns = np.zeros(n + 1, np.int64), np.empty(n + others.shape[0], np.int32)
    cdef int64_t[::1] indptr = offsets
    cdef int32_t[::1] clusters = columns
    cdef int32_t first
    with nogil:
        for point in range(n):
            first = firsts[point]
            while p < others.shape[0] and others[p] >> 32 == point:
                if 0 <= first < <int32_t>others[p]:
                    clusters[count], first = first, -1
                    count += 1
                clusters[count] = <int32_t>others[p]
                count += 1
                p += 1
            if first >= 0:
                clusters[count] = first
                count += 1
            indptr[point + 1] = count
    return offsets, columns[:count]
