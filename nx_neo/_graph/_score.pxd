cdef struct Scoring:
    double prior  # volume that every community is charged on top of its own
    double cap  # the most nodes that a community can have without paying the toll
    double toll


cdef inline double score(
    const Scoring* scoring, double inner, double volume, double size
) noexcept nogil:
    """The share of a community's volume that stays inside it, less for whiskers and giants."""
    return inner / (volume + scoring.prior) - (scoring.toll if size > scoring.cap else 0)
