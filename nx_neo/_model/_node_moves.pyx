"""Gibbs sampling: each node in turn draws its communities, given those of all other nodes.

Without sampling, it takes the best that it finds. Random numbers depend only on the node and on
the seed of the sweep, so it does not matter which thread visits a node.
"""

cimport cython
from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport qsort

from nx_neo._core._prefetch cimport prefetch
from nx_neo._core._random cimport uniform
from nx_neo._model._choice cimport Candidate, after_flip, as_outlier, flip, unexplained_links
from nx_neo._model._neighbourhood cimport Neighbourhood
from nx_neo._model._state cimport MOST_MEMBERSHIPS, State

# A node whose `margin` is at least so many nats is passed over. It would move in under 2% of its
# visits, and the margin shrinks with each sweep and with each move of a neighbour.
cdef double SAFE_MARGIN = 4
cdef double CERTAIN = 12  # log-odds beyond which it is not worth drawing a random number


cdef int by_falling_links(const void* left, const void* right) noexcept nogil:
    cdef const Candidate* a = <const Candidate*>left
    cdef const Candidate* b = <const Candidate*>right
    return b.links - a.links if a.links != b.links else a.community - b.community


@cython.final
cdef class NodeMover(Neighbourhood):
    """Visits nodes on one thread."""

    cdef bint sampling, may_quit
    cdef double margin  # of the closest decision in this visit, or 0 once the node has moved
    cdef uint64_t seed, random
    cdef char[128] padding  # keeps the next thread's mover out of this one's cache lines

    def begin_sweep(self, uint64_t seed, bint sampling, bint may_quit):
        """Set the rules of the next visits. With `may_quit`, a node may leave all at once."""
        self.seed, self.sampling, self.may_quit = seed, sampling, may_quit

    def sweep(self):
        """Visit all nodes, and move each before the next one chooses."""
        cdef int32_t row[MOST_MEMBERSHIPS]
        cdef int32_t i, count
        with nogil:
            for i in range(self.state.n):
                if (count := self.visit(i, row)) >= 0:
                    self.state.move(i, row, count)

    def propose(self, const int32_t[::1] nodes, int32_t[::1] counts, int32_t[:, ::1] rows):
        """Visit the `nodes` and move none. Write the results of `visit`, for `apply_moves`."""
        cdef Py_ssize_t p
        with nogil:
            for p in range(nodes.shape[0]):
                if p + 4 < nodes.shape[0] and self.state.margin[nodes[p + 4]] < SAFE_MARGIN:
                    prefetch(&self.state.indices[self.state.indptr[nodes[p + 4]]])
                counts[p] = self.visit(nodes[p], &rows[p, 0])

    cdef int32_t visit(self, int32_t i, int32_t* row) noexcept nogil:
        """Choose for node i. Write its new communities and return their number, or return −1."""
        cdef int32_t _, held = self.state.rows.nodes[i].count
        if self.state.margin[i] >= SAFE_MARGIN:
            self.state.margin[i] -= 0.5
            return -1
        self.read(i)
        self.random = self.seed + <uint64_t>i * 0xD1342543DE82EF95ULL
        self.margin = SAFE_MARGIN + self.choice.degree
        if self.listed > held:
            for _ in range(min(held, 2)):
                self.swap_one()
        self.flip_each()
        # The next two moves have no reverse, so they would bias a sample.
        if not self.sampling and self.choice.count == 0 and self.listed > 1:
            self.join_several()
        elif not self.sampling and self.choice.count > 1 and self.may_quit:
            if self.accepts(as_outlier(&self.choice)):
                self.leave_from(0)
        self.state.margin[i] = self.margin
        return self.write_row(row) if self.margin == 0 else -1

    cdef void flip_each(self) noexcept nogil:
        """Offer to join each candidate, or to leave it."""
        cdef int32_t p, q
        for p in range(self.listed):
            if self.sampling:  # in random order, since its own communities first would be a bias
                q = p + <int32_t>(uniform(&self.random) * (self.listed - p))
                self.candidates[p], self.candidates[q] = self.candidates[q], self.candidates[p]
            if self.candidates[p].held or self.choice.count < self.most:
                if self.accepts(after_flip(&self.choice, &self.candidates[p])):
                    flip(&self.choice, &self.candidates[p])

    cdef bint accepts(self, double proposed) noexcept nogil:
        """Decide between the current objective and a proposed one; if sampling, by their odds."""
        cdef double gain = proposed - self.objective, u
        self.margin = min(self.margin, fabs(gain))
        if self.sampling and fabs(gain) < CERTAIN:
            u = uniform(&self.random)
            gain += log(u / (1 - u))
        if gain > 0:
            self.objective, self.margin = proposed, 0
        return gain > 0

    cdef void swap_one(self) noexcept nogil:
        """Give up one community at random, and choose one in its place, which may be the same.

        To take the greatest of objectives with Gumbel noise added is to draw one by its odds.
        """
        cdef int32_t p, old = 0, rank = <int32_t>(uniform(&self.random) * self.choice.count)
        for old in range(self.listed):
            rank -= self.candidates[old].held
            if rank < 0:
                break
        cdef int32_t best = -1, least_links = self.candidates[old].links // 2
        cdef double proposed, noisy, top = -INFINITY, before = self.objective
        for p in range(self.listed):
            if p == old or self.candidates[p].held or self.candidates[p].links < least_links:
                continue
            if best < 0:  # leave only now that there is an alternative
                flip(&self.choice, &self.candidates[old])
                best, top = old, before + self.gumbel()
            proposed = after_flip(&self.choice, &self.candidates[p])
            self.margin = min(self.margin, fabs(proposed - before))
            if proposed > top - CERTAIN and (noisy := proposed + self.gumbel()) > top:
                best, top, self.objective, self.margin = p, noisy, proposed, 0
        if best >= 0:
            flip(&self.choice, &self.candidates[best])

    cdef inline double gumbel(self) noexcept nogil:
        return -log(-log(uniform(&self.random))) if self.sampling else 0

    cdef void join_several(self) noexcept nogil:
        """Offer an outlier its best-linked communities at once, as each alone may not pay."""
        cdef int32_t p, best_length = 0
        cdef double best = -INFINITY, proposed
        qsort(self.candidates, self.listed, sizeof(Candidate), by_falling_links)
        for p in range(self.listed):
            if self.choice.count == self.most:
                break
            if 2 * unexplained_links(&self.choice, &self.candidates[p]) <= self.candidates[p].links:
                continue
            proposed = after_flip(&self.choice, &self.candidates[p])
            flip(&self.choice, &self.candidates[p])
            if p and proposed > best:
                best, best_length = proposed, p + 1
        self.leave_from(best_length if self.accepts(best) else 0)

    cdef void leave_from(self, int32_t first) noexcept nogil:
        """Leave the candidates from this place in the list on."""
        cdef int32_t p
        for p in range(first, self.listed):
            if self.candidates[p].held:
                flip(&self.choice, &self.candidates[p])

    cdef int32_t write_row(self, int32_t* row) noexcept nogil:
        """Write the communities held, by insertion sort, and return their number."""
        cdef int32_t p, place, count = 0
        for p in range(self.listed):
            if self.candidates[p].held:
                place = count
                while place and row[place - 1] > self.candidates[p].community:
                    row[place] = row[place - 1]
                    place -= 1
                row[place] = self.candidates[p].community
                count += 1
        return count


def apply_moves(
    State state, const int32_t[::1] nodes, const int32_t[::1] counts, const int32_t[:, ::1] rows
):
    """Make the moves that `NodeMover.propose` has written, in order."""
    cdef Py_ssize_t p
    with nogil:
        for p in range(nodes.shape[0]):
            if counts[p] >= 0:
                state.move(nodes[p], &rows[p, 0], counts[p])
