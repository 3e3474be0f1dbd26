"""What the objective gains from merging two communities, or from deleting one.

A union gets fitted parameters, and all other communities keep theirs.
"""

cimport cython
from libc.math cimport lgamma
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._model import settings

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._core._memory cimport allocate
from nx_neo._model._terms cimport Product, logarithm, multiply, multiply_row


cdef struct Member:
    int32_t node
    int32_t sides  # bit 0: in the first old community, bit 1: in the second
    int32_t old_count, count
    double old_stubs, stubs, old_leak, leak, other_leak


cdef struct InnerEdge:
    int32_t first, second  # positions among the members
    float odds, lift
    double shared  # the rate of the other communities that hold both ends


cdef inline double log_urn(double memberships, double k) noexcept nogil:
    return lgamma(k + 1) + lgamma(k) - lgamma(memberships + k) if k else 0


@cython.final
cdef class _Change:
    cdef const int64_t[::1] indptr, lower_ends, rows, offsets, classes
    cdef const int32_t[::1] indices, held, nodes, home
    cdef const uint8_t[::1] grades
    cdef const float[::1] odds
    cdef const double[:, ::1] lift
    cdef const double[::1] rate, leak, mass, exposure
    cdef const double[::1] charged, homeless, overlap_cost, costs, log_count
    cdef const double[::1] backgrounds, leak_mass, typical, region_memberships, region_k
    cdef const double[::1] log_odds, linked, linked_leak
    cdef double[::1] peers
    cdef double prior_stubs, least_leak, background
    cdef int32_t[::1] slot  # a node's position among the members, plus 1
    cdef int32_t[2] old
    cdef Member* members
    cdef InnerEdge* edges
    cdef int32_t size, region
    cdef bint merging
    cdef double union_rate, union_leak, union_exposure
    cdef int64_t edge_count
    cdef SparseAccumulator shifts
    cdef list memory

    def __init__(self, model, expectation):
        network, cover = model.network, model.memberships
        self.indptr, self.indices = network.graph.indptr, network.graph.indices
        self.grades, self.classes, self.lift = network.grades, network.classes, model.lift
        self.lower_ends = network.lower_ends
        self.rows, self.held = cover.indptr, cover.clusters
        self.offsets, self.nodes = cover.by_cluster
        self.rate, self.leak, self.mass, self.home = model.rate, model.leak, model.mass, model.home
        self.charged, self.overlap_cost = network.charged, model.overlap_cost
        self.backgrounds, self.leak_mass = model.background, model.leak_mass
        self.region_memberships, self.region_k = model.region_memberships, model.region_k
        self.odds, self.log_odds = expectation.odds, expectation.log_odds
        self.linked, self.linked_leak = expectation.linked, expectation.linked_leak
        self.exposure, self.typical = expectation.exposure, expectation.typical
        self.peers, self.slot = model.census.peers.copy(), np.zeros(cover.n, np.int32)
        self.prior_stubs, self.costs = settings.PRIOR_STUBS, network.community_cost
        self.least_leak = settings.LEAST_LEAK
        self.log_count, self.homeless = network.log_count, network.homeless
        self.memory = [np.zeros(2 * (cover.k + 1))]
        self.shifts = open_accumulator(self.memory[0])
        largest = int(cover.sizes.max())
        self.members = <Member*>allocate(self.memory, 2 * largest * sizeof(Member))
        most_edges = min(len(self.indices) // 2, 2 * largest**2)
        self.edges = <InnerEdge*>allocate(self.memory, most_edges * sizeof(InnerEdge))

    cdef double gain(self, int32_t first, int32_t second) noexcept nogil:
        """Merge two communities, or delete the `first` if the `second` is −1."""
        cdef int32_t side
        self.old[0], self.old[1], self.merging = first, second, second >= 0
        self.region, self.size = self.home[first], 0
        self.background = self.backgrounds[self.region]
        for side in range(1 + self.merging):
            self.enrol(side)
        self.collect_edges()
        self.union_rate = self.union_exposure = 0
        if self.merging:
            self.fit_union()
        else:
            self.set_leaks(0)
        return self.edge_gain() - self.expected_gain() + self.prior_gain()

    cdef void enrol(self, int32_t side) noexcept nogil:
        cdef int32_t node, count, community = self.old[side]
        cdef int64_t p, q
        cdef double leak, stubs
        cdef Member* member
        for p in range(self.offsets[community], self.offsets[community + 1]):
            node = self.nodes[p]
            if not self.slot[node]:
                count, leak = <int32_t>(self.rows[node + 1] - self.rows[node]), 0
                for q in range(self.rows[node], self.rows[node + 1]):
                    leak += self.leak[self.held[q]]
                stubs = <double>(self.indptr[node + 1] - self.indptr[node]) / count
                self.members[self.size] = Member(
                    node, 0, count, count + self.merging, stubs, 0, leak, 0, leak
                )
                self.size += 1
                self.slot[node] = self.size
            member = &self.members[self.slot[node] - 1]
            member.sides |= 1 << side
            member.count -= 1
            member.other_leak -= self.leak[community]
            member.stubs = member.old_stubs * member.old_count / max(member.count, 1)

    cdef void collect_edges(self) noexcept nogil:
        """List the edges among the members, each once."""
        cdef int32_t p, slot, sides
        cdef int64_t entry, count = 0
        cdef double lift, shared, lost
        cdef double second_rate = self.rate[self.old[1]] if self.merging else 0
        cdef const Member* member
        cdef const Member* other
        for p in range(self.size):
            member = &self.members[p]
            for entry in range(self.indptr[member.node], self.lower_ends[member.node]):
                if not (slot := self.slot[self.indices[entry]]):
                    continue
                other, lift = &self.members[slot - 1], self.lift[self.region, self.grades[entry]]
                shared = self.background * member.old_leak * other.old_leak
                shared *= self.odds[entry] / lift
                sides = member.sides & other.sides
                lost = self.rate[self.old[0]] * (sides & 1) + second_rate * (sides >> 1)
                # What is left of single precision after the subtraction is no rate.
                shared = shared - lost if shared > 1.00001 * lost else 0
                self.edges[count] = InnerEdge(p, slot - 1, self.odds[entry], lift, shared)
                count += 1
        self.edge_count = count
        for p in range(self.size):
            self.slot[self.members[p].node] = 0

    cdef void fit_union(self) noexcept nogil:
        """Give the union the parameters of `objective.refit`, by two steps of EM."""
        cdef double mass = 0, shared = 0, edges = 0
        cdef const InnerEdge* edge
        cdef int64_t p
        for p in range(self.size):
            self.union_exposure += self.members[p].stubs * mass
            mass += self.members[p].stubs
            shared += self.members[p].count > 1
        for p in range(self.edge_count):
            edge = &self.edges[p]
            self.union_exposure -= (
                self.members[edge.first].stubs * self.members[edge.second].stubs / 2
            )
            edges += 0.5 if edge.shared else 1
        self.set_parameters(edges, mass, shared)
        edges = 0
        for p in range(self.edge_count):
            edge = &self.edges[p]
            edges += self.union_rate / (
                self.union_rate + edge.shared + self.background / edge.lift
                * self.members[edge.first].leak * self.members[edge.second].leak
            )
        self.set_parameters(edges, mass, shared)

    cdef void set_parameters(self, double edges, double mass, double shared) noexcept nogil:
        cdef double cohesion = min(2 * edges, mass) + self.prior_stubs * self.typical[self.region]
        cohesion /= mass + self.prior_stubs
        cohesion = min(cohesion, 1 - self.least_leak * shared / self.size)
        self.union_rate, self.union_leak = cohesion * mass / 2 / self.union_exposure, 1 - cohesion
        self.set_leaks(self.union_leak)

    cdef void set_leaks(self, double added) noexcept nogil:
        cdef int32_t p
        for p in range(self.size):
            member = &self.members[p]
            member.leak = member.other_leak + added if member.count else 1

    cdef double edge_gain(self) noexcept nogil:
        """Return the change in the edges' log-rates: first as if all led out, then the rest."""
        cdef Product product = Product(1, 0)
        cdef double gain = 0, odds, left, right
        cdef const Member* member
        cdef const Member* other
        cdef int32_t p, node
        cdef int64_t e
        for p in range(self.size):
            member, node = &self.members[p], self.members[p].node
            multiply_row(
                &product,
                member.leak / member.old_leak,
                &self.odds[self.indptr[node]],
                self.indptr[node + 1] - self.indptr[node],
            )
            gain -= self.log_odds[node] + member.old_stubs * member.old_count * (
                self.log_count[member.count] - self.log_count[member.old_count]
            )
        for e in range(self.edge_count):
            member, other = &self.members[self.edges[e].first], &self.members[self.edges[e].second]
            odds = self.edges[e].odds
            left, right = member.leak + odds * member.old_leak, other.leak + odds * other.old_leak
            multiply(
                &product,
                (1 + odds) / (left * right * self.background) * (
                    self.background * member.leak * other.leak
                    + self.edges[e].lift * (self.edges[e].shared + self.union_rate)
                ),
            )
        return gain + logarithm(product)

    cdef double expected_gain(self) noexcept nogil:
        """Return the change in the sum of all pairs' rates, with linked pairs counted half."""
        cdef double total = 0, leaked = 0, shift, leak_shift
        cdef const Member* member
        cdef const Member* other
        cdef int32_t p, c
        cdef int64_t e
        for p in range(1 + self.merging):
            total -= self.rate[self.old[p]] * self.exposure[self.old[p]]
        total += self.union_rate * self.union_exposure
        # The members change one by one, in the background and in the communities that stay.
        for p in range(self.size):
            member = &self.members[p]
            leak_shift = member.stubs * member.leak - member.old_stubs * member.old_leak
            total += self.background * leak_shift * (
                self.leak_mass[self.region] + leaked - member.old_stubs * member.old_leak
                - self.linked_leak[member.node] / 2
            )
            leaked += leak_shift
            if not (shift := member.stubs - member.old_stubs):
                continue
            for e in range(self.rows[member.node], self.rows[member.node + 1]):
                if (c := self.held[e]) != self.old[0] and c != self.old[1]:
                    total += self.rate[c] * shift * (
                        self.mass[c] + self.shifts.sums[c] - member.old_stubs - self.linked[e] / 2
                    )
                    add(&self.shifts, c, shift)
        clear(&self.shifts)
        for e in range(self.edge_count):
            member, other = &self.members[self.edges[e].first], &self.members[self.edges[e].second]
            total -= 0.5 * (
                self.background
                * (member.stubs * member.leak - member.old_stubs * member.old_leak)
                * (other.stubs * other.leak - other.old_stubs * other.old_leak)
                + self.edges[e].shared
                * (member.stubs - member.old_stubs)
                * (other.stubs - other.old_stubs)
            )
        return total

    cdef double prior_gain(self) noexcept nogil:
        cdef double k = self.region_k[self.region], total = self.region_memberships[self.region]
        cdef double gain = self.costs[self.region] * k - log_urn(total, k), size
        cdef Product product = Product(1, 0)
        cdef const Member* member
        cdef double* peers
        cdef int32_t p
        for p in range(1 + self.merging):
            size = self.offsets[self.old[p] + 1] - self.offsets[self.old[p]]
            gain, total, k = gain - lgamma(size + 1), total - size, k - 1
        if self.merging:
            gain, total, k = gain + lgamma(self.size + 1), total + self.size, k + 1
        for p in range(self.size):
            if (member := &self.members[p]).count < member.old_count:  # by one
                gain += self.overlap_cost[self.region] * (
                    self.charged[member.node]
                    * (self.log_count[member.old_count] - self.log_count[member.count])
                    - self.homeless[member.node] * (member.count == 0)
                )
                peers = &self.peers[self.classes[member.node] + member.count]
                peers[1] -= 1
                multiply(&product, peers[0] / (peers[1] * member.old_count))
                peers[0] += 1
        for p in range(self.size):
            if (member := &self.members[p]).count < member.old_count:
                peers = &self.peers[self.classes[member.node] + member.count]
                peers[0], peers[1] = peers[0] - 1, peers[1] + 1
        return gain + logarithm(product) + log_urn(total, k) - self.costs[self.region] * k


def fill_gains(model, expectation, changes, int64_t start, int64_t stop):
    """Write the gain of a block of `Changes`, and the parameters of the unions."""
    cdef _Change change = _Change(model, expectation)
    cdef const int32_t[::1] first = changes.first, second = changes.second
    cdef double[::1] gain = changes.gain, rate = changes.rate, leak = changes.leak
    cdef int64_t p
    with nogil:
        for p in range(start, stop):
            gain[p] = change.gain(first[p], second[p])
            rate[p], leak[p] = change.union_rate, change.union_leak
