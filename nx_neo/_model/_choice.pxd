"""The objective as a function of one node's communities, while all other nodes stay put.

Leaving out factors that the node cannot change, its edge e has the rate

    stubs · (leak + inside[e]),   inside[e] = scale[e] · Σ rate over the communities of both ends

so joining or leaving a community changes `leak` for all edges, and `inside` for those into it.
"""

from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t

from nx_neo._model._product cimport FACTORS, Product, logarithm, multiply, multiply_row


cdef struct Link:
    # An item of a linked list of the node's edges into one community. The list ends at −1.
    int32_t edge, next


cdef struct Candidate:
    # A community that the node is in, or might join.
    int32_t community
    int32_t first_link, links  # the node's edges into it
    bint held
    double rate, leak
    double expected  # the edges that one stub in it is expected to make
    double log_size


cdef struct Choice:
    double* inside
    double* scale
    Link* links
    int32_t degree
    int32_t count  # the communities held
    double leak, expected, log_size  # each summed over the communities held
    double expected_outside  # the edges that one stub in the background is expected to make
    double member_penalty  # the cost of overlap, for each unit of log(count)
    double outlier_penalty
    # The prior on the number of communities is computed as needed, from these:
    const double* class_counts  # the nodes of this one's class that have each number
    int32_t counted_as  # the number under which this node itself is in `class_counts`
    double urn_size  # the memberships of other nodes, plus k
    double* log_prior
    const double* log_count


cdef inline void open_choice(Choice* choice, int32_t most) noexcept nogil:
    """Start from no community, with room for `most`."""
    cdef int32_t count
    choice.count, choice.leak, choice.expected, choice.log_size = 0, 0, 0, 0
    for count in range(most + 1):
        choice.log_prior[count] = NAN


cdef inline double log_prior(Choice* choice, int32_t count) noexcept nogil:
    """Return the part of the prior that depends only on how many communities the node has."""
    cdef Product product
    cdef int32_t p
    if isnan(choice.log_prior[count]):
        product = Product(choice.class_counts[count] - (count == choice.counted_as), 0)
        for p in range(count):
            multiply(&product, (p + 1) / (choice.urn_size + p))
        choice.log_prior[count] = logarithm(product)
    return choice.log_prior[count]


cdef inline double as_outlier(Choice* choice) noexcept nogil:
    """Return the objective, up to a constant, with the node in no community."""
    return log_prior(choice, 0) - choice.degree * choice.expected_outside - choice.outlier_penalty


cdef inline double after_flip(Choice* choice, const Candidate* candidate) noexcept nogil:
    """Return the objective once the node has joined the candidate, or left it if it is held."""
    cdef int32_t sign = -1 if candidate.held else 1, count = choice.count + sign
    if count == 0:
        return as_outlier(choice)
    cdef double leak = choice.leak + sign * candidate.leak, rate = sign * candidate.rate
    cdef double before = 1, after = 1, inside
    cdef int32_t link = candidate.first_link, factors = 0, edge
    # First take all edges at the new leak, and then correct those that lead into the candidate.
    cdef Product rates = Product(1, 0)
    multiply_row(&rates, leak, choice.inside, choice.degree)
    while link >= 0:
        edge, link = choice.links[link].edge, choice.links[link].next
        inside = choice.inside[edge]
        before *= leak + inside
        after *= leak + max(inside + rate * choice.scale[edge], 0.0)
        factors += 1
        if factors % FACTORS == 0:
            multiply(&rates, after / before)
            before = after = 1
    rates.mantissa *= after / before
    return (
        logarithm(rates)
        - (choice.degree + choice.member_penalty) * choice.log_count[count]
        - choice.degree * (choice.expected + sign * candidate.expected) / count
        + choice.log_size + sign * candidate.log_size
        + log_prior(choice, count)
    )


cdef inline void flip(Choice* choice, Candidate* candidate) noexcept nogil:
    """Join the candidate, or leave it if it is held."""
    cdef int32_t sign = -1 if candidate.held else 1, link = candidate.first_link, edge
    cdef double rate = sign * candidate.rate
    candidate.held = not candidate.held
    choice.count += sign
    choice.leak += sign * candidate.leak
    choice.expected += sign * candidate.expected
    choice.log_size += sign * candidate.log_size
    while link >= 0:
        edge, link = choice.links[link].edge, choice.links[link].next
        choice.inside[edge] = max(choice.inside[edge] + rate * choice.scale[edge], 0.0)


cdef inline int32_t unexplained_links(
    const Choice* choice, const Candidate* candidate
) noexcept nogil:
    """Count the edges into the candidate that the background explains better than communities."""
    cdef int32_t count = 0, link = candidate.first_link
    while link >= 0:
        count += choice.inside[choice.links[link].edge] <= max(choice.leak, 1e-6)
        link = choice.links[link].next
    return count
