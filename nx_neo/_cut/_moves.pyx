"""Changes of single memberships, each judged by its exact effect on the normalized cut."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np

from nx_neo._core._memory cimport allocate
from nx_neo._cut import limits

# A move must gain more than rounding errors can, or two moves could undo each other for ever.
cdef double NOISE = 1e-13


cdef struct Mark:
    uint32_t communities  # bit c % 32 is set for each community c of the node
    int32_t search  # the search of `disconnects` that has reached the node, plus 1


cdef inline uint64_t fingerprint(int32_t node) noexcept nogil:
    """Scatter the bits of a node's number, as SplitMix64 does."""
    cdef uint64_t bits = (<uint64_t>node + 1) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


@cython.final
cdef class MoveState:
    """A fixed set of candidate pairs, of which some are memberships.

    It keeps links(i, C) of every candidate up to date, so the worth of a pair costs O(1) and
    flipping one costs the node's degree. No move leaves a community fewer than two members, or
    breaks the `Rules`.
    """

    cdef const int64_t[::1] indptr, rows
    cdef const int32_t[::1] indices, points, clusters
    cdef const double[::1] weights, degrees, loops
    cdef const uint8_t[::1] frozen
    cdef int64_t least, most, giant, reach
    cdef bint guided
    cdef uint64_t[::1] fingerprints  # of each community: the exclusive or of its members' own
    cdef Mark* marks
    cdef list memory
    # For `disconnects`: the nodes reached, a union-find of the searches, and their queued nodes.
    cdef int32_t[::1] queue, parent, waiting
    cdef double majority
    cdef double[::1] links, volumes, inner
    cdef int64_t[::1] counts, sizes
    cdef uint8_t[::1] member, pinned
    cdef readonly int64_t slack  # how many more nodes may become outliers

    def __init__(self, graph, candidates, member, links, frozen, pinned, rules):
        state, pairs = candidates.state, candidates.pairs
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees, self.loops = graph.degree, graph.loops
        self.rows, self.points, self.clusters = pairs.indptr, pairs.points, pairs.clusters
        self.member, self.links = member, links
        self.volumes, self.inner = state.volumes.copy(), state.inner.copy()
        self.counts, self.sizes = state.memberships.counts.copy(), state.memberships.sizes.copy()
        self.frozen, self.pinned, self.majority = frozen, pinned, limits.MAJORITY
        self.least, self.most, self.giant = max(rules.sizes.start, 2), rules.most, rules.giant
        self.slack = np.count_nonzero(state.memberships.counts) - rules.budget.covered
        self.guided, self.fingerprints = rules.guided, np.zeros(pairs.k, np.uint64)
        cdef int64_t pair
        self.memory = []
        self.reach = graph.n if rules.guided else limits.REACH
        self.marks = <Mark*>allocate(self.memory, graph.n * sizeof(Mark))
        self.queue, self.parent, self.waiting = np.empty((3, graph.n), np.int32)
        for pair in range(self.member.shape[0]):
            self.mark(pair)
            if self.guided and self.member[pair]:
                self.fingerprints[self.clusters[pair]] ^= fingerprint(self.points[pair])

    cdef inline void mark(self, int64_t pair) noexcept nogil:
        cdef uint32_t bit = <uint32_t>self.member[pair] << (self.clusters[pair] & 31)
        self.marks[self.points[pair]].communities |= bit

    cdef inline double worth(self, int64_t pair) noexcept nogil:
        """By how much the cut is lower with the pair than without; infinite if it cannot flip."""
        if self.pinned[pair]:
            return INFINITY
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair]
        cdef double degree = self.degrees[node], volume = self.volumes[cluster]
        cdef double excess = 2 * self.links[pair] - degree * self.inner[cluster] / volume
        if not self.member[pair]:
            if self.frozen[cluster] or self.links[pair] <= NOISE * degree:
                return -INFINITY
            if self.sizes[cluster] >= self.giant and (
                self.sizes[cluster] >= self.most or not self.plainly_belongs(pair)
            ):
                return -INFINITY
            return (excess + self.loops[node]) / (volume + degree)
        if self.frozen[cluster] or self.sizes[cluster] <= self.least or volume <= degree:
            return INFINITY
        return (excess - self.loops[node]) / (volume - degree)

    cdef bint plainly_belongs(self, int64_t pair) noexcept nogil:
        """Whether most of the node's edges go there, and more than into any of its communities."""
        cdef int32_t node = self.points[pair]
        cdef int64_t other
        if self.links[pair] <= self.majority * self.degrees[node]:
            return False
        for other in range(self.rows[node], self.rows[node + 1]):
            if self.member[other] and self.links[other] >= self.links[pair]:
                return False
        return True

    cdef inline int64_t find(self, int32_t node, int32_t cluster) noexcept nogil:
        """The position of a candidate pair, or -1."""
        cdef int64_t pair = self.rows[node], count = self.rows[node + 1] - pair
        if count == 0:
            return -1
        while count > 1:
            pair += (count >> 1) * (self.clusters[pair + (count >> 1)] <= cluster)
            count -= count >> 1
        return pair if self.clusters[pair] == cluster else -1

    cdef inline bint holds(self, int32_t node, int32_t cluster) noexcept nogil:
        if not self.marks[node].communities >> (cluster & 31) & 1:
            return False
        if self.sizes.shape[0] <= 32:  # no two communities share a bit
            return True
        cdef int64_t pair = self.find(node, cluster)
        return pair >= 0 and self.member[pair]

    cdef inline bint may_join(self, int64_t pair) noexcept nogil:
        """Whether the node may take this membership on top of those that it has."""
        cdef int32_t node = self.points[pair]
        if not self.guided:
            return True
        if self.counts[node] and self.indptr[node + 1] - self.indptr[node] == 1:
            return False
        return not self.makes_copy(pair)

    cdef inline bint may_leave(self, int64_t pair) noexcept nogil:
        """Whether the community is still sound without this member."""
        return not (self.guided and self.makes_copy(pair)) and not self.disconnects(pair)

    cdef bint makes_copy(self, int64_t pair) noexcept nogil:
        """Whether flipping the pair would make its community the same set as another."""
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair], witness = node
        cdef uint64_t after = self.fingerprints[cluster] ^ fingerprint(node)
        cdef int64_t entry, other
        # A copy holds every member, so the communities of any one member are enough to compare.
        if self.member[pair]:
            for entry in range(self.indptr[node], self.indptr[node + 1]):
                witness = self.indices[entry]
                if witness != node and self.holds(witness, cluster):
                    break
            else:
                for other in range(self.fingerprints.shape[0]):
                    if self.fingerprints[other] == after:
                        return True
                return False
        for other in range(self.rows[witness], self.rows[witness + 1]):
            if self.fingerprints[self.clusters[other]] == after:
                return True
        return False

    cdef bint disconnects(self, int64_t pair) noexcept nogil:
        """Whether some of the member's neighbours in the community are connected only through it.

        A breadth-first search starts from each of those neighbours, and searches that meet are
        united. The answer is known once one search is left or one runs out of nodes, which is
        usually long before the whole community has been seen. A search that is still undecided
        after `reach` more nodes answers yes, and pins the pair so that it is not repeated.
        """
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair]
        cdef int32_t head = 0, tail = 0, searches, current, other, ours, theirs
        cdef int64_t entry
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            other = self.indices[entry]
            if other != node and self.holds(other, cluster):
                self.marks[other].search, self.parent[tail] = tail + 1, tail
                self.queue[tail], self.waiting[tail] = other, 1
                tail += 1
        searches = tail
        cdef int64_t reach = self.reach + tail
        while searches > 1 and head < reach:
            current = self.queue[head]
            ours = self.root(self.marks[current].search - 1)
            head += 1
            for entry in range(self.indptr[current], self.indptr[current + 1]):
                other = self.indices[entry]
                if self.marks[other].search:
                    if (theirs := self.root(self.marks[other].search - 1)) != ours:
                        self.parent[theirs] = ours
                        self.waiting[ours] += self.waiting[theirs]
                        searches -= 1
                        if searches == 1:
                            break
                elif other != node and self.holds(other, cluster):
                    self.marks[other].search, self.queue[tail] = ours + 1, other
                    self.waiting[ours] += 1
                    tail += 1
            self.waiting[ours] -= 1
            if self.waiting[ours] == 0:
                break
        self.pinned[pair] = searches > 1 and head == reach
        for head in range(tail):
            self.marks[self.queue[head]].search = 0
        return searches > 1

    cdef inline int32_t root(self, int32_t search) noexcept nogil:
        while self.parent[search] != search:
            self.parent[search] = self.parent[self.parent[search]]
            search = self.parent[search]
        return search

    cdef void flip(self, int64_t pair) noexcept nogil:
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair]
        cdef int sign = -1 if self.member[pair] else 1
        cdef int64_t entry, other
        self.member[pair] = sign > 0
        self.inner[cluster] += sign * 2 * self.links[pair] + self.loops[node]
        self.volumes[cluster] += sign * self.degrees[node]
        self.sizes[cluster] += sign
        self.fingerprints[cluster] ^= fingerprint(node)
        self.slack += (self.counts[node] == 0) - (self.counts[node] + sign == 0)
        self.counts[node] += sign
        self.marks[node].communities = 0
        for other in range(self.rows[node], self.rows[node + 1]):
            self.mark(other)
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            other = self.find(self.indices[entry], cluster)
            if other >= 0:
                self.links[other] += sign * self.weights[entry]

    def relocate(self, double[::1] worths):
        """Trade each node's worst membership for its best candidate, where that is a gain.

        Return the fall of the cut, and leave the worth of each pair in `worths`.
        """
        cdef int32_t node
        cdef int64_t pair, best, worst
        cdef double most, least, fall = 0
        with nogil:
            for node in range(self.counts.shape[0]):
                most, least, best, worst = -INFINITY, INFINITY, 0, 0
                for pair in range(self.rows[node], self.rows[node + 1]):
                    worths[pair] = self.worth(pair)
                    if self.member[pair]:
                        if worths[pair] < least:
                            least, worst = worths[pair], pair
                    elif worths[pair] > most:
                        most, best = worths[pair], pair
                if most - least > NOISE and self.may_leave(worst) and not (
                    self.guided and self.makes_copy(best)
                ):
                    self.flip(best)
                    self.flip(worst)
                    fall += most - least
        return fall

    def exchange(self, const int64_t[::1] entering, const int64_t[::1] leaving):
        """Swap candidates for members, in the order given, and return the fall of the cut."""
        cdef Py_ssize_t e = 0, v = 0
        cdef double gain, loss, fall = 0
        cdef int32_t joiner, leaver
        cdef bint recheck
        with nogil:
            while e < entering.shape[0] and v < leaving.shape[0]:
                joiner, leaver = self.points[entering[e]], self.points[leaving[v]]
                gain, loss = self.worth(entering[e]), self.worth(leaving[v])
                if gain == -INFINITY or not self.may_join(entering[e]):
                    e += 1
                    continue
                if loss == INFINITY or (
                    self.counts[leaver] == 1
                    and self.slack <= 0
                    and self.counts[joiner] > 0
                ) or (gain - loss > NOISE and not self.may_leave(leaving[v])):
                    v += 1
                    continue
                if gain - loss > NOISE:
                    self.flip(entering[e])
                    loss = self.worth(leaving[v])  # it has changed if the community is the same
                    recheck = self.guided or self.clusters[entering[e]] == self.clusters[leaving[v]]
                    if gain - loss > NOISE and (not recheck or self.may_leave(leaving[v])):
                        self.flip(leaving[v])
                        fall += gain - loss
                    else:
                        self.flip(entering[e])
                e += 1
                v += 1
        return fall

    def toggle(self, const int64_t[::1] pairs, int64_t limit):
        """Flip up to `limit` of the pairs, whatever it costs, and return how many were."""
        cdef Py_ssize_t p
        cdef int64_t pair, flipped = 0
        with nogil:
            for p in range(pairs.shape[0]):
                if flipped == limit:
                    break
                pair = pairs[p]
                if self.member[pair] and self.counts[self.points[pair]] == 1 and self.slack <= 0:
                    continue
                if fabs(self.worth(pair)) < INFINITY and (
                    self.may_leave(pair) if self.member[pair] else self.may_join(pair)
                ):
                    self.flip(pair)
                    flipped += 1
        return flipped

    def force(self, const int64_t[::1] pairs):
        """Flip the pairs, whatever the limits."""
        cdef Py_ssize_t p
        with nogil:
            for p in range(pairs.shape[0]):
                self.flip(pairs[p])

    def association(self):
        """Return the sum of links(C, C) / vol(C), which is k less the cut."""
        return float(np.divide(self.inner, self.volumes).sum())

    def appraise(self, double[::1] worths):
        """Write the worth of every pair; it is infinite where the pair may not be flipped."""
        cdef int64_t pair
        with nogil:
            for pair in range(worths.shape[0]):
                worths[pair] = self.worth(pair)

    def tradable(self, const double[::1] worths, bint outliers):
        """Return the candidates that may enter, and the members that may leave to make room.

        With `outliers`, only the trades of one outlier for another.
        """
        cdef int64_t[::1] entering = np.empty(worths.shape[0], np.int64)
        cdef int64_t[::1] leaving = np.empty(worths.shape[0], np.int64)
        cdef int64_t pair, count, ins = 0, outs = 0
        cdef bint free, can_enter, can_leave
        with nogil:
            for pair in range(worths.shape[0]):
                count, free = self.counts[self.points[pair]], fabs(worths[pair]) < INFINITY
                can_enter = count == 0 if outliers else not self.member[pair]
                can_leave = count == 1 if outliers else (count > 1) | (self.slack > 0)
                entering[ins], leaving[outs] = pair, pair
                ins += free & can_enter
                outs += free & can_leave & self.member[pair]
        return np.asarray(entering)[:ins], np.asarray(leaving)[:outs]
