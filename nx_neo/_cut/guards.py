"""Finds the communities that are near duplicates of others, or disconnected."""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Indices, Mask, Offsets
from nx_neo._cut import limits
from nx_neo._cut._guards import label_components, match_duplicates


def near_duplicates(
    memberships: Memberships, workers: Workers, similarity: float = limits.NEAR_DUPLICATE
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

    That is the one that was smaller, as it has swallowed the other.
    """
    matches = near_duplicates(after, workers, similarity)
    first = np.flatnonzero((matches >= 0) & ~frozen)
    second = matches[first]
    rank = before.sizes * before.k + np.arange(before.k)
    marked = np.zeros(before.k, bool)
    marked[np.where(frozen[second] | (rank[first] < rank[second]), first, second)] = True
    return marked


def disconnected(
    graph: Graph, memberships: Memberships, workers: Workers, suspects: Mask | None = None
) -> Mask:
    """Mark the communities, or `suspects`, that have too little of themselves in one component."""
    suspects = np.ones(memberships.k, bool) if suspects is None else suspects
    largest = _search(graph, memberships, suspects, limits.COHESION, None, workers)
    return suspects & (largest < limits.COHESION * memberships.sizes)


def _search(
    graph: Graph,
    groups: Memberships,
    chosen: Mask,
    enough: float,
    labels: Indices | None,
    workers: Workers,
) -> Offsets:
    largest = np.zeros(groups.k, np.int64)
    work = np.append(0, np.cumsum(groups.sizes * chosen)) * (len(graph.indices) // graph.n)
    workers.map(
        partial(label_components, graph, groups, chosen.view(np.uint8), enough, labels, largest),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    return largest
