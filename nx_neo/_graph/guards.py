"""What keeps the search from buying a low cut with giants, whiskers and copies."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._engine.budget import Budget
from nx_neo._engine.memberships import Memberships
from nx_neo._graph._guards import find_twins, largest_pieces
from nx_neo._graph.level import Level
from nx_neo._typing import Mask, Offsets

NEAR_COPY = 0.9  # Jaccard similarity
_GIANT_SHARE, _GIANT_RATIO = 0.4, 1.5  # of all nodes; to the mean size
_WHISKER_RATIO = 0.3  # to n/k
_ATTEMPTS = 4


def size_cap(n: int, k: int, total: int) -> int:
    """Return the size above which a community is a giant."""
    return math.ceil(max(_GIANT_SHARE * n, _GIANT_RATIO * total / k))


@dataclass(frozen=True)
class Limits:
    """The sizes that each community may not be shrunk below, or grown above."""

    floors: Offsets
    caps: Offsets

    @classmethod
    def around(cls, start: Memberships, budget: Budget) -> Self:
        """Let no community become a whisker or a giant that did not start as one."""
        n, k = budget.n, budget.k
        floors = np.clip(
            start.sizes, 1, max(math.ceil(_WHISKER_RATIO * min(n, budget.total) / k), 2)
        )
        unshared = np.bincount(start.clusters, 1 / start.counts[start.points])
        caps = np.where(unshared > size_cap(n, k, n), n, min(size_cap(n, k, budget.total), n))
        return cls(floors, caps)

    def freezing(self, frozen: Mask, sizes: Offsets) -> Self:
        """Return limits under which the `frozen` communities cannot change."""
        return type(self)(np.where(frozen, sizes, self.floors), np.where(frozen, sizes, self.caps))


def count_copies(memberships: Memberships) -> int:
    """Count the communities that are nearly the same as another."""
    return int(np.count_nonzero(find_twins(memberships, NEAR_COPY) >= 0))


def scattered(graph: Level, memberships: Memberships) -> Mask:
    """Mark the communities that have no connected piece with more than half of their members."""
    return 2 * largest_pieces(graph, memberships) <= memberships.sizes


def without_new_copies(
    before: Memberships, change: Callable[[Mask], Memberships], frozen: Mask | None = None
) -> Memberships | None:
    """Return `change(frozen)`, redone with more communities frozen while it makes near copies.

    Of two twins the one that was smaller is frozen first, as it is the one that swallowed the
    other. `frozen` is updated in place. Return None if new copies keep turning up.
    """
    frozen = np.zeros(before.k, bool) if frozen is None else frozen
    rank = before.sizes * before.k + np.arange(before.k)
    for _ in range(_ATTEMPTS):
        after = change(frozen)
        twins = find_twins(after, NEAR_COPY)
        first = np.flatnonzero((twins >= 0) & ~frozen)
        second = twins[first]
        if not len(first):
            return after
        frozen[np.where(frozen[second] | (rank[first] < rank[second]), first, second)] = True
    return None
