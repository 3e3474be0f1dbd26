from libc.math cimport sqrt


cdef struct Scoring:
    double nodes, volume  # of the whole graph
    double prior  # each community is scored as if it had this many more nodes, linked by chance
    double cap  # the size past which a community takes only what plainly belongs to it
    double majority  # the share of a node's degree above which it plainly belongs
    double tie  # the normalized cut between two groups above which they plainly belong together
    double size_penalty  # paid for each node by which any other merge swells such a giant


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
