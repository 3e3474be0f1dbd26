"""The fields of the model's state. model.py explains stubs, leaks, rates and the background."""

from libc.math cimport lgamma, log
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef enum:
    MOST_MEMBERSHIPS = 64  # of one node, so that the cost of a hub does not grow with its square
    INLINE = 5  # so many communities fit in a `Node`, which is half of a cache line

cdef enum:  # the rows of `State.by_node`, each a sum over the node's edges
    LINKED_LEAK  # of stubs · leak at the other end
    HEAVINESS  # of the edge's heaviness, times the chance that communities made it
    LOG_ODDS  # of log(1 + odds)

cdef enum:  # the rows of `State.by_pair`, each a sum over the node's edges into the community
    ENDS  # of the chance that this community made the edge
    LINKED_STUBS  # of the stubs at the other end


cdef struct Node:
    float stubs, leak
    int32_t count  # of its communities
    int32_t row[INLINE]  # those communities in rising order, if they fit


cdef struct Rows:
    # The communities of all nodes. A row that does not fit in its `Node` is in `long_rows`, at the
    # same offset as the node's edges in the graph. No node has more communities than edges.
    Node* nodes
    int32_t* long_rows
    const int64_t* offsets


cdef inline int32_t* communities_of(const Rows* rows, int32_t i) noexcept nogil:
    if rows.nodes[i].count <= INLINE:
        return &rows.nodes[i].row[0]
    return rows.long_rows + rows.offsets[i]


cdef struct Community:
    # The two parameters:
    double rate, leak
    # Sums that every move of a node keeps up to date:
    double mass  # the stubs of its members
    double size, log_size  # the second is log(size + 1)
    # Sums that a pass over the edges computes:
    double inner  # the edge ends that it is expected to have made
    double exposure  # Σ stubs · stubs over its pairs of members, with linked pairs counted half
    # Its mass when pruning last found it sound, or 0:
    double tested_mass


cdef class State:
    # The graph. An edge's weight counts only as its grade, which is a place in `heaviness`.
    cdef readonly int32_t n, most_edges
    cdef readonly double volume, mean_degree
    cdef const int64_t[::1] indptr
    cdef int64_t[::1] lower_ends  # where each sorted row of the graph reaches the diagonal
    cdef const int32_t[::1] indices
    cdef const uint8_t[::1] grades
    cdef const double[::1] heaviness, grade_counts

    # The cover.
    cdef Rows rows
    cdef readonly int32_t k
    cdef readonly object communities  # a structured array, whose memory `table` points to
    cdef Community* table
    cdef object cached_cover
    cdef list memory

    # The parameters that belong to no community.
    cdef public double background, overlap_cost
    cdef readonly double[::1] background_lift  # by grade: its odds in the background, against all
    cdef readonly double[::1] lift  # by grade: its odds in communities, against the background

    # Sums that every move of a node keeps up to date.
    cdef readonly double background_mass  # Σ stubs · leak
    cdef double total  # the memberships
    cdef int32_t[::1] degree_class  # by node: its row of `class_counts`
    cdef double[:, ::1] class_counts  # the class's nodes with 0, 1, 2 … communities, prior included

    # Sums that a pass over the edges computes.
    cdef double background_exposure, usual_cohesion
    cdef readonly double inner_heaviness  # of the edge ends that communities made
    cdef readonly float[::1] odds  # by edge: that communities made it, against the background
    cdef double[:, ::1] by_node, by_pair

    # By node: the nats by which its last choice beat the second best, less what has changed since.
    cdef readonly float[::1] margin

    cdef double log_count[MOST_MEMBERSHIPS + 1]  # log m, and 0 for m = 0

    cdef void move(self, int32_t i, const int32_t* row, int32_t count) noexcept nogil
    cdef void place(self, int32_t i, const int32_t* row, int32_t count) noexcept nogil
    cdef void add_to_sums(self, int32_t i, int32_t sign) noexcept nogil
    cdef void refresh_leaks(self) noexcept nogil


cdef inline int32_t degree_of(State state, int32_t i) noexcept nogil:
    return <int32_t>(state.indptr[i + 1] - state.indptr[i])


cdef inline double overlap_penalty(State state, int32_t i, int32_t count) noexcept nogil:
    """Return what `overlap_cost` takes from the objective if node i has `count` communities.

    A member pays log m for each edge, but for no more edges than twice the mean, since hubs do
    bridge. An outlier of high degree pays too, or leaving would be a way around the cost.
    """
    cdef double degree = degree_of(state, i)
    if count:
        return state.overlap_cost * min(degree, 2 * state.mean_degree) * state.log_count[count]
    return state.overlap_cost * max(degree - state.mean_degree / 2, 0.0) * state.log_count[2]


cdef inline double log_urn(State state, double total, double k) noexcept nogil:
    """Return the terms of the prior that depend only on k and on the `total` of memberships.

    The last is the cost of stating each community's two parameters, as in BIC.
    """
    if not k:
        return 0
    return lgamma(k + 1) + lgamma(k) - lgamma(total + k) - k * log(state.volume / 2)
