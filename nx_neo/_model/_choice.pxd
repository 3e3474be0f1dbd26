"""The objective as a function of one node's communities, while all other nodes stay put."""

from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t

from nx_neo._model._terms cimport FACTORS, Product, logarithm, multiply, multiply_row


cdef struct Link:
    # An item of the list of the node's edges that lead into one community, which ends at −1.
    int32_t edge, next


cdef struct Candidate:
    int32_t community, first, links
    bint held
    double rate, leak
    double price  # the expected edges of one stub in it, with linked pairs counted half
    double log_size


cdef struct Choice:
    # An edge's rate is proportional to stubs · (leak + x), and x to `pull` · the shared rates.
    double* x
    double* pull
    Link* links
    int32_t degree, count
    double leak, price, log_size  # summed over the communities held
    double outlier_price, charge, homeless
    # For the prior on the number of communities, which is computed as needed.
    const double* peers  # of each number, in the node's class, itself included
    int32_t own_count
    double urn  # the region's other memberships, plus its communities
    double* log_prior
    const double* log_count


cdef inline void open_choice(Choice* choice, int32_t most) noexcept nogil:
    """Start from no community, with room for `most`."""
    cdef int32_t p
    choice.count, choice.leak, choice.price, choice.log_size = 0, 0, 0, 0
    for p in range(most + 1):
        choice.log_prior[p] = NAN


cdef inline double log_prior(Choice* choice, int32_t count) noexcept nogil:
    cdef Product product
    cdef int32_t p
    if isnan(choice.log_prior[count]):
        product = Product(choice.peers[count] - (count == choice.own_count), 0)
        for p in range(count):
            multiply(&product, (p + 1) / (choice.urn + p))
        choice.log_prior[count] = logarithm(product)
    return choice.log_prior[count]


cdef inline double as_outlier(Choice* choice) noexcept nogil:
    """Return the objective, up to a constant, with the node in no community."""
    return log_prior(choice, 0) - choice.degree * choice.outlier_price - choice.homeless


cdef inline double after_flip(Choice* choice, const Candidate* candidate) noexcept nogil:
    """Return the same once the node has joined the candidate, or left it if held."""
    cdef int32_t sign = -1 if candidate.held else 1, count = choice.count + sign
    if count == 0:
        return as_outlier(choice)
    cdef double leak = choice.leak + sign * candidate.leak, rate = sign * candidate.rate
    cdef double before = 1, after = 1, x
    cdef int32_t link = candidate.first, factors = 0, edge
    cdef Product product = Product(1, 0)
    multiply_row(&product, leak, choice.x, choice.degree)
    while link >= 0:
        edge, link = choice.links[link].edge, choice.links[link].next
        x = choice.x[edge]
        before *= leak + x
        after *= leak + max(x + rate * choice.pull[edge], 0.0)
        factors += 1
        if factors % FACTORS == 0:
            multiply(&product, after / before)
            before = after = 1
    product.mantissa *= after / before
    return (
        logarithm(product)
        - (choice.degree + choice.charge) * choice.log_count[count]
        - choice.degree * (choice.price + sign * candidate.price) / count
        + choice.log_size + sign * candidate.log_size
        + log_prior(choice, count)
    )


cdef inline void flip(Choice* choice, Candidate* candidate) noexcept nogil:
    """Join the candidate, or leave it if held."""
    cdef int32_t sign = -1 if candidate.held else 1, link = candidate.first, edge
    candidate.held = not candidate.held
    choice.count += sign
    choice.leak += sign * candidate.leak
    choice.price += sign * candidate.price
    choice.log_size += sign * candidate.log_size
    while link >= 0:
        edge, link = choice.links[link].edge, choice.links[link].next
        choice.x[edge] = max(choice.x[edge] + sign * candidate.rate * choice.pull[edge], 0.0)


cdef inline int32_t fresh_links(const Choice* choice, const Candidate* candidate) noexcept nogil:
    """Count the edges into the candidate that are still mostly the background's."""
    cdef int32_t count = 0, link = candidate.first
    while link >= 0:
        count += choice.x[choice.links[link].edge] <= max(choice.leak, 1e-6)
        link = choice.links[link].next
    return count
