"""A Gibbs sweep over one block of nodes.

The block sees its own changes at once, and those of other blocks in the next sweep. Random
numbers depend on the node and the sweep's seed alone.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, exp, fabs, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memset

import numpy as np

from nx_neo._model import constants

from nx_neo._model._choice cimport (
    Candidate, Choice, Edge, Link, explained, flip, flip_gain, link_gain, open_choice
)
from nx_neo._model._likelihood cimport SCANNED_COMMUNITIES, allocate, position

cdef double CERTAIN = 10  # log-odds past which no random number is drawn
cdef double GREEDY = 100  # the inverse temperature of a greedy sweep
cdef double NEEDED = 1e4  # the log-odds of staying in a community that must not die
cdef double SHORTLIST = 0.25  # of a member's links; a community with fewer is not tried
cdef int32_t RIVALS = 24  # the most that are tried, beyond as many as the node has
cdef int32_t SWAPS = 2
cdef double SWAP_LINKS = 0.5  # of those into the community given up; fewer cannot replace it
cdef double PATIENCE = 3.5  # a calm node sits out this many sweeps, rounded up
cdef enum:
    COUNTED_LINKS = 7
cdef int32_t NODES_BETWEEN_SIGNALS = 4096


cdef struct Community:
    float mass, cohesion
    int32_t size
    int32_t first, links  # the edges that lead to it from the node being visited


cdef struct Row:
    const int32_t* communities
    int64_t count
    double leak


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """Draw from [0, 1) by SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return ((bits ^ (bits >> 31)) >> 11) * 2.0**-53


cdef int by_falling_links(const void* left, const void* right) noexcept nogil:
    cdef const Candidate* a = <const Candidate*>left
    cdef const Candidate* b = <const Candidate*>right
    return b.links - a.links if a.links != b.links else a.community - b.community


cdef int by_community(const void* left, const void* right) noexcept nogil:
    return (<const Candidate*>left).community - (<const Candidate*>right).community


