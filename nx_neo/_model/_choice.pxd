"""One node's choice of communities, while all other nodes stay where they are.

With m communities and the leak S, its log-likelihood is Σ log(S + x) − degree·log m over its
edges. An edge's x is its `pull` times the rates of the communities that both ends are in.
"""

from libc.math cimport log
from libc.stdint cimport int32_t

from nx_neo._model._likelihood cimport Shares, count_share, leak_gain

cdef enum:
    FACTORS_PER_LOG = 16  # a product of this many rates cannot overflow


cdef struct Edge:
    double pull, x, share
    int32_t communities


cdef struct Link:
    # An item of the list of edges that lead into one community, which ends at −1.
    int32_t edge, next


cdef struct Candidate:
    int32_t community, first, links
    bint held
    double rate, leak, log_size


cdef struct Choice:
    Edge* edges
    Link* links
    int32_t degree, count
    double leak
    # The shares are those at the `reference` leak, and `level` is the gain from there to `leak`.
    Shares shares
    double reference, level
    double weight  # of the likelihood against the prior
    double dilution  # the degree, plus the cost of overlap
    double prominence  # what the node's degree says against its being an outlier
    const double* log_prior  # by the number of communities
    const double* log_count


cdef inline void open_choice(Choice* choice, Candidate* held, int32_t count) noexcept nogil:
    """Start from `count` communities, on edges that have none yet."""
    cdef int32_t p, link
    cdef Edge* edge
    choice.count, choice.leak = count, count == 0
    for p in range(count):
        choice.leak += held[p].leak
        link = held[p].first
        while link >= 0:
            edge = &choice.edges[choice.links[link].edge]
            edge.x += held[p].rate * edge.pull
            edge.communities += 1
            link = choice.links[link].next
    choice.reference, choice.level, choice.shares = choice.leak, 0, Shares(0, 0, 0)
    for p in range(choice.degree):
        edge = &choice.edges[p]
        edge.share = choice.leak / (choice.leak + edge.x)
        count_share(&choice.shares, edge.share, 1)


cdef inline double leak_after(const Choice* choice, const Candidate* candidate) noexcept nogil:
    if candidate.held:
        return choice.leak - candidate.leak if choice.count > 1 else 1
    return choice.leak + candidate.leak if choice.count else candidate.leak


cdef inline double link_gain(
    const Choice* choice, const Candidate* candidate, double leak
) noexcept nogil:
    """Return what a flip gains on the candidate's own edges, at the given leak."""
    cdef double rate = -candidate.rate if candidate.held else candidate.rate
    cdef double gain = 0, before = 1, after = 1
    cdef int32_t link = candidate.first, factors = 0
    cdef const Edge* edge
    while link >= 0:
        edge = &choice.edges[choice.links[link].edge]
        before *= leak + edge.x
        after *= leak + max(edge.x + rate * edge.pull, 0.0)
        link = choice.links[link].next
        factors += 1
        if factors == FACTORS_PER_LOG:
            gain += log(after / before)
            before, after, factors = 1, 1, 0
    return gain + log(after / before)


cdef inline double flip_gain(const Choice* choice, const Candidate* candidate) noexcept nogil:
    """Return the change in log-posterior from joining the candidate, or leaving it if held."""
    cdef int32_t sign = -1 if candidate.held else 1, count = choice.count + sign
    cdef double leak = leak_after(choice, candidate), gain
    if count == 0:
        gain = link_gain(choice, candidate, choice.leak) - choice.degree * log(choice.leak)
    elif choice.count == 0:
        gain = link_gain(choice, candidate, leak) + choice.degree * log(leak)
    else:
        gain = link_gain(choice, candidate, leak)
        gain += leak_gain(&choice.shares, leak / choice.reference) - choice.level
        gain -= choice.dilution * (choice.log_count[count] - choice.log_count[choice.count])
    gain *= choice.weight
    gain += choice.prominence * ((choice.count == 0) - (count == 0))
    gain += choice.log_prior[count] - choice.log_prior[choice.count]
    return gain + sign * candidate.log_size


cdef inline void flip(Choice* choice, Candidate* candidate) noexcept nogil:
    """Join the candidate, or leave it if held."""
    cdef int32_t sign = -1 if candidate.held else 1, link = candidate.first
    cdef Edge* edge
    choice.leak = leak_after(choice, candidate)
    if choice.count == 0:  # all shares are 1, at any reference
        choice.reference, choice.shares = choice.leak, Shares(choice.degree, 0, 0)
    choice.count += sign
    candidate.held = not candidate.held
    while link >= 0:
        edge = &choice.edges[choice.links[link].edge]
        count_share(&choice.shares, edge.share, -1)
        edge.communities += sign
        edge.x = max(edge.x + sign * candidate.rate * edge.pull, 0.0) if edge.communities else 0
        edge.share = choice.reference / (choice.reference + edge.x)
        count_share(&choice.shares, edge.share, 1)
        link = choice.links[link].next
    choice.level = leak_gain(&choice.shares, choice.leak / choice.reference)


cdef inline double explained(const Choice* choice, const Candidate* candidate) noexcept nogil:
    """Return how many of the node's edges a held community is expected to have made."""
    cdef double total = 0
    cdef int32_t link = candidate.first
    cdef const Edge* edge
    while link >= 0:
        edge = &choice.edges[choice.links[link].edge]
        total += edge.pull / (choice.leak + edge.x)
        link = choice.links[link].next
    return total * candidate.rate
