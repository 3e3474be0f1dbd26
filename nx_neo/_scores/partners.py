"""Each community's best partner in another cover. A cover is a 0/1 matrix of nodes by communities.

A hub is a node in thousands of communities, so that millions of pairs of communities share it.
If two communities share only hubs, their score depends on their hubs and their sizes alone. So of
the communities with the same hubs and the same size, only one needs to be scored.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from nx_neo._core.threads import bounded_blocks
from nx_neo._core.typing import Floats, Offsets

# Of the nodes that two communities share, and of their sizes.
# It must not fall as they share more, nor rise as the second gains other nodes.
Score: TypeAlias = Callable[[Floats, Floats, Floats], Floats]


class Partners(NamedTuple):
    """For each community: its best score, the first partner to reach it, and the nodes shared.

    Where no score is positive, all three are 0.
    """

    score: Floats
    partner: Offsets
    shared: Floats


class _Side(NamedTuple):
    """A cover with a row for each community, and its nodes in two parts."""

    listed: sparse.csr_array  # pairs that share one of these are visited
    hubs: sparse.csr_array  # these only add to what a visited pair shares
    sizes: Floats


def best_partners(cover: sparse.csr_array, other: sparse.csr_array, score: Score) -> Partners:
    """Find the community of `other` that scores highest with each community of `cover`."""
    is_hub = cover.sum(axis=1) * other.sum(axis=1) > cover.nnz + other.nnz
    ours, theirs = (
        _Side(side[~is_hub].T.tocsr(), side[is_hub].T.tocsr(), side.sum(axis=0))
        for side in (cover, other)
    )
    found = _search(ours, theirs, score)
    # By hubs alone, no partner can do better than one that has these hubs and nothing else.
    hubs = ours.hubs.sum(axis=1)
    rows = np.flatnonzero(hubs)
    rows = rows[score(hubs[rows], ours.sizes[rows], hubs[rows]) >= found.score[rows]]
    if not len(rows):
        return found
    # This underrates a pair that shares other nodes too, but the first search has met that pair.
    rival = _search_by_hubs(_Side(*(part[rows] for part in ours)), theirs, score)
    tied = (rival.score == found.score[rows]) & (rival.partner < found.partner[rows])
    better = (rival.score > found.score[rows]) | tied
    for kept, offered in zip(found, rival, strict=True):
        kept[rows[better]] = offered[better]
    return found


def _search(ours: _Side, theirs: _Side, score: Score) -> Partners:
    """Score the pairs that share a listed node, in blocks of bounded size."""
    k, holders = len(ours.sizes), theirs.listed.T.tocsr()
    best = Partners(np.zeros(k), np.zeros(k, np.int64), np.zeros(k))
    most_hubs = max(np.diff(side.hubs.indptr).max(initial=0) for side in (ours, theirs))
    for start, stop in bounded_blocks(ours.listed @ np.diff(holders.indptr) * (1 + most_hubs)):
        met = (ours.listed[start:stop] @ holders).tocoo()
        rows, columns, shared = met.row + start, met.col, met.data
        if most_hubs:
            shared = shared + ours.hubs[rows].multiply(theirs.hubs[columns]).sum(axis=1)
        scores = score(shared, ours.sizes[rows], theirs.sizes[columns])
        np.maximum.at(best.score, rows, scores)
        top = np.flatnonzero((scores == best.score[rows]) & (scores > 0))
        top = top[np.lexsort((columns[top], rows[top]))]
        top = top[np.diff(rows[top], prepend=-1) > 0]
        best.partner[rows[top]], best.shared[rows[top]] = columns[top], shared[top]
    return best


def _search_by_hubs(ours: _Side, theirs: _Side, score: Score) -> Partners:
    """Score the pairs as if they shared nothing but hubs."""
    (our_kinds, _, kind), (their_kinds, firsts, _) = _kinds(ours), _kinds(theirs)
    best = _search(our_kinds, their_kinds, score)
    return Partners(best.score[kind], firsts[best.partner[kind]], best.shared[kind])


def _kinds(side: _Side) -> tuple[_Side, Offsets, Offsets]:
    """Return the first community of each size and set of hubs, its place, and each one's kind."""
    hubs, seen = side.hubs.sorted_indices(), dict[tuple[float, bytes], int]()
    first_alike = [
        seen.setdefault((size, hubs.indices[slice(*bounds)].tobytes()), j)
        for j, (size, bounds) in enumerate(zip(side.sizes, pairwise(hubs.indptr), strict=True))
    ]
    firsts, kind = np.unique(first_alike, return_inverse=True)
    return _Side(hubs[firsts], sparse.csr_array((len(firsts), 0)), side.sizes[firsts]), firsts, kind
