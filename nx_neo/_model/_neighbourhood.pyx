"""Reads one node's edges, and lists the communities that are worth trying for it."""

from libc.math cimport log
from libc.stdint cimport int32_t, uint8_t

from nx_neo._core._memory cimport allocate
from nx_neo._core._prefetch cimport prefetch_row
from nx_neo._model._choice cimport Link, after_flip, as_outlier, flip, open_choice
from nx_neo._model._state cimport (
    MOST_MEMBERSHIPS, Community, Node, Rows, communities_of, degree_of, overlap_penalty
)

# These two limits only save time: lifting them changes no mean F1 on planted covers by 0.005.
cdef double LEAST_LINKS = 0.25  # of those that a member would have; fewer are not worth a try
cdef int32_t MOST_RIVALS = 8  # new communities that a node tries, beyond half as many as it has

cdef int32_t HELD = -(1 << 30)  # a count of unexplained links that marks the node's own community


cdef class Neighbourhood:
    """One thread's memory for the node that it is visiting."""

    def __init__(self, State state):
        cdef size_t counts = MOST_MEMBERSHIPS + 1, edges = state.most_edges
        cdef size_t links = min(<size_t>state.volume, edges * MOST_MEMBERSHIPS)
        self.state, self.most_k, self.memory = state, state.k, []
        self.contacts = <Contact*>allocate(self.memory, state.k * sizeof(Contact))
        self.reached = <int32_t*>allocate(self.memory, 2 * (state.k + 1) * sizeof(int32_t))
        self.shortlist = self.reached + state.k + 1
        self.candidates = <Candidate*>allocate(
            self.memory, (MOST_RIVALS + 2 * counts) * sizeof(Candidate)
        )
        self.choice.inside = <double*>allocate(self.memory, (2 * edges + counts) * sizeof(double))
        self.choice.scale = self.choice.inside + edges
        self.choice.log_prior = self.choice.scale + edges
        self.choice.links = <Link*>allocate(self.memory, links * sizeof(Link))
        self.choice.log_count = &state.log_count[0]

    def gains(self, int32_t i):
        """Return the gain from joining or leaving each community that node i would try."""
        self.read(i)
        return {
            self.candidates[p].community: (
                after_flip(&self.choice, &self.candidates[p]) - self.objective
            )
            for p in range(self.listed)
            if self.candidates[p].held or self.choice.count < self.most
        }

    cdef void read(self, int32_t i) noexcept nogil:
        """List the candidates of node i, and set `choice` to the communities that it has now."""
        cdef Choice* choice = &self.choice
        cdef int32_t p, count = self.state.rows.nodes[i].count
        choice.degree, choice.counted_as = degree_of(self.state, i), count
        choice.member_penalty = overlap_penalty(self.state, i, 2) / self.state.log_count[2]
        choice.outlier_penalty = overlap_penalty(self.state, i, 0)
        choice.class_counts = &self.state.class_counts[self.state.degree_class[i], 0]
        choice.urn_size = self.state.total - count + self.state.k
        self.most = min(choice.degree, MOST_MEMBERSHIPS, 2 * count + MOST_RIVALS)
        open_choice(choice, self.most)
        self.list_candidates(i, self.gather_edges(i))
        for p in range(count - 1):
            flip(choice, &self.candidates[p])
        if count:
            self.objective = after_flip(choice, &self.candidates[count - 1])
            flip(choice, &self.candidates[count - 1])
        else:
            self.objective = as_outlier(choice)

    cdef int32_t gather_edges(self, int32_t i) noexcept nogil:
        """Sort the node's edges by the communities that they reach; return how many those are."""
        # Local copies, which the compiler can keep in registers.
        cdef Rows rows = self.state.rows
        cdef const int32_t* neighbours = &self.state.indices[self.state.indptr[i]]
        cdef const uint8_t* grades = &self.state.grades[self.state.indptr[i]]
        cdef const double* lift = &self.state.lift[0]
        cdef double background = self.state.background, linked_leak = 0
        cdef Contact* contacts = self.contacts
        cdef int32_t* reached = self.reached
        cdef Link* links = self.choice.links
        cdef double* inside = self.choice.inside
        cdef double* scale = self.choice.scale
        cdef const Node* other
        cdef const int32_t* row
        cdef Contact* contact
        cdef int32_t edge, p, count = 0, filled = 0, flags, length
        prefetch_row(rows.nodes, sizeof(Node), neighbours, 0, self.choice.degree)
        for p in range(rows.nodes[i].count):
            contacts[communities_of(&rows, i)[p]].unexplained = HELD
        for edge in range(self.choice.degree):
            other, row = &rows.nodes[neighbours[edge]], communities_of(&rows, neighbours[edge])
            inside[edge], scale[edge] = 0, lift[grades[edge]] / (background * other.leak)
            linked_leak += other.stubs * other.leak
            flags, length = 0, other.count
            for p in range(length):
                contact, reached[count] = &contacts[row[p]], row[p]
                count += contact.links == 0
                links[filled] = Link(edge, contact.first_link - 1)
                filled += 1
                contact.first_link = filled
                contact.links += 1
                contact.stubs += other.stubs
                contact.unexplained += 1
                flags |= contact.unexplained
            if flags < 0:  # one of the neighbour's communities is HELD, and explains the edge
                for p in range(length):
                    contacts[row[p]].unexplained -= 1
        self.choice.expected_outside = background * (
            self.state.background_mass - rows.nodes[i].stubs * rows.nodes[i].leak - linked_leak / 2
        )
        return count

    cdef void list_candidates(self, int32_t i, int32_t reached) noexcept nogil:
        """List the node's own communities, and then others that have enough of its links.

        If those are more than two, only the ones with most unexplained links stay.
        """
        cdef const Node* node = &self.state.rows.nodes[i]
        cdef double stubs_if_joined = <double>self.choice.degree / (node.count + 1), usual
        cdef Contact* contacts = self.contacts
        cdef int32_t* shortlist = self.shortlist
        cdef int32_t p, c, most_links = 0, length = 0, rivals, least_unexplained = 0
        for p in range(reached):
            most_links = max(most_links, contacts[self.reached[p]].links)
        self.listed = 0
        for p in range(node.count):
            self.list_candidate(communities_of(&self.state.rows, i)[p], node.stubs)
        for p in range(reached):
            c = shortlist[length] = self.reached[p]
            usual = min((1 - self.state.table[c].leak) * stubs_if_joined, most_links)
            length += (contacts[c].links >= LEAST_LINKS * usual) & (contacts[c].links > 0)
        rivals = length
        while rivals > (MOST_RIVALS + node.count // 2 if least_unexplained else 2):
            least_unexplained += 1 + least_unexplained // 4
            rivals = 0
            for p in range(length):
                rivals += contacts[shortlist[p]].unexplained >= least_unexplained
        for p in range(length):
            if contacts[shortlist[p]].unexplained >= least_unexplained:
                self.list_candidate(shortlist[p], 0)
        for p in range(reached):
            contacts[self.reached[p]] = Contact(0, 0, 0, 0)

    cdef void list_candidate(self, int32_t c, double own_stubs) noexcept nogil:
        """List community c, in which the node has `own_stubs`, and clear its contact."""
        cdef const Community* community = &self.state.table[c]
        cdef Contact* contact = &self.contacts[c]
        cdef double inside = community.rate * (community.mass - own_stubs - contact.stubs / 2)
        self.candidates[self.listed] = Candidate(
            c,
            contact.first_link - 1,
            contact.links,
            False,
            community.rate,
            community.leak,
            inside + community.leak * self.choice.expected_outside,
            log(community.size) if own_stubs else community.log_size,
        )
        self.listed += 1
        contact[0] = Contact(0, 0, 0, 0)
