"""Expectation–maximisation of the model's parameters, and the value of its objective.

The E step divides each edge between the background and the communities that hold both its ends.
The M step sets each rate to the edges that it made over its exposure.
"""

from libc.math cimport exp, lgamma, log
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row
from nx_neo._model._cohesion cimport fitted_cohesion
from nx_neo._model._product cimport Product, logarithm, multiply_row
from nx_neo._model._state cimport (
    ENDS, HEAVINESS, LINKED_LEAK, LINKED_STUBS, LOG_ODDS, MOST_MEMBERSHIPS, Community, Node, Rows,
    State, communities_of, degree_of, log_urn, overlap_penalty,
)

cdef double PRIOR_ENDS = 10  # of ordinary weight, which steady the two means of heaviness


cdef struct Tally:
    # What the edges of the node at hand add to one community.
    double rate  # 0 unless the node is in the community
    double ends, linked_stubs


def begin_e_step(State state, bint with_odds):
    """Make room for the sums of `divide_edges`."""
    state.by_node = np.empty((3, state.n))
    state.by_pair = np.empty((2, <int64_t>state.total))
    # Zeros that are never written take no memory.
    state.odds = np.zeros(state.indices.shape[0] if with_odds else 0, np.float32)


def divide_edges(State state, const int64_t[::1] starts, int32_t start, int32_t stop):
    """Take the E step for a block of nodes, whose memberships begin at `starts`.

    Without room for the odds, each edge is read at one end only and counted twice, which gives
    the same totals in half the time.
    """
    cdef bint with_odds = state.odds.shape[0] > 0
    cdef const int64_t[::1] indptr = state.indptr
    cdef const int64_t* stops = &indptr[1] if with_odds else <const int64_t*>&state.lower_ends[0]
    cdef const int32_t* indices = &state.indices[0]
    cdef double[:, ::1] memory = np.zeros((state.k + 1, 3))
    cdef Tally* tallies = <Tally*>&memory[0, 0]
    cdef Rows rows = state.rows
    cdef const int32_t* held
    cdef const int32_t* row
    cdef const Node* other
    cdef Product product
    cdef double shared, outside, lift, share, linked_leak, heaviness, times = 2 - with_odds
    cdef int64_t entry
    cdef int32_t i, p
    with nogil:
        for i in range(start, stop):
            if i + 1 < stop:
                prefetch_row(rows.nodes, sizeof(Node), indices, indptr[i + 1], stops[i + 1])
            held = communities_of(&rows, i)
            for p in range(rows.nodes[i].count):
                tallies[held[p]] = Tally(state.table[held[p]].rate, 0, 0)
            linked_leak = heaviness = 0
            for entry in range(indptr[i], stops[i]):
                other, row = &rows.nodes[indices[entry]], communities_of(&rows, indices[entry])
                linked_leak += other.stubs * other.leak
                shared = 0
                for p in range(other.count):
                    shared += tallies[row[p]].rate
                if not shared:
                    continue
                outside = state.background * rows.nodes[i].leak * other.leak
                lift = state.lift[state.grades[entry]]
                if with_odds:
                    state.odds[entry] = lift * shared / outside
                share = lift / (outside + lift * shared)  # of the edge, for each unit of rate
                heaviness += state.heaviness[state.grades[entry]] * share * shared
                for p in range(other.count):
                    tallies[row[p]].ends += share
                    tallies[row[p]].linked_stubs += other.stubs
            for p in range(rows.nodes[i].count):
                state.by_pair[ENDS, starts[i] + p] = (
                    times * tallies[held[p]].ends * tallies[held[p]].rate
                )
                state.by_pair[LINKED_STUBS, starts[i] + p] = times * tallies[held[p]].linked_stubs
                tallies[held[p]].rate = 0
            state.by_node[LINKED_LEAK, i] = times * linked_leak
            state.by_node[HEAVINESS, i] = times * heaviness
            if with_odds:
                product = Product(1, 0)
                multiply_row(&product, 1, &state.odds[indptr[i]], degree_of(state, i))
                state.by_node[LOG_ODDS, i] = logarithm(product)


def finish_e_step(State state):
    """Add up what `divide_edges` has found for each node and membership."""
    cdef Community* community
    cdef const Node* node
    cdef double leaked, inner = 1, mass = 2  # so that the usual cohesion of nothing is a half
    cdef int64_t pair = 0
    cdef int32_t i, c, p
    with nogil:
        # An exposure is half of (Σ stubs)², less each node's pairs with itself and half of those
        # with its neighbours.
        for c in range(state.k):
            state.table[c].inner, state.table[c].exposure = 0, state.table[c].mass ** 2 / 2
        state.background_exposure, state.inner_heaviness = state.background_mass**2 / 2, 0
        for i in range(state.n):
            node = &state.rows.nodes[i]
            for p in range(node.count):
                community = &state.table[communities_of(&state.rows, i)[p]]
                community.inner += state.by_pair[ENDS, pair]
                community.exposure -= (
                    node.stubs * (node.stubs + state.by_pair[LINKED_STUBS, pair] / 2) / 2
                )
                pair += 1
            leaked = <double>node.stubs * node.leak
            state.background_exposure -= leaked * (leaked + state.by_node[LINKED_LEAK, i] / 2) / 2
            state.inner_heaviness += state.by_node[HEAVINESS, i]
        for c in range(state.k):
            inner += min(state.table[c].inner, state.table[c].mass)
            mass += state.table[c].mass
        state.usual_cohesion = inner / mass


