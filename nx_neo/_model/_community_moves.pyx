"""What the objective gains from merging two communities, or from deleting one.

The union gets fitted parameters, and all other communities keep theirs. The state must have had an
E step with the odds since it last changed.
"""

cimport cython
from libc.math cimport lgamma
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._core._memory cimport allocate
from nx_neo._model._cohesion cimport fitted_cohesion
from nx_neo._model._product cimport Product, logarithm, multiply, multiply_row
from nx_neo._model._state cimport (
    LINKED_LEAK, LINKED_STUBS, LOG_ODDS, Community, State, degree_of, log_urn, overlap_penalty
)


cdef struct Member:
    # A member of the old communities, before and after the change.
    int32_t node
    int32_t sides  # bit 0: it is in the first old community; bit 1: in the second
    int32_t old_count, count
    double old_stubs, stubs, old_leak, leak
    double other_leak  # of its communities that do not change


cdef struct InnerEdge:
    int32_t first, second  # the positions of its ends among the members
    float odds, lift
    double other_rate  # of the communities that hold both ends and do not change


@cython.final
cdef class _Change:
    """One thread's memory for the change that it is weighing."""

    cdef State state
    # The cover by node, and by community.
    cdef const int64_t[::1] starts, offsets
    cdef const int32_t[::1] held, nodes
    cdef int32_t[2] old
    cdef bint merging
    cdef Member* members
    cdef int32_t size
    cdef int32_t[::1] position  # by node: its place among the members plus 1, or 0
    cdef InnerEdge* edges
    cdef int64_t edge_count
    cdef Community merged
    cdef double[:, ::1] class_counts  # a copy, since `prior_gain` counts in it for a moment
    cdef SparseAccumulator mass_changes
    cdef list memory

    def __init__(self, State state):
        cover, self.state = state.cover, state
        self.starts, self.held = cover.indptr, cover.clusters
        self.offsets, self.nodes = cover.by_cluster
        self.class_counts, self.position = state.class_counts.copy(), np.zeros(state.n, np.int32)
        self.memory = []
        self.mass_changes = open_accumulator(self.memory, state.k)
        largest = int(cover.sizes.max())
        self.members = <Member*>allocate(self.memory, 2 * largest * sizeof(Member))
        most_edges = min(len(state.indices) // 2, 2 * largest**2)
        self.edges = <InnerEdge*>allocate(self.memory, most_edges * sizeof(InnerEdge))

    cdef double gain(self, int32_t first, int32_t second) noexcept nogil:
        """Weigh a merge of two communities, or the deletion of `first` if `second` is −1."""
        cdef int32_t side
        self.old[0], self.old[1], self.merging, self.size = first, second, second >= 0, 0
        for side in range(1 + self.merging):
            self.list_members(side)
        self.list_edges()
        self.merged.rate = self.merged.exposure = 0
        if self.merging:
            self.fit_union()
        else:
            self.set_leaks(0)
        return self.log_rate_gain() - self.expected_edges_gain() + self.prior_gain()

    cdef void list_members(self, int32_t side) noexcept nogil:
        """Add the members of one of the old communities, and take it from them."""
        cdef int32_t node, count, community = self.old[side]
        cdef int64_t p, pair
        cdef double leak, stubs
        cdef Member* member
        for p in range(self.offsets[community], self.offsets[community + 1]):
            node = self.nodes[p]
            if not self.position[node]:
                count, leak = <int32_t>(self.starts[node + 1] - self.starts[node]), 0
                for pair in range(self.starts[node], self.starts[node + 1]):
                    leak += self.state.table[self.held[pair]].leak
                stubs = <double>degree_of(self.state, node) / count
                self.members[self.size] = Member(
                    node, 0, count, count + self.merging, stubs, 0, leak, 0, leak
                )
                self.size += 1
                self.position[node] = self.size
            member = &self.members[self.position[node] - 1]
            member.sides |= 1 << side
            member.count -= 1
            member.other_leak -= self.state.table[community].leak
            member.stubs = member.old_stubs * member.old_count / max(member.count, 1)

    cdef void list_edges(self) noexcept nogil:
        """List the edges among the members, each once."""
        cdef double first_rate = self.state.table[self.old[0]].rate
        cdef double second_rate = self.state.table[self.old[1]].rate if self.merging else 0
        cdef double odds, lift, rate, lost
        cdef int32_t p, position, sides
        cdef int64_t entry, count = 0
        cdef const Member* member
        cdef const Member* other
        for p in range(self.size):
            member = &self.members[p]
            for entry in range(self.state.indptr[member.node], self.state.lower_ends[member.node]):
                if not (position := self.position[self.state.indices[entry]]):
                    continue
                other = &self.members[position - 1]
                odds, lift = self.state.odds[entry], self.state.lift[self.state.grades[entry]]
                rate = self.state.background * member.old_leak * other.old_leak * odds / lift
                sides = member.sides & other.sides
                lost = first_rate * (sides & 1) + second_rate * (sides >> 1)
                # The odds are in single precision, so a tiny remainder is a rounding error.
                rate = rate - lost if rate > 1.00001 * lost else 0
                self.edges[count] = InnerEdge(p, position - 1, odds, lift, rate)
                count += 1
        self.edge_count = count
        for p in range(self.size):
            self.position[self.members[p].node] = 0

    cdef void fit_union(self) noexcept nogil:
        """Fit the union's parameters by two steps of EM, from a guess at the edges that it made."""
        cdef double shared = 0, made = 0, outside
        cdef const InnerEdge* edge
        cdef int64_t p
        self.merged.mass = 0
        for p in range(self.size):
            self.merged.exposure += self.members[p].stubs * self.merged.mass
            self.merged.mass += self.members[p].stubs
            shared += self.members[p].count > 1
        for p in range(self.edge_count):
            edge = &self.edges[p]
            self.merged.exposure -= (
                self.members[edge.first].stubs * self.members[edge.second].stubs / 2
            )
            made += 0.5 if edge.other_rate else 1
        self.set_parameters(made, shared / self.size)
        made = 0
        for p in range(self.edge_count):
            edge = &self.edges[p]
            outside = self.state.background / edge.lift
            outside *= self.members[edge.first].leak * self.members[edge.second].leak
            made += self.merged.rate / (self.merged.rate + edge.other_rate + outside)
        self.set_parameters(made, shared / self.size)

    cdef void set_parameters(self, double edges, double shared_members) noexcept nogil:
        cdef double mass = self.merged.mass
        cdef double cohesion = fitted_cohesion(self.state, 2 * edges, mass, shared_members)
        self.merged.rate = cohesion * mass / 2 / self.merged.exposure
        self.merged.leak = 1 - cohesion
        self.set_leaks(self.merged.leak)

    cdef void set_leaks(self, double added) noexcept nogil:
        cdef int32_t p
        for p in range(self.size):
            member = &self.members[p]
            member.leak = member.other_leak + added if member.count else 1

    cdef double log_rate_gain(self) noexcept nogil:
        """Return the change in Σ log λ over the edges.

        The first loop treats every edge of a member as if its other end did not change. The second
        corrects that for the edges among the members.
        """
        cdef Product ratios = Product(1, 0)
        cdef double gain = 0, left, right, rate
        cdef const Member* member
        cdef const Member* other
        cdef const InnerEdge* edge
        cdef int32_t degree
        cdef int64_t p
        for p in range(self.size):
            member = &self.members[p]
            degree = degree_of(self.state, member.node)
            multiply_row(
                &ratios,
                member.leak / member.old_leak,
                &self.state.odds[self.state.indptr[member.node]],
                degree,
            )
            gain -= self.state.by_node[LOG_ODDS, member.node] + degree * (
                self.state.log_count[member.count] - self.state.log_count[member.old_count]
            )
        for p in range(self.edge_count):
            edge = &self.edges[p]
            member, other = &self.members[edge.first], &self.members[edge.second]
            left = member.leak + edge.odds * member.old_leak
            right = other.leak + edge.odds * other.old_leak
            rate = self.state.background * member.leak * other.leak
            rate += edge.lift * (edge.other_rate + self.merged.rate)
            multiply(&ratios, (1.0 + edge.odds) * rate / (left * right * self.state.background))
        return gain + logarithm(ratios)

    cdef double expected_edges_gain(self) noexcept nogil:
        """Return the change in Σ λ over all pairs of nodes, with linked pairs counted half."""
        cdef const Community* table = self.state.table
        cdef double total = self.merged.rate * self.merged.exposure
        cdef double background_mass = self.state.background_mass, change, partners
        cdef const Member* member
        cdef const Member* other
        cdef int32_t c
        cdef int64_t p, pair
        for p in range(1 + self.merging):
            total -= table[self.old[p]].rate * table[self.old[p]].exposure
        # The members change one by one, in the background and in the communities that stay.
        for p in range(self.size):
            member = &self.members[p]
            change = background_change(member)
            partners = background_mass - member.old_stubs * member.old_leak
            partners -= self.state.by_node[LINKED_LEAK, member.node] / 2
            total += self.state.background * change * partners
            background_mass += change
            if not (change := member.stubs - member.old_stubs):
                continue
            for pair in range(self.starts[member.node], self.starts[member.node + 1]):
                if (c := self.held[pair]) != self.old[0] and c != self.old[1]:
                    partners = table[c].mass + self.mass_changes.sums[c] - member.old_stubs
                    partners -= self.state.by_pair[LINKED_STUBS, pair] / 2
                    total += table[c].rate * change * partners
                    add(&self.mass_changes, c, change)
        clear(&self.mass_changes)
        # The sums over linked nodes were those before the change, so correct them.
        for p in range(self.edge_count):
            member, other = &self.members[self.edges[p].first], &self.members[self.edges[p].second]
            change = (member.stubs - member.old_stubs) * (other.stubs - other.old_stubs)
            total -= 0.5 * (
                self.state.background * background_change(member) * background_change(other)
                + self.edges[p].other_rate * change
            )
        return total

    cdef double prior_gain(self) noexcept nogil:
        """Return the change in `_fitting.log_prior`."""
        cdef double total = self.state.total, gain = -log_urn(self.state, total, self.state.k)
        cdef Product ratios = Product(1, 0)
        cdef const Member* member
        cdef double* counts
        cdef int32_t p
        for p in range(1 + self.merging):
            gain -= lgamma(self.state.table[self.old[p]].size + 1)
            total -= self.state.table[self.old[p]].size
        if self.merging:
            gain, total = gain + lgamma(self.size + 1), total + self.size
        for p in range(self.size):
            if (member := &self.members[p]).count < member.old_count:  # by exactly one
                gain += overlap_penalty(self.state, member.node, member.old_count)
                gain -= overlap_penalty(self.state, member.node, member.count)
                counts = &self.class_counts[self.state.degree_class[member.node], member.count]
                counts[1] -= 1
                multiply(&ratios, counts[0] / (counts[1] * member.old_count))
                counts[0] += 1
        for p in range(self.size):  # undo that counting
            if (member := &self.members[p]).count < member.old_count:
                counts = &self.class_counts[self.state.degree_class[member.node], member.count]
                counts[0], counts[1] = counts[0] - 1, counts[1] + 1
        return gain + logarithm(ratios) + log_urn(self.state, total, self.state.k - 1)


cdef inline double background_change(const Member* member) noexcept nogil:
    return member.stubs * member.leak - member.old_stubs * member.old_leak


def weigh_changes(State state, const int32_t[:, ::1] changes, int64_t start, int64_t stop):
    """Return the gain, and the rate and leak of the union, for a block of pairs of communities.

    A pair that ends in −1 is a deletion.
    """
    cdef _Change change = _Change(state)
    cdef double[:, ::1] results = np.empty((stop - start, 3))
    cdef int64_t p
    with nogil:
        for p in range(stop - start):
            results[p, 0] = change.gain(changes[start + p, 0], changes[start + p, 1])
            results[p, 1], results[p, 2] = change.merged.rate, change.merged.leak
    return np.asarray(results)