@cython.final
cdef class _Sweep:
    cdef const int64_t[::1] indptr, old_indptr
    cdef const int32_t[::1] indices, old_communities
    cdef const uint8_t[::1] marks
    cdef const double[::1] lift, old_leak, old_explained, log_count, log_prior, dilution
    cdef int64_t[::1] new_indptr
    cdef int32_t[::1] new_communities
    cdef double[::1] new_leak, new_explained
    cdef int32_t start, listed, shortlisted
    cdef double background, per_membership, doubt
    cdef double sharpness, mean_degree, per_degree
    cdef int32_t most, least_size
    cdef uint64_t random
    cdef Community* communities
    cdef int32_t* seen
    cdef int32_t* hubs
    cdef Candidate* candidates
    cdef double* odds
    cdef Choice choice
    cdef list memory

    def __init__(self, model, int32_t start, int32_t stop, bint greedy):
        edges, cover = model.edges, model.memberships
        self.indptr, self.indices, self.marks = edges.indptr, edges.indices, edges.marks
        self.old_indptr = cover.indptr
        self.old_communities = cover.clusters if cover.total else np.zeros(1, np.int32)
        self.old_leak, self.old_explained, self.lift = model.leak, model.explained, model.lift
        self.log_prior, self.log_count = model.log_prior, model.log_count
        self.background, self.per_membership = model.background, 1.0 / max(cover.total, 1)
        self.mean_degree = <double>max(len(edges.indices), 1) / edges.n
        self.per_degree = constants.HUB_EVIDENCE / self.mean_degree
        self.sharpness = GREEDY if greedy else 1
        self.most = 1 if model.prior.disjoint else self.log_count.shape[0] - 1
        self.least_size = 3 if model.prior.fewest >= cover.k else model.prior.smallest

        cdef int64_t room = self.indptr[stop] - self.indptr[start], k = cover.k
        room += self.old_indptr[stop] - self.old_indptr[start]
        self.start = start
        self.new_indptr = np.zeros(stop - start + 1, np.int64)
        self.new_leak = np.empty(stop - start)
        self.new_communities, self.new_explained = np.empty(room + 1, np.int32), np.empty(room + 1)

        self.memory = []
        self.communities = <Community*>allocate(self.memory, k * sizeof(Community))
        self.seen = <int32_t*>allocate(self.memory, (k + 1) * sizeof(int32_t))
        self.candidates = <Candidate*>allocate(self.memory, k * sizeof(Candidate))
        self.odds = <double*>allocate(self.memory, k * sizeof(double))
        self.hubs = <int32_t*>allocate(self.memory, edges.max_degree * sizeof(int32_t))
        self.choice.edges = <Edge*>allocate(self.memory, edges.max_degree * sizeof(Edge))
        self.choice.links = <Link*>allocate(self.memory, (cover.total + room) * sizeof(Link))
        self.choice.weight, self.choice.log_count = model.weight, &self.log_count[0]
        self.dilution = model.dilution
        self.choice.log_prior = &self.log_prior[0]
        self.copy_communities(model.mass, model.cohesion, cover.sizes)

    cdef copy_communities(
        self, const double[::1] mass, const double[::1] cohesion, const int64_t[::1] sizes
    ):
        cdef Py_ssize_t c
        with nogil:
            for c in range(mass.shape[0]):
                self.communities[c] = Community(mass[c], cohesion[c], <int32_t>sizes[c], -1, 0)

    cdef inline Row row(self, int32_t other, int32_t node) noexcept nogil:
        """Return the communities of `other`, as they are when `node` is visited."""
        cdef int64_t first
        if self.start <= other < node:
            other -= self.start
            first = self.new_indptr[other]
            return Row(
                &self.new_communities[0] + first,
                self.new_indptr[other + 1] - first,
                self.new_leak[other],
            )
        first = self.old_indptr[other]
        return Row(
            &self.old_communities[0] + first,
            self.old_indptr[other + 1] - first,
            self.old_leak[other],
        )

    cdef void gather(self, int32_t node, Row own) noexcept nogil:
        """List the node's own communities, then its neighbours', each with the edges into it."""
        cdef int64_t first = self.indptr[node], p
        cdef int32_t degree = self.choice.degree, edge, links = 0, hubs = 0, listed = 0, h
        cdef Community* communities = self.communities
        cdef Community* community
        cdef Link* link_list = self.choice.links
        cdef int32_t* seen = self.seen
        cdef Row row
        for p in range(own.count):
            seen[listed] = own.communities[p]
            communities[own.communities[p]].links = 1  # listed; taken off again below
            listed += 1
        for edge in range(degree):
            row = self.row(self.indices[first + edge], node)
            self.choice.edges[edge] = Edge(
                self.background * self.lift[self.marks[first + edge]] / row.leak, 0, 1, 0
            )
            if row.count > SCANNED_COMMUNITIES:
                self.hubs[hubs] = edge
                hubs += 1
                continue
            for p in range(row.count):
                community = &communities[row.communities[p]]
                seen[listed] = row.communities[p]
                listed += community.links == 0
                link_list[links] = Link(edge, community.first)
                community.first = links
                community.links += 1
                links += 1
        for h in range(hubs):
            row = self.row(self.indices[first + self.hubs[h]], node)
            for p in range(min(listed, row.count)):
                if listed < row.count:
                    community = &communities[seen[p]]
                    if position(row.communities, row.count, seen[p]) < 0:
                        continue
                else:
                    community = &communities[row.communities[p]]
                    if community.links == 0:
                        continue
                link_list[links] = Link(self.hubs[h], community.first)
                community.first = links
                community.links += 1
                links += 1
        for p in range(own.count):
            communities[own.communities[p]].links -= 1
        self.listed = listed

    cdef void shortlist(self, int32_t held) noexcept nogil:
        """Keep the held communities, and the best of those with a fair number of links."""
        cdef int32_t p, links, most = 0, kept = 0, least = COUNTED_LINKS, room = RIVALS + held
        cdef int32_t[COUNTED_LINKS + 1] having
        cdef double share = self.choice.degree / (held + 1.0)
        cdef Community* community
        memset(having, 0, sizeof(having))
        for p in range(self.listed):
            links = self.communities[self.seen[p]].links
            most = max(most, links)
            having[min(links, COUNTED_LINKS)] += p >= held
        while least > 1 and having[least] < room:
            room -= having[least]
            least -= 1
        for p in range(self.listed):
            community = &self.communities[self.seen[p]]
            links = community.links
            room -= p >= held and links == least
            if p < held or (
                links >= least + (room < 0)
                and links >= SHORTLIST * min(community.cohesion * share, most)
            ):
                self.candidates[kept] = Candidate(
                    self.seen[p],
                    community.first,
                    community.links,
                    p < held,
                    community.cohesion / max(community.mass, 1),
                    1 - community.cohesion,
                    log(max(community.size, 1) * self.per_membership),
                )
                if p < held and community.size < self.least_size:
                    self.candidates[kept].log_size = NEEDED
                kept += 1
            community.first, community.links = -1, 0
        self.shortlisted = kept

    cdef void swap(self) noexcept nogil:
        """Give up one community at random, and draw one in its place."""
        cdef int32_t p, rank = <int32_t>(uniform(&self.random) * self.choice.count), old = 0
        cdef double top = -INFINITY, total = 0, gap
        for old in range(self.shortlisted):
            rank -= self.candidates[old].held
            if rank < 0:
                break
        cdef double least = SWAP_LINKS * self.candidates[old].links
        for p in range(self.shortlisted):
            if not self.candidates[p].held and self.candidates[p].links >= least:
                break
        else:
            return
        flip(&self.choice, &self.candidates[old])
        for p in range(self.shortlisted):
            self.odds[p] = -INFINITY
            if not self.candidates[p].held and self.candidates[p].links >= least:
                self.odds[p] = flip_gain(&self.choice, &self.candidates[p])
                top = max(top, self.odds[p])
        for p in range(self.shortlisted):
            gap = (top - self.odds[p]) * self.sharpness
            self.odds[p] = exp(-gap) if gap < CERTAIN else 0
            total += self.odds[p]
        self.doubt += 1 - self.odds[old] / total
        total *= uniform(&self.random)
        for p in range(self.shortlisted):
            total -= self.odds[p]
            if total < 0:
                old = p
                break
        flip(&self.choice, &self.candidates[old])

    cdef inline bint accepts(self, double gain) noexcept nogil:
        cdef double chance = gain > 0
        gain *= self.sharpness
        if fabs(gain) < CERTAIN:
            chance = 1 / (1 + exp(-gain))
        self.doubt += chance
        return chance > 0 and uniform(&self.random) < chance

    cdef void toggle(self) noexcept nogil:
        """Draw for each candidate in turn whether the node is in it."""
        cdef int32_t p, m
        cdef Candidate* candidate
        for p in range(self.shortlisted):
            candidate = &self.candidates[p]
            m = self.choice.count
            if candidate.held or m < min(self.choice.degree, self.most):
                if self.accepts(flip_gain(&self.choice, candidate)):
                    flip(&self.choice, candidate)

    cdef void join_several(self) noexcept nogil:
        """Offer an outlier its best-linked communities at once: each may explain too little."""
        cdef int32_t p, end = 0
        cdef double gain = 0, best = -INFINITY, links
        cdef Candidate* candidate
        qsort(self.candidates, self.shortlisted, sizeof(Candidate), by_falling_links)
        for p in range(self.shortlisted):
            candidate = &self.candidates[p]
            if self.choice.count == min(self.choice.degree, self.most):
                break
            links = self.choice.weight * link_gain(&self.choice, candidate, self.choice.leak)
            if self.choice.count and links < -candidate.log_size / 2:
                continue  # its edges do not pay even half the cost of naming it
            gain += flip_gain(&self.choice, candidate)
            flip(&self.choice, candidate)
            if self.choice.count > 1 and gain > best:
                best, end = gain, p + 1
        if not self.accepts(best):
            end = 0
        for p in range(self.shortlisted - 1, end - 1, -1):
            if self.candidates[p].held:
                flip(&self.choice, &self.candidates[p])

    cdef inline void place(self, Row row, int32_t sign) noexcept nogil:
        cdef int64_t p
        cdef float stubs = <float>self.choice.degree / max(row.count, 1)
        for p in range(row.count):
            self.communities[row.communities[p]].mass += sign * stubs
            self.communities[row.communities[p]].size += sign

    cdef void record(self, int32_t node) noexcept nogil:
        """Write the node's new row, in order."""
        cdef int64_t first = self.new_indptr[node - self.start]
        cdef int32_t p, held = 0
        for p in range(self.shortlisted):
            if self.candidates[p].held:
                self.candidates[held] = self.candidates[p]
                held += 1
        for p in range(1, held):
            if self.candidates[p].community < self.candidates[p - 1].community:
                qsort(self.candidates, held, sizeof(Candidate), by_community)
                break
        for p in range(held):
            self.new_communities[first + p] = self.candidates[p].community
            self.new_explained[first + p] = explained(&self.choice, &self.candidates[p])
        self.new_indptr[node - self.start + 1] = first + held
        self.new_leak[node - self.start] = self.choice.leak

    cdef void lift_out(self, int32_t node) noexcept nogil:
        """Take the node out of its communities' masses, and set out its choice."""
        cdef Row own = self.row(node, node)
        self.choice.degree = <int32_t>(self.indptr[node + 1] - self.indptr[node])
        self.choice.dilution = self.dilution[node]
        self.choice.prominence = self.per_degree * max(self.choice.degree - self.mean_degree, 0.0)
        self.place(own, -1)
        self.gather(node, own)
        self.shortlist(<int32_t>own.count)
        open_choice(&self.choice, self.candidates, <int32_t>own.count)

    cdef void visit(self, int32_t node, uint64_t seed) noexcept nogil:
        cdef int32_t _
        self.random, self.doubt = seed + <uint64_t>node * 0xD1342543DE82EF95ULL, 0
        self.lift_out(node)
        if self.shortlisted > self.choice.count:
            for _ in range(min(self.choice.count, SWAPS)):
                self.swap()
        self.toggle()
        if self.choice.count == 0 and self.shortlisted > 1:
            self.join_several()
        self.record(node)
        self.place(self.row(node, node + 1), 1)

    cdef void keep(self, int32_t node) noexcept nogil:
        cdef int64_t p, filled = self.new_indptr[node - self.start]
        for p in range(self.old_indptr[node], self.old_indptr[node + 1]):
            self.new_communities[filled] = self.old_communities[p]
            self.new_explained[filled] = self.old_explained[p]
            filled += 1
        self.new_indptr[node - self.start + 1] = filled
        self.new_leak[node - self.start] = self.old_leak[node]


