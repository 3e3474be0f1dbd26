"""Guarded changes to a cover, made of single moves whose effect on the cut is exact."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Mask, Offsets
from nx_neo._cut import limits
from nx_neo._cut._moves import MoveState
from nx_neo._neo.sparse import SparseClustering

_TRICKLE = 100  # a pass that gets under one in this many of its flips through is the last


@dataclass(frozen=True)
class Candidates:
    """The `pairs` that moves may touch, which of them are `held` by `state`, and their `links`."""

    state: SparseClustering
    pairs: Memberships
    held: Mask
    links: Floats

    @classmethod
    def around(cls, state: SparseClustering, others: Memberships) -> Self:
        """Take the memberships of `state` together with `others`."""
        pairs = state.memberships.union(others)
        held = state.memberships.among(pairs)
        links = np.full(pairs.total, np.nan)
        links[held] = state.links
        return cls(state, pairs, held, state.kernel.links(state.memberships, pairs, links))


class Moves:
    """Edits a cover within its candidates.

    No edit breaks the limits on size, changes a `frozen` community, makes more outliers than the
    budget allows, or leaves a member without an edge into its community.
    """

    def __init__(
        self, graph: Graph, candidates: Candidates, budget: Budget, frozen: Mask | None = None
    ) -> None:
        self._pairs, self._budget, self._kernel = candidates.pairs, budget, candidates.state.kernel
        self._member, self._links = candidates.held.copy(), candidates.links.copy()
        self._worths = np.empty(self._pairs.total)
        self._state = MoveState(
            graph,
            candidates,
            self._member.view(np.uint8),
            self._links,
            (np.zeros(budget.k, bool) if frozen is None else frozen).view(np.uint8),
            covered=budget.covered,
            floor=limits.size_floor(budget),
            cap=limits.size_cap(budget),
            majority=limits.MAJORITY,
        )

    def result(self) -> SparseClustering:
        """Return the cover as it is now."""
        members = self._pairs.subset(self._member)
        return self._kernel.fit(members, self._links.compress(self._member))

    def improve(self) -> float:
        """Make one round of moves that keep the budgets, and return the fall of the cut."""
        fall = self._state.relocate(self._worths)
        fall += self._exchange(*self._state.tradable(self._worths, outliers=False))
        if self._state.slack <= 0 and self._budget.covered < self._budget.n:
            fall += self._exchange(*self._state.tradable(self._worths, outliers=True))
        return fall

    def approach(self, target: Memberships) -> None:
        """Flip the pairs that differ from `target`, as far as the guards allow, and balance."""
        wanted = target.among(self._pairs)
        while True:  # one flip can clear the way for another
            differing = np.flatnonzero(wanted != self._member)
            if self._state.toggle(differing, len(differing)) <= len(differing) // _TRICKLE:
                break
        self.balance()

    def balance(self) -> None:
        """Add the best candidates or drop the worst members, towards the budget's total."""
        while excess := int(np.count_nonzero(self._member)) - self._budget.total:
            self._state.appraise(self._worths)
            entering, leaving = self._state.tradable(self._worths, outliers=False)
            order = self._by_worth(leaving, 1) if excess > 0 else self._by_worth(entering, -1)
            if self._state.toggle(order, abs(excess)) <= abs(excess) // _TRICKLE:
                return

    def _exchange(self, entering: Offsets, leaving: Offsets) -> float:
        """Swap the best of some candidates for the worst of some members."""
        if not len(entering) or not len(leaving):
            return 0.0
        gains, losses = self._worths[entering], self._worths[leaving]
        # The worth at which supply meets demand; only pairs on its wrong side need sorting.
        level = np.partition(np.concatenate([gains, losses]), len(gains))[len(gains)]
        return self._state.exchange(
            self._by_worth(entering[gains >= level], -1),
            self._by_worth(leaving[losses <= level], 1),
        )

    def _by_worth(self, pairs: Offsets, sign: int) -> Offsets:
        return pairs[np.argsort(sign * self._worths[pairs], kind="stable")]
