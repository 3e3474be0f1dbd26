"""Counts of the pairs of nodes that share communities."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t

import numpy as np


def count_pairs(cover, int64_t listed, const int64_t[::1] twins):
    """Count the pairs that share a > 0 communities below `listed`, and b from there on.

    Return a table that has them at [a, 0] if b is 0, at [a, 1] if b is a, and otherwise at [a, 2].
    Each point of the `Memberships` in `cover` stands for so many nodes as `twins` says.
    """
    cdef const int64_t[::1] indptr = cover.indptr, offsets = cover.by_cluster[0]
    cdef const int32_t[::1] communities = cover.clusters, members = cover.by_cluster[1]
    cdef int64_t[:, ::1] table = np.zeros((cover.counts.max() + 1, 3), np.int64)
    cdef int64_t[::1] shared = np.zeros(cover.n, np.int64), met = np.zeros(cover.n, np.int64)
    cdef int64_t[::1] holder = np.full(cover.k, -1, np.int64)  # the latest point in each community
    cdef int64_t point, other, entry, place, n_met, i, also, pairs, verdict
    for point in range(twins.shape[0]):
        PyErr_CheckSignals()
        # List the points up to this one that it meets in a listed community, and how often.
        n_met = 0
        for entry in range(indptr[point], indptr[point + 1]):
            holder[communities[entry]] = point
            if communities[entry] >= listed:
                continue
            for place in range(offsets[communities[entry]], offsets[communities[entry] + 1]):
                other = members[place]
                if other > point:
                    break
                if shared[other] == 0:
                    met[n_met] = other
                    n_met += 1
                shared[other] += 1
        for i in range(n_met):
            other, also = met[i], 0
            entry = indptr[other + 1] - 1
            while communities[entry] >= listed:  # ends at the shared one, if not before
                also += holder[communities[entry]] == point
                entry -= 1
            pairs = twins[point] * twins[other]
            if other == point:
                pairs = (pairs - twins[point]) // 2
            verdict = 0 if also == 0 else 1 if also == shared[other] else 2
            table[shared[other], verdict] += pairs
            shared[other] = 0
    return np.asarray(table)
