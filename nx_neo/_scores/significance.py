"""P-values that hold for every set of nodes at once, and so for the sets that a search picks.

Each set's chance of so many inner edges in a rewired graph is multiplied by the number of sets that
could have been picked in its place: a weighted Bonferroni correction. Everything is in natural
logarithms.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from nx_neo._core.typing import Floats
from nx_neo._scores._links import split_degrees
from nx_neo._scores.links import edges_from, inner_edges, ratio, totals
from nx_neo._scores.rewiring import log_chance

# A set with a p-value below this is not tested further. That can only leave its p-value too high.
_BEYOND_DOUBT = np.log(1e-12)


def p_values(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Test each community and its core. As the test holds for all sets, the second one is free."""
    A = edges_from(A, 0)
    # The first round takes out the hubs, and the second the members that only they held.
    cores = _without_weak_members(A, _without_weak_members(A, members))
    size, core_size = (sets @ (np.diff(A.indptr) > 0) for sets in (members, cores))
    # A core speaks for its community only if it is most of it.
    cored = np.flatnonzero((core_size < size) & (2 * core_size > size))
    tested = _least_log_p(A, sparse.vstack([members, cores[cored]], "csr"))
    log_p = tested[: len(size)]
    log_p[cored] = np.minimum(log_p[cored], tested[len(size) :])
    return np.exp(log_p)


def _without_weak_members(A: sparse.csr_array, members: sparse.csr_array) -> sparse.csr_array:
    """Drop the members whose share of inner edges is nearer to chance than to their community's.

    A hub that many communities share is one, and its other edges would hide each of them.
    """
    degree, inner = np.diff(A.indptr).astype(np.float64), split_degrees(A.sign(), members)[0]
    volume = members @ degree
    midway = (ratio(totals(members, inner), volume) + volume / max(A.nnz, 1)) / 2
    kept = members.copy()
    kept.data[inner < np.repeat(midway, np.diff(members.indptr)) * degree[members.indices]] = 0
    kept.eliminate_zeros()
    return kept


def _least_log_p(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Return each set's least log p-value over the tests, which end once it is beyond doubt."""
    best = np.zeros(members.shape[0])
    for part, share in _tests(A):
        doubtful = np.flatnonzero(best > _BEYOND_DOUBT)
        best[doubtful] = np.minimum(best[doubtful], _log_p(part, members[doubtful]) - np.log(share))
        if (best <= _BEYOND_DOUBT).all():
            break
    return best


def _tests(A: sparse.csr_array) -> Iterator[tuple[sparse.csr_array, float]]:
    """Yield the graph, then its busier nodes and its heavier edges, with shares of the error rate.

    A node with few edges adds more to the number of sets than it can tell, so a fringe of them
    would hide a community. The edges among the nodes above some degree are a rewired graph too.
    """
    yield A, 1 / 2
    degree = np.diff(A.indptr).astype(np.float64)
    lesser_degree = A.copy()
    lesser_degree.data = np.minimum(np.repeat(degree, np.diff(A.indptr)), degree[A.indices])
    for ranked, values in (lesser_degree, degree[degree > 0]), (A, A.data):
        thresholds = _halvings(values)
        for least in thresholds:
            ranked = edges_from(ranked, least)
            yield ranked, 1 / 4 / len(thresholds)


def _halvings(values: Floats) -> list[float]:
    """Return thresholds that each keep as nearly half of the values left as ties allow."""
    values, counts = np.unique(values, return_counts=True)
    kept = np.cumsum(counts[::-1])[::-1]
    thresholds = []
    while len(values) > 1:
        step = 1 + np.abs(np.log(2 * kept[1:] / kept[0])).argmin()
        values, kept = values[step:], kept[step:]
        thresholds.append(float(values[0]))
    return thresholds


def _log_p(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    # Nodes without edges change no count, so they must not add to the number of sets.
    linked = np.flatnonzero(np.diff(A.indptr))
    degree, inside = np.diff(A.indptr)[linked].astype(np.float64), inner_edges(A, members)
    members, n = members[:, linked], len(linked)
    # A set and the rest are one test. The sizes 2, 3, 4... get 1/2, 1/6, 1/12... of the error rate.
    size = members.sum(axis=1)
    side = np.minimum(size, n - size)
    rivals = gammaln(n + 1) - gammaln(side + 1) - gammaln(n - side + 1)
    rivals += np.log(np.maximum(side * (side - 1), 1))
    # A link has a chance of about one in 2m or more, so a set with too few of them needs no fit.
    tested = np.flatnonzero((side > 1) & (inside * np.log(max(A.nnz, 1)) > rivals))
    log_p = np.zeros(len(size))
    if len(tested):
        log_p[tested] = log_chance(members[tested], inside[tested], degree) + rivals[tested]
    return log_p
