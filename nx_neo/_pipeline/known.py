"""Gives each of the caller's fixed sets a community of its own."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats, Indices, Mask

_STEPS = 30  # of a random walk, at most; later ones hardly change which set is nearest
_SETTLED = 0.01  # the walks also stop once a step adds less than this share to those that ended
# A node forgets a set that less than this share of its walks end at. Otherwise a hub would hand
# every set to every node.
_RARE = 0.01


def around_fixed(graph: Graph, soft: SoftCover, fixed: Memberships, k: int | None) -> SoftCover:
    """Return the cover whose first communities hold the `fixed` sets.

    Each set claims the community that holds most of it, and keeps it whole unless another set
    disputes it. The members of a disputed community each go to the nearest set. So do those of the
    smallest unclaimed communities, if `k` has no room for them.
    """
    cover = soft.memberships
    claimant = _claimants(cover, fixed)
    unclaimed = claimant < 0
    if k:
        unclaimed[np.argsort(-cover.sizes * unclaimed, kind="stable")[k - fixed.k :]] = False
    claimed = cover.relabelled(claimant[cover.clusters], fixed.k)
    kept = fixed.union(_undisputed(claimed, fixed))

    # If no other community remains, the outliers go to the nearest set too.
    given_up = cover.keeping(~unclaimed).counts > 0 if unclaimed.any() else np.ones(graph.n, bool)
    dealt = given_up & (kept.counts == 0)
    labels, share = _nearest_sets(graph, fixed, given_up & (fixed.counts == 0))
    joined = Memberships.from_labels(np.where(dealt, labels, -1), fixed.k)
    known = SoftCover(joined, share[joined.points], np.ones(joined.total, bool))
    return known.with_certain(kept).beside(soft.keeping(unclaimed))


def _claimants(cover: Memberships, fixed: Memberships) -> Indices:
    """Return for each community its set, or −1, so that most fixed nodes are in their set's own."""
    # Each set is also offered a spare community of almost no worth, so that all can be matched.
    spare = 1e-3 * sp.eye_array(fixed.k)
    shared = sp.hstack([fixed.matrix().T @ cover.matrix(), spare], format="csr")
    shared.indices, shared.indptr = shared.indices.astype("i4"), shared.indptr.astype("i4")
    sets, communities = min_weight_full_bipartite_matching(shared, maximize=True)
    claimant = np.full(cover.k + fixed.k, -1, np.int32)
    claimant[communities] = sets
    return claimant[: cover.k]


def _undisputed(claimed: Memberships, fixed: Memberships) -> Memberships:
    """Drop each `claimed` community that holds a fixed node which its own set's one lacks."""
    misplaced = fixed.subset(~claimed.among(fixed)).counts > 0
    disputed = claimed.sums(misplaced) > 0
    return claimed.subset(~disputed[claimed.clusters])


def _nearest_sets(graph: Graph, fixed: Memberships, free: Mask) -> tuple[Indices, Floats]:
    """Return the set at which most random walks from each node end, and their share.

    Walks pass only through `free` nodes. This is the harmonic function of Zhu, Ghahramani and
    Lafferty (2003). A node whose walks single out no set follows its neighbours, with a share of 0.
    """
    step = sp.diags_array(free / np.maximum(graph.degree, 1e-300)) @ graph.matrix()
    ends = first = sp.csr_array(step @ fixed.matrix())
    for _ in range(_STEPS):
        ends.data[ends.data < _RARE * np.repeat(ends.sum(axis=1), np.diff(ends.indptr))] = 0
        ends.eliminate_zeros()
        before, ends = ends.data.sum(), first + step @ ends
        if ends.data.sum() <= (1 + _SETTLED) * before:
            break
    # Sets of high degree catch more walks, so each gets as many in all as it has nodes.
    ends.data *= (fixed.sizes / np.maximum(ends.sum(axis=0), 1e-300))[ends.indices]
    ends.sort_indices()
    pairs = Memberships.from_matrix(ends)
    best, share = pairs.best(ends.data), np.zeros(graph.n)
    share[pairs.points[best]] = ends.data[best] / ends.sum(axis=1)[pairs.points[best]]
    labels = np.where(free, pairs.labels(ends.data), fixed.labels())
    return graph.nearest(labels, fixed.k), share
