"""Finds the communities that are near duplicates of others, or disconnected."""

from functools import partial

import numpy as np

from nx_neo._core.memberships import NEAR_COPY, Memberships, sum_by
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Indices, Mask
from nx_neo._cut import limits
from nx_neo._cut._guards import match_duplicates


def near_duplicates(
    memberships: Memberships, workers: Workers, similarity: float = NEAR_COPY
) -> Indices:
    """Return for each community another that is nearly the same, or −1."""
    matches = np.full(memberships.k, -1, np.int32)
    blocks = sparse_blocks(memberships.by_cluster[0], BLOCK_WORK + memberships.k)
    workers.map(partial(match_duplicates, memberships, similarity, matches), blocks)
    return matches


def new_duplicates(
    before: Memberships, after: Memberships, frozen: Mask, similarity: float, workers: Workers
) -> Mask:
    """Mark one community, not yet `frozen`, of each pair that a change has made nearly the same.

    The one that was smaller is marked, because it has grown into a copy of the other.
    """
    matches = near_duplicates(after, workers, similarity)
    first = np.flatnonzero((matches >= 0) & ~frozen)
    second = matches[first]
    rank = before.sizes * before.k + np.arange(before.k)
    marked = np.zeros(before.k, bool)
    marked[np.where(frozen[second] | (rank[first] < rank[second]), first, second)] = True
    return marked


def disconnected(memberships: Memberships, pieces: Indices) -> Mask:
    """Mark the communities with too little of themselves in one of their connected `pieces`."""
    whole = np.bincount(pieces)[pieces] >= limits.COHESION * memberships.sizes[memberships.clusters]
    return np.asarray(sum_by(memberships.clusters, whole, memberships.k) == 0)
