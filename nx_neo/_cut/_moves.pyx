"""Changes of single memberships, each judged by its exact effect on the normalized cut."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch_row

from nx_neo._partition.giants import MAJORITY

# A move must gain more than rounding errors can, or two moves could undo each other for ever.
cdef double NOISE = 1e-13
# A community is frozen after this many flips that would have made it a copy, which bounds the time
# spent on counting. At 1, heavy overlap cannot get round a copy, and more lower few cuts.
cdef int64_t MOST_REFUSALS = 8


cdef struct Mark:
    uint32_t communities  # bit c % 32 is set for each community c of the node
    int32_t search  # the search of `disconnects` that has reached the node, plus 1


@cython.final
cdef class MoveState:
    """A fixed set of candidate pairs, of which some are memberships.

    To flip a pair is to add it or to drop it. The state keeps links(i, C) of every candidate up to
    date, so the worth of a pair costs O(1) and a flip costs the node's degree. No flip leaves a
    community fewer than two members, makes more outliers than allowed, or breaks the `Rules`.
    """

    cdef const int64_t[::1] indptr, rows
    cdef const int32_t[::1] indices, points, clusters
    cdef const double[::1] weights, degrees, loops
    cdef int64_t least, most, giant, reach
    cdef double majority, similarity
    cdef bint guided
    cdef double[::1] links, volumes, inner
    cdef int64_t[::1] counts, sizes, refusals
    cdef uint8_t[::1] member, pinned
    cdef int64_t slack  # how many more nodes may become outliers
    cdef Mark* marks
    cdef list memory
    # For `disconnects`: the nodes reached, a union-find of the searches, and their queued nodes.
    cdef int32_t[::1] queue, parent, waiting
    # For `makes_copy`: each community's candidate nodes, the members that it shares with
    # each other community, and how many flips it can take before it might become a copy.
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] nodes
    cdef SparseAccumulator shared
    cdef double[::1] safe_flips

    def __init__(self, graph, candidates, member, links, rules):
        state, pairs = candidates.state, candidates.pairs
        self.indptr, self.indices, self.weights = graph.indptr, graph.indices, graph.edge_weight
        self.degrees, self.loops = graph.degree, graph.loops
        self.rows, self.points, self.clusters = pairs.indptr, pairs.points, pairs.clusters
        self.least, self.most, self.giant = max(rules.sizes.start, 2), rules.most, rules.giant
        self.guided, self.reach, self.similarity = rules.guided, rules.reach, rules.similarity
        self.majority = MAJORITY
        self.member, self.links = member.view(np.uint8), links
        self.pinned, self.refusals = candidates.pinned.astype(np.uint8), np.zeros(pairs.k, np.int64)
        self.volumes, self.inner = state.volumes.copy(), state.inner.copy()
        self.counts, self.sizes = state.memberships.counts.copy(), state.memberships.sizes.copy()
        self.slack = np.count_nonzero(state.memberships.counts) - rules.budget.covered
        self.memory = []
        self.marks = <Mark*>allocate(self.memory, graph.n * sizeof(Mark))
        self.queue, self.parent, self.waiting = np.empty((3, 2 * graph.n), np.int32)
        self.offsets, self.nodes = pairs.by_cluster
        self.shared, self.safe_flips = open_accumulator(self.memory, pairs.k), np.zeros(pairs.k)
        cdef int64_t pair
        for pair in range(self.member.shape[0]):
            self.mark(pair)
            # The least possible `margin` is that with a community of just the shared members.
            self.safe_flips[self.clusters[pair]] += self.member[pair] * (
                self.similarity - (self.counts[self.points[pair]] > 1)
            )

    cdef inline void mark(self, int64_t pair) noexcept nogil:
        cdef uint32_t bit = <uint32_t>self.member[pair] << (self.clusters[pair] & 31)
        self.marks[self.points[pair]].communities |= bit

    cdef inline double worth(self, int64_t pair) noexcept nogil:
        """By how much the cut is lower with the pair than without; infinite if it cannot flip."""
        if self.pinned[pair]:
            return INFINITY
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair]
        cdef bint frozen = self.refusals[cluster] >= MOST_REFUSALS
        cdef double degree = self.degrees[node], volume = self.volumes[cluster]
        cdef double excess = 2 * self.links[pair] - degree * self.inner[cluster] / volume
        if not self.member[pair]:
            if frozen or self.links[pair] <= NOISE * degree:
                return -INFINITY
            if self.sizes[cluster] >= self.giant and (
                self.sizes[cluster] >= self.most or not self.clearly_belongs(pair)
            ):
                return -INFINITY
            return (excess + self.loops[node]) / (volume + degree)
        if frozen or self.sizes[cluster] <= self.least or volume <= degree:
            return INFINITY
        return (excess - self.loops[node]) / (volume - degree)

    cdef bint clearly_belongs(self, int64_t pair) noexcept nogil:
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

    cdef inline bint may_flip(self, int64_t pair) noexcept nogil:
        """Whether a pair of finite worth may flip, by the rules that take longer to check."""
        cdef int32_t node = self.points[pair]
        if self.member[pair]:
            return not self.disconnects(pair) and not self.makes_copy(pair)
        if self.guided and self.counts[node] and self.indptr[node + 1] - self.indptr[node] == 1:
            return False
        return not self.makes_copy(pair)

    cdef void count_shared(self, int32_t cluster) noexcept nogil:
        """Count in `shared` the members that a community has in common with each other one."""
        cdef int64_t p, pair
        cdef SparseAccumulator shared = self.shared
        clear(&shared)
        for p in range(self.offsets[cluster], self.offsets[cluster + 1]):
            if self.holds(self.nodes[p], cluster):
                for pair in range(self.rows[self.nodes[p]], self.rows[self.nodes[p] + 1]):
                    if self.clusters[pair] != cluster:
                        add(&shared, self.clusters[pair], self.member[pair])
        self.shared = shared

    cdef inline double margin(self, int32_t cluster, int32_t other) noexcept nogil:
        """similarity · |union| − |intersection|, which is negative if the two are copies."""
        cdef double shared = self.shared.sums[other]
        return self.similarity * (self.sizes[cluster] + self.sizes[other] - shared) - shared

    cdef bint makes_copy(self, int64_t pair) noexcept nogil:
        """Whether the flip would bring its community nearer to another, and leave them copies.

        A flip changes a margin by at most 1. So after a count of the shared members, each of two
        communities can take half their margin in flips before the next count is needed.
        """
        cdef int32_t node = self.points[pair], cluster = self.clusters[pair], other
        cdef double margin, change
        cdef Py_ssize_t p
        if self.safe_flips[cluster] >= 1:
            return False
        self.count_shared(cluster)
        self.safe_flips[cluster] = self.similarity * self.sizes[cluster]
        for p in range(self.shared.count):
            other = self.shared.listed[p]
            margin = self.margin(cluster, other)
            self.safe_flips[cluster] = min(self.safe_flips[cluster], margin / 2)
            self.safe_flips[other] = min(self.safe_flips[other], margin / 2)
            if margin < 1:
                change = -1 if self.holds(node, other) else self.similarity
                change *= -1 if self.member[pair] else 1
                if change < 0 and margin + change < 0:
                    self.refusals[cluster] += 1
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
        cdef int32_t head = 0, tail = 0, seeds, searches, current, other, ours, theirs
        cdef int64_t entry, stop, reach = self.reach
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            other = self.indices[entry]
            if other != node and self.holds(other, cluster):
                self.marks[other].search, self.parent[tail] = tail + 1, tail
                self.queue[tail], self.waiting[tail] = other, 1
                tail += 1
        seeds = searches = tail
        while searches > 1 and reach:
            current = self.queue[head]
            ours = self.root(self.marks[current].search - 1)
            entry, stop = self.indptr[current], self.indptr[current + 1]
            # A neighbour whose search has met another is put off until all have had a turn. On a
            # dense graph that saves reading most of the rows.
            while entry < stop and searches > 1 and (head >= seeds or ours == head):
                other = self.indices[entry]
                entry += 1
                if self.marks[other].search:
                    if (theirs := self.root(self.marks[other].search - 1)) != ours:
                        self.waiting[theirs] += self.waiting[ours]
                        self.parent[ours] = theirs
                        ours, searches = theirs, searches - 1
                elif other != node and self.holds(other, cluster):
                    self.marks[other].search, self.queue[tail] = ours + 1, other
                    self.waiting[ours] += 1
                    tail += 1
            head += 1
            if entry < stop:
                self.queue[tail] = current
                tail += 1
                reach += 1  # the second turn does not count
            else:
                self.waiting[ours] -= 1
            if self.waiting[ours] == 0:
                break
            reach -= head > seeds
        self.pinned[pair] = searches > 1 and not reach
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
        self.safe_flips[cluster] -= 1
        self.slack += (self.counts[node] == 0) - (self.counts[node] + sign == 0)
        self.counts[node] += sign
        self.marks[node].communities = 0
        for other in range(self.rows[node], self.rows[node + 1]):
            self.mark(other)
        prefetch_row(&self.rows[0], 8, &self.indices[0], self.indptr[node], self.indptr[node + 1])
        for entry in range(self.indptr[node], self.indptr[node + 1]):
            other = self.find(self.indices[entry], cluster)
            if other >= 0:
                self.links[other] += sign * self.weights[entry]

    def relocate(self):
        """Trade each node's worst membership for its best candidate, where that is a gain.

        Return the fall of the cut.
        """
        cdef int32_t node
        cdef int64_t pair, best, worst
        cdef double worth, most, least, fall = 0
        with nogil:
            for node in range(self.counts.shape[0]):
                if not 0 < self.counts[node] < self.rows[node + 1] - self.rows[node]:
                    continue
                most, least, best, worst = -INFINITY, INFINITY, 0, 0
                for pair in range(self.rows[node], self.rows[node + 1]):
                    worth = self.worth(pair)
                    if self.member[pair]:
                        if worth < least:
                            least, worst = worth, pair
                    elif most < worth < INFINITY:
                        most, best = worth, pair
                if most - least > NOISE and self.may_flip(worst) and not self.makes_copy(best):
                    self.flip(best)
                    self.flip(worst)
                    fall += most - least
        return fall

    def exchange(self, const int64_t[::1] entering, const int64_t[::1] leaving):
        """Swap candidates for members, in the order given, and return the fall of the cut."""
        cdef Py_ssize_t e = 0, v = 0
        cdef int64_t added, dropped
        cdef double gain, loss, fall = 0
        with nogil:
            while e < entering.shape[0] and v < leaving.shape[0]:
                added, dropped = entering[e], leaving[v]
                gain, loss = self.worth(added), self.worth(dropped)
                if gain == -INFINITY or not self.may_flip(added):
                    e += 1
                    continue
                if loss == INFINITY or (
                    self.counts[self.points[added]] and self.must_stay_covered(dropped)
                ) or (gain - loss > NOISE and not self.may_flip(dropped)):
                    v += 1
                    continue
                e, v = e + 1, v + 1
                if gain - loss <= NOISE:
                    continue
                self.flip(added)
                loss = self.worth(dropped)  # it has changed if the community is the same
                if gain - loss > NOISE and not self.makes_copy(dropped) and not (
                    self.clusters[added] == self.clusters[dropped] and self.disconnects(dropped)
                ):
                    self.flip(dropped)
                    fall += gain - loss
                else:
                    self.flip(added)
        return fall

    cdef inline bint must_stay_covered(self, int64_t pair) noexcept nogil:
        """Whether this is a node's only membership, and no more outliers are allowed."""
        return (self.slack <= 0) & self.member[pair] & (self.counts[self.points[pair]] == 1)

    def flip_allowed(self, const int64_t[::1] pairs, int64_t limit):
        """Flip up to `limit` of the pairs, whatever it costs, and return how many were."""
        cdef Py_ssize_t p
        cdef int64_t pair, flipped = 0
        with nogil:
            for p in range(pairs.shape[0]):
                if flipped == limit:
                    break
                pair = pairs[p]
                if not self.must_stay_covered(pair) and fabs(self.worth(pair)) < INFINITY:
                    if self.may_flip(pair):
                        self.flip(pair)
                        flipped += 1
        return flipped

    def offers(self, bint members):
        """Return the members that may leave or the candidates that may enter, and their worths."""
        cdef int64_t[::1] pairs = np.empty(self.member.shape[0], np.int64)
        cdef double[::1] worths = np.empty(self.member.shape[0])
        cdef int64_t pair, p, count = 0, kept = 0
        with nogil:
            # Write first and decide afterwards: a branch here is unpredictable.
            for pair in range(self.member.shape[0]):
                pairs[count] = pair
                count += (self.member[pair] == members) & (not self.must_stay_covered(pair))
            for p in range(count):
                pairs[kept], worths[kept] = pairs[p], self.worth(pairs[p])
                kept += fabs(worths[kept]) < INFINITY
        return np.asarray(pairs)[:kept], np.asarray(worths)[:kept]

    def association(self):
        """Return the sum of links(C, C) / vol(C), which is k less the cut."""
        return float(np.divide(self.inner, self.volumes).sum())

    def count_copies(self):
        """Return the number of communities that are copies of another."""
        cdef int32_t cluster, copies = 0
        cdef Py_ssize_t p
        for cluster in range(self.sizes.shape[0]):
            if self.safe_flips[cluster] < 0:
                self.count_shared(cluster)
                for p in range(self.shared.count):
                    if self.margin(cluster, self.shared.listed[p]) < 0:
                        copies += 1
                        break
        return copies
