from libc.math cimport sqrt


cdef struct Scoring:  # the fields of `gains.Scoring`, which explains them
    double nodes, volume, prior, giant, majority, tie, size_penalty


cdef inline double score(
    const Scoring* scoring, double inner, double volume, double size
) noexcept nogil:
    """The share of a community's volume that stays inside it, shrunk to chance for a whisker.

    It is the mean of that share and the share that chance would give, weighted by the community's
    evidence and by the prior. Shrinking to 0 instead would reward merging any two small
    communities. The evidence is the geometric mean of the size and the volume, in average nodes.
    Size alone favours pendant groups, and volume alone splits a dense block to be rid of a sparse
    one.
    """
    if volume <= 0:  # what is left of the volume is lost in rounding errors
        return 0
    cdef double chance = volume / scoring.volume, evidence = sqrt(size * chance * scoring.nodes)
    chance *= 1 - 1 / max(size, 1)  # no node is linked to itself by chance
    return (evidence * inner / volume + scoring.prior * chance) / (evidence + scoring.prior)
