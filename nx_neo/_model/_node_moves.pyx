"""Gibbs sampling: a node redraws its communities, given all the others'.

The nodes of a batch choose at the same time, from the same state, and then move in order. Random
numbers depend on the node and the sweep's seed alone, so threads change nothing.
"""

cimport cython
from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort

import numpy as np

from nx_neo._model._tables import node_table
from nx_neo._model import settings

from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch, prefetch_row
from nx_neo._core._random cimport uniform
from nx_neo._model._choice cimport (
    Candidate, Choice, Link, after_flip, as_outlier, flip, fresh_links, open_choice
)
from nx_neo._model._terms cimport INLINE, Node, communities_of

cdef int32_t HELD = -(1 << 30)  # keeps a count of fresh links negative
cdef double CERTAIN = 12  # log-odds past which no random number is drawn


cdef struct Community:
    double rate, leak, mass, size, log_size


cdef struct Lead:
    # The edges from the node being visited into one community, and the stubs at their far ends.
    int32_t first, links
    int32_t fresh  # the links that none of the node's own communities explains
    float stubs


@cython.final
cdef class Chain:
    """A cover that changes in place, under fixed parameters."""

    cdef const int64_t[::1] indptr, starts, classes
    cdef const int32_t[::1] indices, region
    cdef const uint8_t[::1] grades
    cdef const double[::1] background, log_count, overlap_cost, charged, homeless
    cdef const double[:, ::1] lift
    cdef double[::1] leak_mass, urn, peers
    cdef float[::1] margin
    cdef int32_t[::1] pool, proposed, proposed_count
    cdef Node* nodes
    cdef Community* communities
    cdef bint quitting
    cdef list memory
    cdef readonly int64_t k, widest, most_links

    def __init__(self, model, margin, disjoint=False, quitting=False):
        network, cover, self.quitting = model.network, model.memberships, quitting
        self.indptr, self.indices = network.graph.indptr, network.graph.indices
        self.region, self.grades, self.classes = network.region, network.grades, network.classes
        self.background, self.lift = model.background, model.lift
        self.overlap_cost, self.charged = model.overlap_cost, network.charged
        self.leak_mass, self.peers = model.leak_mass.copy(), model.census.peers.copy()
        self.urn, self.margin = model.region_memberships + model.region_k, margin
        self.k, self.widest = cover.k, network.widest
        self.log_count, self.homeless = network.log_count, network.homeless
        self.make_room(network.room, cover.indptr, disjoint)
        self.proposed_count = np.empty(cover.n, np.int32)
        columns = model.rate, model.leak, model.mass, cover.sizes, np.log1p(cover.sizes)
        cdef double[:, ::1] communities = np.array(columns).T.copy()
        cdef uint8_t[::1] table = node_table(model, self.starts)
        self.memory, self.nodes = [table, communities], <Node*>&table[0]
        self.communities = <Community*>&communities[0, 0] if self.k else NULL
        self.fill_pool(cover.indptr, cover.clusters)

    cdef make_room(self, const int64_t[::1] limits, const int64_t[::1] rows, bint disjoint):
        """Give each node a place in the pool, where its row can more than double."""
        cdef int64_t i, room, longest = 0, n = limits.shape[0]
        cdef int64_t[::1] starts = np.zeros(n + 1, np.int64)
        for i in range(n):
            room = min(limits[i], 1 if disjoint else 2 * (rows[i + 1] - rows[i]) + 8)
            starts[i + 1], longest = starts[i] + room, max(longest, room)
        self.starts, self.most_links = starts, min(starts[n], self.widest * longest)
        self.pool, self.proposed = np.empty((2, starts[n] + 1), np.int32)

    cdef void fill_pool(self, const int64_t[::1] rows, const int32_t[::1] held) noexcept:
        cdef int64_t i, p
        for i in range(rows.shape[0] - 1):
            for p in range(self.nodes[i].count if self.nodes[i].count > INLINE else 0):
                self.pool[self.starts[i] + p] = held[rows[i] + p]

    def rows(self):
        """Return the cover as CSR offsets and sorted rows."""
        cdef int64_t i, p, n = self.region.shape[0]
        cdef int64_t[::1] indptr = np.zeros(n + 1, np.int64)
        for i in range(n):
            indptr[i + 1] = indptr[i] + self.nodes[i].count
        cdef int32_t[::1] held = np.empty(indptr[n], np.int32)
        for i in range(n):
            for p in range(self.nodes[i].count):
                held[indptr[i] + p] = communities_of(&self.nodes[i], &self.pool[0])[p]
        return np.asarray(indptr), np.asarray(held)

    def apply(self, const int32_t[::1] batch):
        """Make the moves that `Visitor.propose` has found for a batch."""
        cdef Py_ssize_t p
        with nogil:
            for p in range(batch.shape[0]):
                self.move(batch[p])

    cdef inline void move(self, int32_t i) noexcept nogil:
        cdef int32_t p, count = self.proposed_count[i]
        cdef int64_t entry
        cdef Node* node = &self.nodes[i]
        if count < 0:
            return
        self.count_in(i, -1)
        cdef int32_t* row = &node.row[0] if count <= INLINE else &self.pool[self.starts[i]]
        cdef double leak = count == 0
        node.row[0] = <int32_t>self.starts[i]
        for p in range(count):
            row[p] = self.proposed[self.starts[i] + p]
            leak += self.communities[row[p]].leak
        node.count, node.leak = count, leak
        node.stubs = <double>(self.indptr[i + 1] - self.indptr[i]) / max(count, 1)
        self.count_in(i, 1)
        for entry in range(self.indptr[i], self.indptr[i + 1]):
            self.margin[self.indices[entry]] -= 1

    cdef inline void count_in(self, int32_t i, int32_t sign) noexcept nogil:
        cdef const Node* node = &self.nodes[i]
        cdef Community* community
        cdef int32_t p
        self.leak_mass[self.region[i]] += sign * <double>node.stubs * node.leak
        self.urn[self.region[i]] += sign * node.count
        self.peers[self.classes[i] + node.count] += sign
        for p in range(node.count):
            community = &self.communities[communities_of(node, &self.pool[0])[p]]
            community.mass += sign * node.stubs
            community.size += sign
            community.log_size = log(community.size + 1)


