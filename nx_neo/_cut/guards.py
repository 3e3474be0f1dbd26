"""What keeps the search from buying a low cut with giants, whiskers, copies and patchworks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Indices, Mask, Offsets
from nx_neo._cut._guards import name_pieces, name_twins

# The least size of a giant, over the mean size: while sizes are still being found, and afterwards,
# when more room would let one of two factions annex the other's core.
LOOSE, TIGHT = 1.5, 1.1
_NEAR_COPY = 0.9  # Jaccard similarity
_GIANT_SHARE = 0.4  # of all nodes
_WHISKER_RATIO = 0.3  # to n/k
_ATTEMPTS = 8


def size_cap(n: int, k: int, total: int, least_ratio: float) -> int:
    """Return the size of a giant, which is √k times the mean size unless k is small."""
    cap = min(_GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(cap, least_ratio * total / k))


@dataclass(frozen=True)
class Limits:
    """The sizes that each community may not be shrunk below, or grown above."""

    floors: Offsets
    caps: Offsets

    @classmethod
    def around(cls, start: Memberships, budget: Budget, least_ratio: float) -> Self:
        """Let no community become a whisker or a giant that did not start as one."""
        n, k = budget.n, budget.k
        floors = np.clip(
            start.sizes, 1, max(math.ceil(_WHISKER_RATIO * min(n, budget.total) / k), 2)
        )
        unshared = np.bincount(start.clusters, 1 / start.counts[start.points])
        in_proportion = np.ceil(unshared * max(budget.total / n, 1)).astype(np.int64)
        cap = size_cap(n, k, budget.total, least_ratio)
        return cls(floors, np.maximum(np.maximum(in_proportion, start.sizes), cap))

    def freezing(self, frozen: Mask, sizes: Offsets) -> Self:
        """Return limits under which the `frozen` communities cannot change."""
        return type(self)(np.where(frozen, sizes, self.floors), np.where(frozen, sizes, self.caps))


def find_twins(memberships: Memberships, workers: Workers) -> Indices:
    """Return for each community another that is nearly the same, or −1."""
    twins = np.full(memberships.k, -1, np.int32)
    blocks = sparse_blocks(memberships.by_cluster[0], BLOCK_WORK + memberships.k)
    workers.map(partial(name_twins, memberships, _NEAR_COPY, twins), blocks)
    return twins


def find_pieces(graph: Graph, memberships: Memberships, enough: float, workers: Workers) -> Offsets:
    """Name each member's connected piece by its first member; both in the order of `by_cluster`.

    The search of a community ends when one piece holds the share `enough` of it.
    """
    offsets = memberships.by_cluster[0]
    pieces = np.empty(memberships.total, np.int32)
    work = offsets * (len(graph.indices) // graph.n)
    workers.map(
        partial(name_pieces, graph, memberships, enough, pieces),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    return np.repeat(offsets[:-1], memberships.sizes) + pieces


def in_pieces(graph: Graph, memberships: Memberships, share: float, workers: Workers) -> Mask:
    """Mark the communities, none empty, of which no connected piece holds `share`."""
    pieces = find_pieces(graph, memberships, share, workers)
    sizes = np.bincount(pieces, minlength=memberships.total)
    largest = np.maximum.reduceat(sizes, memberships.by_cluster[0][:-1])
    return np.asarray(largest < share * memberships.sizes)


def largest_pieces(graph: Graph, memberships: Memberships, workers: Workers) -> Memberships:
    """Reduce each community, none empty, to its largest connected piece."""
    offsets, members = memberships.by_cluster
    clusters = np.repeat(np.arange(memberships.k), memberships.sizes)
    pieces = find_pieces(graph, memberships, 1, workers)
    ranks = np.bincount(pieces)[pieces] * memberships.total + pieces
    kept = ranks == np.maximum.reduceat(ranks, offsets[:-1])[clusters]
    return Memberships.from_pairs(pack(members, clusters)[kept], graph.n, memberships.k)


def without_new_flaws(
    before: Memberships,
    change: Callable[[Mask], Memberships],
    workers: Workers,
    frozen: Mask | None = None,
    torn: Callable[[Memberships], Mask] | None = None,
) -> Memberships | None:
    """Return `change(frozen)`, redone with each community frozen that it copies or leaves `torn`.

    Of two twins the one that was smaller is frozen first, as it is the one that swallowed the
    other. `frozen` is updated in place. Return None if new flaws keep turning up.
    """
    frozen = np.zeros(before.k, bool) if frozen is None else frozen
    rank = before.sizes * before.k + np.arange(before.k)
    for _ in range(_ATTEMPTS):
        after = change(frozen)
        flawed = torn(after) if torn else np.zeros(before.k, bool)
        twins = find_twins(after, workers)
        first = np.flatnonzero((twins >= 0) & ~frozen)
        second = twins[first]
        flawed[np.where(frozen[second] | (rank[first] < rank[second]), first, second)] = True
        if not (flawed & ~frozen).any():
            return after
        frozen |= flawed
    return None
