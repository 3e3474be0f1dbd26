"""P-values that hold for every set of nodes at once, and so for the sets that a search picks.

The null model pairs the ends of the edges at random, which keeps every degree. Each set's chance
of so many inner edges is multiplied by the number of sets that could have been picked in its
place: a weighted Bonferroni correction. Everything is in natural logarithms.
"""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from nx_neo._core.typing import Floats, Offsets
from nx_neo._scores.links import edges_from, inner_edges


def p_values(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    """Test each community on all edges, then on the heavier half, quarter and so on."""
    log_p = []
    for lightest in _halvings(edges_from(A, 0).data):
        A = edges_from(A, lightest)
        # Nodes without edges change no count, so they must not add to the number of sets.
        linked = np.flatnonzero(np.diff(A.indptr))
        if len(linked) < A.shape[0]:
            A, members = A[linked][:, linked], members[:, linked]
        log_p.append(_log_p(A, members))
    best, *heavier = log_p
    if heavier:  # half of the error rate goes to the whole graph, the rest to its heavier parts
        best = np.log(2) + np.minimum(best, np.min(heavier, axis=0) + np.log(len(heavier)))
    return np.exp(np.minimum(best, 0))


def _halvings(weights: Floats) -> list[float]:
    """Return 0, then weights that each keep as nearly half of the edges left as ties allow."""
    values, counts = np.unique(weights, return_counts=True)
    kept = np.cumsum(counts[::-1])[::-1]
    thresholds = [0.0]
    while len(values) > 1:
        step = 1 + np.abs(np.log(2 * kept[1:] / kept[0])).argmin()
        values, kept = values[step:], kept[step:]
        thresholds.append(float(values[0]))
    return thresholds


def _log_p(A: sparse.csr_array, members: sparse.csr_array) -> Floats:
    degree, size = np.diff(A.indptr).astype(np.float64), members.sum(axis=1)
    inside, n, m = inner_edges(A, members), A.shape[0], A.nnz / 2
    tail = _log_tail(inside, members @ degree, m)
    dense = np.flatnonzero(inside > size * (size - 1) / 4)
    tail[dense] = np.minimum(tail[dense], _log_dense_tail(inside[dense], members[dense], degree))
    # A set and the rest are one test. The sizes 2, 3, 4... get 1/2, 1/6, 1/12... of the error rate.
    side = np.minimum(size, n - size)
    rivals = _log_choose(n, side) + np.log(np.maximum(side * (side - 1), 1))
    return np.where(side > 1, tail + rivals, 0)


def _log_tail(inside: Floats, volume: Floats, m: float) -> Floats:
    """Bound the chance that `inside` or more of m edges have both ends among `volume` ends."""
    cut = volume - 2 * inside
    outside = m - inside - cut
    ways = _log_choose(m, inside) + _log_choose(m - inside, cut) + cut * np.log(2)
    # Each further edge multiplies the chance by less than this, so a geometric series bounds it.
    decay = cut * np.maximum(cut - 1, 0) / (4 * (inside + 1) * (outside + 1))
    with np.errstate(divide="ignore"):
        series = -np.log1p(-np.minimum(decay, 1))
    bound: Floats = np.minimum(ways - _log_choose(2 * m, volume) + series, 0)
    return bound


def _log_dense_tail(inside: Floats, members: sparse.csr_array, degree: Floats) -> Floats:
    """Bound the chance that `inside` or more distinct pairs of members are linked.

    `_log_tail` also counts loops and parallel edges, which in a near clique is most of the chance.
    This is the expected number of simple subgraphs, each as likely as the likeliest can be.
    """
    size, m = np.diff(members.indptr), degree.sum() / 2
    # A member has d free ends for its first inner edge, d − 1 for its second, and so on.
    owner = np.repeat(np.arange(len(size)), size)
    most = np.minimum(degree[members.indices], size[owner] - 1).astype(np.int64)
    free = np.repeat(degree[members.indices], most) - _places(most)
    owner = np.repeat(owner, most)
    free = free[np.lexsort((-free, owner))]
    used = _places(np.bincount(owner, minlength=len(size))) < 2 * inside[owner]
    choices = np.bincount(owner[used], np.log(free[used]), len(size))
    partners = gammaln(m + 0.5) - gammaln(m + 0.5 - inside) + inside * np.log(2)  # (2m−1)(2m−3)...
    bound: Floats = _log_choose(size * (size - 1.0) / 2, inside) + choices - partners
    return bound + _log_simple_penalty(members, degree)


def _log_simple_penalty(members: sparse.csr_array, degree: Floats) -> Floats:
    """Return the expected number of loops and parallel pairs at the members.

    A graph that is known to have none makes each simple subgraph about e to this power likelier.
    """
    wedges = degree * (degree - 1) / max(degree.sum(), 1)
    penalty: Floats = members @ wedges * (1 + wedges.sum()) / 2
    return penalty


def _places(lengths: Offsets) -> Offsets:
    """Count from 0 within each of consecutive runs."""
    starts: Offsets = np.repeat(lengths.cumsum() - lengths, lengths)
    return np.arange(len(starts), dtype=np.int64) - starts


def _log_choose(n: Floats | float, k: Floats) -> Floats:
    ways: Floats = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return ways