cdef int by_falling_links(const void* left, const void* right) noexcept nogil:
    cdef const Candidate* a = <const Candidate*>left
    cdef const Candidate* b = <const Candidate*>right
    return b.links - a.links if a.links != b.links else a.community - b.community


@cython.final
cdef class Visitor:
    """One thread's working memory for the moves of a `Chain`."""

    cdef Chain chain
    cdef Choice choice
    cdef Lead* leads
    cdef int32_t* reached
    cdef int32_t* shortlisted
    cdef Candidate* candidates
    cdef int32_t listed, most, rivals
    cdef double current, margin, temperature, shortlist, calm
    cdef uint64_t random
    cdef list memory
    cdef char[128] gap  # keeps the next thread's visitor out of this one's cache lines

    def __init__(self, Chain chain):
        self.chain, self.memory = chain, []
        self.rivals, self.shortlist, self.calm = settings.RIVALS, settings.SHORTLIST, settings.CALM
        cdef size_t counts = chain.log_count.shape[0]
        self.leads = <Lead*>allocate(self.memory, chain.k * sizeof(Lead))
        self.reached = <int32_t*>allocate(self.memory, 2 * (chain.k + 1) * sizeof(int32_t))
        self.shortlisted = self.reached + chain.k + 1
        self.candidates = <Candidate*>allocate(
            self.memory, (self.rivals + 2 * counts) * sizeof(Candidate)
        )
        self.choice.x = <double*>allocate(self.memory, (2 * chain.widest + counts) * sizeof(double))
        self.choice.pull = self.choice.x + chain.widest
        self.choice.log_prior = self.choice.pull + chain.widest
        self.choice.links = <Link*>allocate(self.memory, (chain.most_links + 1) * sizeof(Link))
        self.choice.log_count = &chain.log_count[0]

    def propose(
        self, const int32_t[::1] batch, const double[::1] temperatures, uint64_t seed, bint at_once
    ):
        """Redraw the communities of the nodes whose last choice was close or is out of date.

        In a region with a temperature of 0 each takes the best, and below 0 none moves. With
        `at_once`, each moves before the next.
        """
        cdef Chain chain = self.chain
        cdef Py_ssize_t p
        cdef int32_t i
        cdef const int32_t* neighbours = &chain.indices[0]
        with nogil:
            for p in range(batch.shape[0]):
                i = batch[p]
                if p + 4 < batch.shape[0] and chain.margin[batch[p + 4]] < self.calm:
                    prefetch(neighbours + chain.indptr[batch[p + 4]])
                chain.proposed_count[i], self.temperature = -1, temperatures[chain.region[i]]
                if self.temperature < 0:
                    continue
                if chain.margin[i] >= self.calm:
                    chain.margin[i] -= 0.5
                elif chain.indptr[i] < chain.indptr[i + 1]:
                    self.random = seed + <uint64_t>i * 0xD1342543DE82EF95ULL
                    self.visit(i)
                    if at_once:
                        chain.move(i)

    def gains(self, int32_t i):
        """Return the gain from joining or leaving each community that node i would try."""
        self.set_out(i)
        return {
            self.candidates[p].community: (
                after_flip(&self.choice, &self.candidates[p]) - self.current
            )
            for p in range(self.listed)
        }

    cdef void visit(self, int32_t i) noexcept nogil:
        cdef int32_t p, q, _, held = self.chain.nodes[i].count
        self.set_out(i)
        self.margin = self.calm + self.choice.degree
        if self.listed > held:
            for _ in range(min(held, 2)):
                self.swap()
        for p in range(self.listed):
            if self.temperature:  # in random order, as its own first would bias a sample
                q = p + <int32_t>(uniform(&self.random) * (self.listed - p))
                self.candidates[p], self.candidates[q] = self.candidates[q], self.candidates[p]
            if self.candidates[p].held or self.choice.count < self.most:
                if self.accepts(after_flip(&self.choice, &self.candidates[p])):
                    flip(&self.choice, &self.candidates[p])
        if not self.temperature:  # leaps would bias a sample
            if self.choice.count == 0 and self.listed > 1:
                self.join_several()
            elif self.choice.count > 1 and self.chain.quitting:
                if self.accepts(as_outlier(&self.choice)):
                    self.leave_from(0)
        self.chain.margin[i] = self.margin
        if self.margin == 0:
            self.record(i)

    cdef void set_out(self, int32_t i) noexcept nogil:
        """List the node's candidates, and join those that it holds."""
        cdef const Node* node = &self.chain.nodes[i]
        cdef Choice* choice = &self.choice
        cdef int32_t p, region = self.chain.region[i]
        choice.degree = <int32_t>(self.chain.indptr[i + 1] - self.chain.indptr[i])
        choice.charge = self.chain.overlap_cost[region] * self.chain.charged[i]
        choice.homeless = self.chain.overlap_cost[region] * self.chain.homeless[i]
        choice.own_count = node.count
        choice.peers = &self.chain.peers[self.chain.classes[i]]
        choice.urn = self.chain.urn[region] - node.count
        self.most = <int32_t>(self.chain.starts[i + 1] - self.chain.starts[i])
        open_choice(choice, self.most)
        self.choose_candidates(node, self.gather(i))
        for p in range(node.count - 1):
            flip(choice, &self.candidates[p])
        if node.count:
            self.current = after_flip(choice, &self.candidates[node.count - 1])
            flip(choice, &self.candidates[node.count - 1])
        else:
            self.current = as_outlier(choice)

    cdef int32_t gather(self, int32_t i) noexcept nogil:
        """Sort the node's edges by the communities that they reach; return how many those are."""
        cdef const Node* nodes = self.chain.nodes
        cdef const int32_t* pool = &self.chain.pool[0]
        cdef const int32_t* neighbours = &self.chain.indices[self.chain.indptr[i]]
        cdef const uint8_t* grades = &self.chain.grades[self.chain.indptr[i]]
        cdef int32_t edge, p, count = 0, links = 0, region = self.chain.region[i]
        cdef const double* lift = &self.chain.lift[region, 0]
        cdef double background = self.chain.background[region], linked = 0
        cdef Lead* leads = self.leads
        cdef int32_t* reached = self.reached
        cdef Link* lists = self.choice.links
        cdef const Node* other
        cdef const int32_t* row
        cdef Lead* lead
        cdef double* x = self.choice.x
        cdef double* pull = self.choice.pull
        cdef int32_t explained, length
        prefetch_row(nodes, sizeof(Node), neighbours, 0, self.choice.degree)
        for p in range(nodes[i].count):
            leads[communities_of(&nodes[i], pool)[p]].fresh = HELD
        for edge in range(self.choice.degree):
            other, explained = &nodes[neighbours[edge]], 0
            x[edge], pull[edge] = 0, lift[grades[edge]] / (background * other.leak)
            linked += other.stubs * other.leak
            row, length = communities_of(other, pool), other.count
            for p in range(length):
                lead, reached[count] = &leads[row[p]], row[p]
                count += lead.links == 0
                lists[links] = Link(edge, lead.first - 1)
                links += 1
                lead.first = links  # plus 1, so that zeros are an empty list
                lead.links += 1
                lead.stubs += other.stubs
                lead.fresh += 1
                explained |= lead.fresh
            if explained < 0:
                for p in range(length):
                    leads[row[p]].fresh -= 1
        self.choice.outlier_price = background * (
            self.chain.leak_mass[region] - nodes[i].stubs * nodes[i].leak - linked / 2
        )
        return count

    cdef void choose_candidates(self, const Node* node, int32_t reached) noexcept nogil:
        """List the node's own communities, then those with a fair number of its links.

        Where those are more than two, only the ones with most fresh links stay.
        """
        cdef int32_t p, c, least = 0, kept = 0, most = 0, rivals
        cdef double due, share = node.stubs * max(node.count, 1) / (node.count + 1)
        cdef Lead* leads = self.leads
        cdef int32_t* listed = self.shortlisted
        for p in range(reached):
            most = max(most, leads[self.reached[p]].links)
        self.listed = 0
        for p in range(node.count):
            self.list_candidate(communities_of(node, &self.chain.pool[0])[p], node.stubs)
        for p in range(reached):
            c = listed[kept] = self.reached[p]
            due = min((1 - self.chain.communities[c].leak) * share, most)
            kept += (leads[c].links >= self.shortlist * due) & (leads[c].links > 0)
        rivals = kept
        while rivals > (self.rivals + node.count // 2 if least else 2):
            least, rivals = least + 1 + least // 4, 0
            for p in range(kept):
                rivals += leads[listed[p]].fresh >= least
        for p in range(kept):
            if leads[listed[p]].fresh >= least:
                self.list_candidate(listed[p], 0)
        for p in range(reached):
            leads[self.reached[p]] = Lead(0, 0, 0, 0)

    cdef inline void list_candidate(self, int32_t c, double own_stubs) noexcept nogil:
        cdef const Community* community = &self.chain.communities[c]
        cdef double price = community.rate * (community.mass - own_stubs - self.leads[c].stubs / 2)
        self.candidates[self.listed] = Candidate(
            c,
            self.leads[c].first - 1,
            self.leads[c].links,
            False,
            community.rate,
            community.leak,
            price + community.leak * self.choice.outlier_price,
            log(community.size) if own_stubs else community.log_size,
        )
        self.listed += 1
        self.leads[c] = Lead(0, 0, 0, 0)

    cdef inline double gumbel(self) noexcept nogil:
        return -self.temperature * log(-log(uniform(&self.random))) if self.temperature else 0

    cdef bint accepts(self, double proposed) noexcept nogil:
        """Draw between the current objective and a proposed one, in proportion to their odds."""
        cdef double gain = proposed - self.current, u
        self.margin = min(self.margin, fabs(gain))
        if self.temperature and fabs(gain) < CERTAIN:
            u = uniform(&self.random)
            gain += self.temperature * log(u / (1 - u))
        if gain > 0:
            self.current, self.margin = proposed, 0
        return gain > 0

    cdef void swap(self) noexcept nogil:
        """Give up one community at random, and draw one in its place."""
        cdef int32_t p, old = 0, rank = <int32_t>(uniform(&self.random) * self.choice.count)
        for old in range(self.listed):
            rank -= self.candidates[old].held
            if rank < 0:
                break
        cdef int32_t best = -1, least = self.candidates[old].links // 2
        cdef double proposed, noisy, top = -INFINITY, before = self.current
        for p in range(self.listed):
            if p == old or self.candidates[p].held or self.candidates[p].links < least:
                continue
            if best < 0:
                flip(&self.choice, &self.candidates[old])
                best, top = old, before + self.gumbel()
            proposed = after_flip(&self.choice, &self.candidates[p])
            self.margin = min(self.margin, fabs(proposed - before))
            if proposed > top - CERTAIN and (noisy := proposed + self.gumbel()) > top:
                best, top, self.current, self.margin = p, noisy, proposed, 0
        if best >= 0:
            flip(&self.choice, &self.candidates[best])

    cdef void join_several(self) noexcept nogil:
        """Offer an outlier its best-linked communities at once: each may explain too little."""
        cdef int32_t p, end = 0
        cdef double best = -INFINITY, proposed
        qsort(self.candidates, self.listed, sizeof(Candidate), by_falling_links)
        for p in range(self.listed):
            if self.choice.count == self.most:
                break
            if 2 * fresh_links(&self.choice, &self.candidates[p]) <= self.candidates[p].links:
                continue
            proposed = after_flip(&self.choice, &self.candidates[p])
            flip(&self.choice, &self.candidates[p])
            if p and proposed > best:
                best, end = proposed, p + 1
        self.leave_from(end if self.accepts(best) else 0)

    cdef void leave_from(self, int32_t first) noexcept nogil:
        cdef int32_t p
        for p in range(first, self.listed):
            if self.candidates[p].held:
                flip(&self.choice, &self.candidates[p])

    cdef void record(self, int32_t i) noexcept nogil:
        """Write the node's new row, in order."""
        cdef int32_t* row = &self.chain.proposed[self.chain.starts[i]]
        cdef int32_t p, place, count = 0
        for p in range(self.listed):
            if self.candidates[p].held:
                place = count
                while place and row[place - 1] > self.candidates[p].community:
                    row[place] = row[place - 1]
                    place -= 1
                row[place] = self.candidates[p].community
                count += 1
        self.chain.proposed_count[i] = count
