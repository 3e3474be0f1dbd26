"""Gives each of the caller's fixed sets a community of its own."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats, Indices, Mask

_STEPS = 30  # of diffusion; later ones hardly change which set is nearest
_FAINT = 1e-2  # of a node's strongest label; fainter ones are dropped, which keeps them sparse


def around_fixed(graph: Graph, found: SoftCover, fixed: Memberships, k: int | None) -> SoftCover:
    """Return the cover whose first communities hold the `fixed` sets.

    Each set takes the place of the community that holds most of it, and then spreads through the
    nodes of those that were replaced. A given `k` also replaces the smallest of the others.
    """
    cover = found.memberships
    own = _matching(sp.csr_array(fixed.matrix().T @ cover.matrix()))
    others = ~np.isin(np.arange(cover.k), own)
    if k:
        by_size = np.argsort(-cover.sizes * others, kind="stable")
        others[by_size[k - fixed.k :]] = False
    rest, replaced = found.keeping(others), cover.subset(~others[cover.clusters])
    # A community that holds all of one set, and nothing of another, is right as it is.
    held = cover.relabelled(_inverse(own, cover.k)[cover.clusters], fixed.k)
    claims = np.bincount(held.clusters, fixed.counts[held.points], fixed.k)
    right = (claims == fixed.sizes) & (fixed.subset(held.among(fixed)).sizes == fixed.sizes)
    held = held.subset(right[held.clusters])
    dealt = (replaced.counts > held.counts) | (not rest.k and cover.counts == 0)
    dealt &= (fixed.counts == 0) & (held.counts == 0)
    seeds = fixed.union(held)
    labels, share = _diffused(graph, seeds, dealt)
    # Walks end in those large seeds too often, so the other sets divide their own communities.
    disputed = dealt & (cover.keeping(np.isin(np.arange(cover.k), own[~right])).counts > 0)
    if right.any() and disputed.any():
        rivals, odds = _diffused(graph, fixed.subset(~right[fixed.clusters]), disputed)
        labels, share = np.where(rivals < 0, labels, rivals), np.where(rivals < 0, share, odds)
    spread = Memberships.from_labels(labels, fixed.k)
    known = SoftCover(spread, share[spread.points], np.ones(spread.total, bool))
    return known.with_certain(seeds).beside(rest)


def _matching(shared: sp.csr_array) -> Indices:
    """Pair the rows with distinct columns of the greatest sum. A row may get one past the last."""
    offered = sp.hstack([shared, 1e-3 * sp.eye_array(shared.shape[0])], format="csr")
    offered.indices, offered.indptr = offered.indices.astype("i4"), offered.indptr.astype("i4")
    return np.asarray(min_weight_full_bipartite_matching(offered, maximize=True)[1], np.int32)


def _inverse(own: Indices, count: int) -> Indices:
    inverse = np.full(count + len(own), -1, np.int32)
    inverse[own] = np.arange(len(own))
    return inverse


def _diffused(graph: Graph, seeds: Memberships, free: Mask) -> tuple[Indices, Floats]:
    """Return the seeds that a random walk from each `free` node ends at most often, and how often.

    This is the harmonic function of Zhu, Ghahramani and Lafferty (2003).
    """
    walk = sp.diags_array(free / np.maximum(graph.degree, 1e-300)) @ graph.matrix()
    reached = first = sp.csr_array(walk @ seeds.matrix())
    for _ in range(_STEPS):
        reached = first + walk @ reached
        strongest = np.repeat(reached.max(axis=1).toarray().ravel(), np.diff(reached.indptr))
        reached.data[reached.data < _FAINT * strongest] = 0
        reached.eliminate_zeros()
    # Sets of high degree catch more walks, so each is scaled to the share of the seeds that it has.
    mass = np.maximum(reached.sum(axis=0), 1e-300)
    reached = sp.csr_array(reached @ sp.diags_array(seeds.sizes / mass)).sorted_indices()
    labels = Memberships.from_matrix(reached).labels(reached.data)
    share = reached.max(axis=1).toarray().ravel() / np.maximum(reached.sum(axis=1), 1e-300)
    return labels, share
