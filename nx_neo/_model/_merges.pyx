"""What the posterior gains from merging two communities, or from deleting one.

Edges among the members are summed one by one, each from its end of lower degree. Those that
leave change only through a member's leak, and are summed from its moments.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._model import constants

from nx_neo._model._likelihood cimport Shares, allocate, count_share, leak_gain

cdef int32_t EM_STEPS = 2


cdef struct Member:
    int32_t node, count  # its number of communities afterwards
    int32_t sides  # bit 0: in the first community, bit 1: in the second
    double other_leak, leak
    Shares leaving


cdef struct InnerEdge:
    int32_t first, second  # positions among the members
    float lift, other_rate, old_rate


cdef inline double x_log_x(double x) noexcept nogil:
    return x * log(x) if x > 0 else 0


cdef inline double bernoulli_gain(double density) noexcept nogil:
    """Return what an edge gains over the Poisson likelihood, as no pair can have two."""
    if density >= 1:
        return 1
    return 1 + x_log_x(1 - density) / density if density > 0 else 0


@cython.final
cdef class _Change:
    cdef const int64_t[::1] indptr, upper, rows, offsets
    cdef const int32_t[::1] indices, nodes, degree
    cdef const uint8_t[::1] marks
    cdef const float[::1] shares
    cdef const double[:, ::1] moments
    cdef const double[::1] lift, leak, rate, mass, cohesion, inner, log_count, log_prior
    cdef const double[::1] dilution
    cdef double background, background_edges, memberships, volume, density
    cdef double typical, prior_mass, most_cohesion, weight
    cdef int32_t[::1] slot  # a node's position among the members, plus 1
    cdef Member* members
    cdef InnerEdge* edges
    cdef int32_t size
    cdef int64_t edge_count
    cdef list memory

    def __init__(self, model, division):
        edges, cover = model.edges, model.memberships
        self.indptr, self.upper, self.indices = edges.indptr, edges.upper, edges.indices
        self.degree, self.marks, self.log_count = edges.degree, edges.marks, model.log_count
        self.volume, self.density = max(len(edges.indices), 1), edges.density
        self.rows, (self.offsets, self.nodes) = cover.indptr, cover.by_cluster
        self.lift, self.leak, self.rate, self.mass = model.lift, model.leak, model.rate, model.mass
        self.cohesion, self.inner, self.log_prior = model.cohesion, model.inner, model.log_prior
        self.background, self.memberships = model.background, cover.total
        self.shares, self.moments = division.shares, division.moments
        self.background_edges = division.by_mark.sum() / 2
        self.typical, self.dilution = model.typical, model.dilution
        self.prior_mass, self.most_cohesion = constants.PRIOR_MASS, constants.MOST_COHESION
        self.weight = model.leniency  # `own_terms` allows for density
        self.slot, self.memory = np.zeros(cover.n, np.int32), []
        self.members = <Member*>allocate(self.memory, 2 * cover.sizes.max() * sizeof(Member))
        self.edges = <InnerEdge*>allocate(self.memory, len(edges.indices) // 2 * sizeof(InnerEdge))

    cdef void enrol(self, int32_t community, int32_t side) noexcept nogil:
        """Take the members out of a community."""
        cdef int64_t p
        cdef int32_t node
        cdef Member* member
        for p in range(self.offsets[community], self.offsets[community + 1]):
            node = self.nodes[p]
            if not self.slot[node]:
                self.members[self.size] = Member(
                    node,
                    <int32_t>(self.rows[node + 1] - self.rows[node]),
                    0,
                    self.leak[node],
                    1,
                    Shares(self.moments[node, 0], self.moments[node, 1], self.moments[node, 2]),
                )
                self.size += 1
                self.slot[node] = self.size
            member = &self.members[self.slot[node] - 1]
            member.sides |= side
            member.count -= 1
            member.other_leak -= 1 - self.cohesion[community]

    cdef double collect_edges(self, double first_rate, double second_rate) noexcept nogil:
        """List the edges among the members, and return the background's part of them."""
        cdef int32_t p, slot, sides
        cdef int64_t entry, count = 0
        cdef double q, background, rate, lift, lost, others, total = 0
        cdef double per_background = 1 / self.background
        cdef Member* member
        cdef Member* other
        for p in range(self.size):
            member = &self.members[p]
            for entry in range(self.indptr[member.node], self.upper[member.node]):
                if not (slot := self.slot[self.indices[entry]]):
                    continue
                other, q = &self.members[slot - 1], self.shares[entry]
                lift = self.lift[self.marks[entry]]
                count_share(&member.leaving, q, -1)
                count_share(&other.leaving, q, -1)
                total += q
                background = self.leak[member.node] * self.leak[other.node] * per_background
                rate, sides = background / q, member.sides & other.sides
                lost = lift * (first_rate * (sides & 1) + second_rate * (sides >> 1))
                others = max(rate - background - lost, 0.0)
                self.edges[count] = InnerEdge(p, slot - 1, lift, others, rate)
                count += 1
        self.edge_count = count
        for p in range(self.size):
            self.slot[self.members[p].node] = 0
        return total

    cdef double set_leaks(self, double added) noexcept nogil:
        """Give each member its new leak, and return the new background."""
        cdef int32_t p
        cdef Member* member
        cdef double background = self.background
        for p in range(self.size):
            member = &self.members[p]
            member.leak = member.other_leak + added if member.count else 1
            background += self.degree[member.node] * (
                member.leak / max(member.count, 1) - self.leak[member.node] / self.old_count(member)
            )
        return background

    cdef inline int64_t old_count(self, const Member* member) noexcept nogil:
        return self.rows[member.node + 1] - self.rows[member.node]

    cdef double explained_by(self, double rate, double background) noexcept nogil:
        cdef int64_t e
        cdef double total = 0, own, per_background = 1 / background
        cdef InnerEdge* edge
        for e in range(self.edge_count):
            edge = &self.edges[e]
            own = rate * edge.lift
            total += own / (
                own + edge.other_rate
                + self.members[edge.first].leak * self.members[edge.second].leak * per_background
            )
        return total

    cdef double edge_gain(self, double rate, double background) noexcept nogil:
        """Return the change in the log-rates of the edges among the members."""
        cdef int64_t e
        cdef double gain = 0, product = 1, chance, counts, per_background = 1 / background
        cdef InnerEdge* edge
        cdef Member* first
        cdef Member* second
        for e in range(self.edge_count):
            edge = &self.edges[e]
            first, second = &self.members[edge.first], &self.members[edge.second]
            chance = first.leak * second.leak * per_background
            if rate == 0:
                # Or the background could stand in for one community, however real.
                counts = <double>max(first.count, 1) * max(second.count, 1)
                chance = min(chance, counts / self.volume)
            product *= (chance + edge.other_rate + rate * edge.lift) / edge.old_rate
            if e % 16 == 15:
                gain, product = gain + log(product), 1
        return gain + log(product)

    cdef double member_gain(self) noexcept nogil:
        """Return the change that the members' leaks and numbers of communities bring."""
        cdef int32_t p
        cdef Member* member
        cdef double gain = 0
        for p in range(self.size):
            member = &self.members[p]
            gain += leak_gain(&member.leaving, member.leak / self.leak[member.node])
            gain -= self.dilution[member.node] * (
                self.log_count[member.count] - self.log_count[self.old_count(member)]
            )
        return gain

    cdef double count_prior_gain(self) noexcept nogil:
        cdef int32_t p
        cdef Member* member
        cdef double gain = 0
        for p in range(self.size):
            member = &self.members[p]
            gain += self.log_prior[member.count] - self.log_prior[self.old_count(member)]
        return gain

    cdef inline double own_terms(self, double edges, double size, double expected) noexcept nogil:
        cdef double density = edges / max(size * (size - 1) / 2, 1.0)
        return expected / 2 + edges * (bernoulli_gain(density) - bernoulli_gain(self.density))

    cdef double gain(self, int32_t first, int32_t second) noexcept nogil:
        """Return the gain in likelihood and prior, with the cohesion of a union fitted."""
        cdef double likelihood = 0, prior = x_log_x(self.memberships), total = self.memberships
        cdef double size, mass = 0, cohesion = 0, explained = 0, rate = 0, background, outside
        cdef int32_t side, community, p, _
        self.size = 0
        for side in range(1 + (second >= 0)):
            community = second if side else first
            self.enrol(community, 1 << side)
            size = self.offsets[community + 1] - self.offsets[community]
            likelihood -= self.own_terms(
                self.inner[community] / 2, size, self.cohesion[community] * self.mass[community]
            )
            prior, total = prior - x_log_x(size), total - size
            cohesion = max(cohesion, self.cohesion[community])
        outside = self.background_edges - self.collect_edges(
            self.rate[first], self.rate[second] if second >= 0 else 0
        )
        if second >= 0:
            for p in range(self.size):
                self.members[p].count += 1
                mass += <double>self.degree[self.members[p].node] / self.members[p].count
            mass = max(mass, 1.0)
            for _ in range(EM_STEPS):
                explained = self.explained_by(cohesion / mass, self.set_leaks(1 - cohesion))
                cohesion = 2 * explained + self.prior_mass * self.typical
                cohesion /= mass + self.prior_mass
                cohesion = min(cohesion, self.most_cohesion, (mass + 1) / (mass + 2))
            rate = cohesion / mass
            likelihood += self.own_terms(explained, self.size, cohesion * mass)
            prior, total = prior + x_log_x(self.size), total + self.size
        background = self.set_leaks(1 - cohesion if second >= 0 else 0)
        likelihood += self.edge_gain(rate, background) + self.member_gain()
        likelihood += (background - self.background) / 2
        likelihood -= outside * log(background / self.background)
        return self.weight * likelihood + prior - x_log_x(total) + self.count_prior_gain()


def fill_gains(
    model, division, const int32_t[:, ::1] pairs, double[::1] gains, int64_t start, int64_t stop
):
    """Evaluate a block of `pairs` of communities. A second one of −1 stands for a deletion."""
    cdef _Change change = _Change(model, division)
    cdef int64_t p
    with nogil:
        for p in range(start, stop):
            gains[p] = change.gain(pairs[p, 0], pairs[p, 1])