def m_step(State state):
    """Fit the rates, the leaks, the background and the weights to the sums of the E step."""
    cdef double[::1] shared = np.zeros(state.k)
    cdef Community* community
    cdef double cohesion, inside = 0, old_mass = state.background_mass
    cdef int32_t i, c, p
    with nogil:
        for i in range(state.n):
            for p in range(state.rows.nodes[i].count if state.rows.nodes[i].count > 1 else 0):
                shared[communities_of(&state.rows, i)[p]] += 1
        for c in range(state.k):
            community = &state.table[c]
            cohesion = fitted_cohesion(
                state, community.inner, community.mass, shared[c] / max(community.size, 1)
            )
            community.leak, community.rate = 1 - cohesion, 0
            if community.size > 1:
                community.rate = cohesion * community.mass / 2 / community.exposure
            inside += community.inner
        state.refresh_leaks()
    cdef double outside = max(state.volume - inside, 0.0) + 1
    # The new leaks change the background's exposure by about the square of the change in its mass.
    cdef double growth = state.background_mass / old_mass
    state.background = outside / 2 / (max(state.background_exposure, 0.5) * growth * growth)
    fit_weights(state, inside, outside)


cdef void fit_weights(State state, double inside, double outside) noexcept:
    """Tilt the distribution of grades exponentially: up for communities, down for the background.

    Heaviness has a variance of at most 1, so the gap between the two means is the tilt between the
    two distributions. `inside` and `outside` count the edge ends of each.
    """
    cdef double total = 0, heavy = 0, light = 0, gap, up, down
    cdef Py_ssize_t grade, grades = state.heaviness.shape[0]
    for grade in range(grades):
        total += state.grade_counts[grade] * state.heaviness[grade]
    gap = state.inner_heaviness / (inside + PRIOR_ENDS)
    gap = max(gap - (total - state.inner_heaviness) / (outside + PRIOR_ENDS), 0.0)
    up, down = gap * outside / (inside + outside), -gap * inside / (inside + outside)
    for grade in range(grades):
        heavy += state.grade_counts[grade] * exp(up * state.heaviness[grade])
        light += state.grade_counts[grade] * exp(down * state.heaviness[grade])
    for grade in range(grades):
        state.background_lift[grade] = exp(down * state.heaviness[grade]) * state.volume / light
        state.lift[grade] = exp(gap * state.heaviness[grade]) * light / heavy


def log_likelihood(State state):
    """Return it up to a constant, after an E step with the odds."""
    cdef const Node* node
    cdef double total = state.volume / 2 * log(state.background)
    cdef int32_t i, c, grade
    for i in range(state.n):
        node = &state.rows.nodes[i]
        total += state.by_node[LOG_ODDS, i] / 2
        total += degree_of(state, i) * (log(node.leak) - state.log_count[node.count])
    for grade in range(state.heaviness.shape[0]):
        total += state.grade_counts[grade] / 2 * log(state.background_lift[grade])
    for c in range(state.k):
        total -= state.table[c].rate * state.table[c].exposure
    return total - state.background * state.background_exposure


def log_prior(State state):
    """Return the log-probability of the cover up to a constant, less the cost of overlap."""
    cdef double total = log_urn(state, state.total, state.k)
    cdef double log_orders[MOST_MEMBERSHIPS + 1]  # log m!
    cdef int32_t i, c, row, count
    for count in range(MOST_MEMBERSHIPS + 1):
        log_orders[count] = lgamma(count + 1)
        for row in range(state.class_counts.shape[0]):
            total += lgamma(state.class_counts[row, count])
    for i in range(state.n):
        count = state.rows.nodes[i].count
        total += log_orders[count] - overlap_penalty(state, i, count)
    for c in range(state.k):
        total += lgamma(state.table[c].size + 1)
    return total


def one_community_gain(State state):
    """Return how much higher the prior is with all nodes in one community than with none in any.

    The state must have no community. One that holds every node has no parameters to state, and
    explains the edges just as the background does.
    """
    cdef double gain = 0, nodes
    cdef Py_ssize_t row
    for row, nodes in enumerate(np.bincount(state.degree_class)):
        gain += lgamma(state.class_counts[row, 0] - nodes) - lgamma(state.class_counts[row, 0])
        gain += lgamma(state.class_counts[row, 1] + nodes) - lgamma(state.class_counts[row, 1])
    return gain