def flip_gains(model, int32_t node):
    """Return the gain from joining or leaving each community that a sweep would try."""
    cdef _Sweep sweep = _Sweep(model, node, node + 1, False)
    sweep.lift_out(node)
    return {
        sweep.candidates[p].community: flip_gain(&sweep.choice, &sweep.candidates[p])
        for p in range(sweep.shortlisted)
    }


def sweep_block(
    model, bint greedy, float[::1] doubt, uint64_t seed, int32_t start, int32_t stop
):
    """Redraw the communities of the block's nodes that are in doubt.

    Return each node's number of communities, those, and the edges that each explains. `doubt`
    gets the expected number of changes of each node visited.
    """
    cdef _Sweep sweep = _Sweep(model, start, stop, greedy)
    cdef int32_t node
    cdef double calm = constants.CALM, drift = calm / PATIENCE
    with nogil:
        for node in range(start, stop):
            if doubt[node] >= calm:
                sweep.visit(node, seed)
                doubt[node] = max(doubt[node] if greedy else 0, sweep.doubt)
            else:
                sweep.keep(node)
                doubt[node] += drift
            if node % NODES_BETWEEN_SIGNALS == NODES_BETWEEN_SIGNALS - 1:
                with gil:
                    PyErr_CheckSignals()
    total = sweep.new_indptr[stop - start]
    return (
        np.diff(sweep.new_indptr),
        np.array(sweep.new_communities[:total]),
        np.array(sweep.new_explained[:total]),
    )
