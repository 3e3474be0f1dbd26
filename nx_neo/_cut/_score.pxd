cdef struct Scoring:
    double prior  # volume that every community is charged on top of its own
    double cap  # the size past which a community takes only what plainly belongs to it
    double tie  # the normalized cut between two groups above which they plainly belong together
    double toll  # paid for each node by which any other merge swells such a giant


cdef inline double score(const Scoring* scoring, double inner, double volume) noexcept nogil:
    """The share of a community's volume that stays inside it, less for a whisker."""
    return inner / (volume + scoring.prior)
