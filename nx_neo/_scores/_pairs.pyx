"""Counts of the pairs of nodes that share communities."""

from libc.stdint cimport int64_t


def count_pairs(const int64_t[::1] indptr, const int64_t[::1] communities,
                int64_t listed, const int64_t[::1] twins, int64_t start, int64_t stop,
                const int64_t[::1] offsets, const int64_t[::1] members,
                int64_t[::1] shared, int64_t[::1] met, int64_t[::1] own, int64_t[:, ::1] table):
    """Count the pairs that share a > 0 communities below `listed`, and b from there on.

    They go to table[a, 0] if b is 0, to table[a, 1] if b is a, and otherwise to table[a, 2].

    Rows from `start` to `stop` are paired with themselves and with earlier rows. A row stands for
    `twins[row]` nodes, and holds rising `communities`; `offsets` and `members` are the transpose.
    `shared` and `met` are scratch by row, `own` by community; `shared` and `own` start and end 0.
    """
    cdef int64_t row, other, entry, place, n_met, i, also, pairs, verdict
    with nogil:
        for row in range(start, stop):
            n_met = 0
            for entry in range(indptr[row], indptr[row + 1]):
                if communities[entry] >= listed:
                    own[communities[entry]] = 1
                    continue
                for place in range(offsets[communities[entry]], offsets[communities[entry] + 1]):
                    other = members[place]
                    if other > row:
                        break
                    if shared[other] == 0:
                        met[n_met] = other
                        n_met += 1
                    shared[other] += 1
            for i in range(n_met):
                other, also = met[i], 0
                entry = indptr[other + 1] - 1
                while communities[entry] >= listed:  # ends at the shared one, if not before
                    also += own[communities[entry]]
                    entry -= 1
                pairs = twins[row] * twins[other]
                if other == row:
                    pairs = (pairs - twins[row]) // 2
                verdict = 0 if also == 0 else 1 if also == shared[other] else 2
                table[shared[other], verdict] += pairs
                shared[other] = 0
            for entry in range(indptr[row], indptr[row + 1]):
                own[communities[entry]] = 0
