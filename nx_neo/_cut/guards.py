"""Finds the communities that are near duplicates of others, or disconnected."""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Indices, Mask, Offsets
from nx_neo._cut import limits
from nx_neo._cut._guards import label_components, match_duplicates


def near_duplicates(memberships: Memberships, workers: Workers) -> Indices:
    """Return for each community another that is nearly the same, or −1."""
    matches = np.full(memberships.k, -1, np.int32)
    blocks = sparse_blocks(memberships.by_cluster[0], BLOCK_WORK + memberships.k)
    workers.map(partial(match_duplicates, memberships, limits.NEAR_DUPLICATE, matches), blocks)
    return matches


def new_duplicates(before: Memberships, after: Memberships, frozen: Mask, workers: Workers) -> Mask:
    """Mark one community, not yet `frozen`, of each pair that a change has made nearly the same.

    That is the one that was smaller, as it has swallowed the other.
    """
    matches = near_duplicates(after, workers)
    first = np.flatnonzero((matches >= 0) & ~frozen)
    second = matches[first]
    rank = before.sizes * before.k + np.arange(before.k)
    marked = np.zeros(before.k, bool)
    marked[np.where(frozen[second] | (rank[first] < rank[second]), first, second)] = True
    return marked


def components(graph: Graph, memberships: Memberships, enough: float, workers: Workers) -> Offsets:
    """Label the connected components within each community, in the order of `by_cluster`.

    The search of a community ends when one component holds the share `enough` of it.
    """
    offsets = memberships.by_cluster[0]
    labels = np.empty(memberships.total, np.int32)
    work = offsets * (len(graph.indices) // graph.n)
    workers.map(
        partial(label_components, graph, memberships, enough, labels),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    return np.repeat(offsets[:-1], memberships.sizes) + labels


def disconnected(graph: Graph, memberships: Memberships, workers: Workers) -> Mask:
    """Mark the communities that have too little of themselves in one component."""
    labels = components(graph, memberships, limits.COHESION, workers)
    sizes = np.bincount(labels, minlength=memberships.total + 1)
    largest = np.maximum.reduceat(sizes, memberships.by_cluster[0][:-1])
    return np.asarray(largest < limits.COHESION * memberships.sizes)


def newly_disconnected(
    graph: Graph, before: Memberships, after: Memberships, suspects: Mask, workers: Workers
) -> Mask:
    """Mark those of the `suspects` that a change has disconnected."""
    marked = disconnected(graph, after.subset(suspects[after.clusters]), workers)
    if not marked.any():
        return marked
    return marked & ~disconnected(graph, before.subset(marked[before.clusters]), workers)
