"""Guarded changes to a cover, made of single moves whose effect on the cut is exact."""

import numpy as np

from nx_neo._engine.budget import Budget
from nx_neo._engine.memberships import Memberships
from nx_neo._geometry.sparse import SparseClustering
from nx_neo._graph._moves import Board
from nx_neo._graph.guards import Limits
from nx_neo._typing import Floats, Mask


class Moves:
    """Edits `state` within `candidates`, which hold its pairs and have the given `links`.

    No edit breaks the `limits` on size, makes more outliers than the budget allows, or leaves a
    member without an edge into its community.
    """

    def __init__(
        self,
        state: SparseClustering,
        candidates: Memberships,
        links: Floats,
        loops: Floats,
        budget: Budget,
        limits: Limits,
    ) -> None:
        self._candidates, self._budget = candidates, budget
        self._member = state.memberships.among(candidates)
        self._counts = state.memberships.counts.copy()
        self._links = links.copy()
        self._worths = np.empty(candidates.total)
        self._board = Board(
            state,
            candidates,
            self._member.view(np.uint8),
            self._links,
            self._counts,
            loops,
            limits,
            int(np.count_nonzero(self._counts)) - budget.covered,
        )

    def result(self) -> Memberships:
        """Return the memberships as they are now."""
        return self._candidates.subset(self._member)

    def links(self) -> Floats:
        """Return links(i, C) of each pair of `result`."""
        return self._links[self._member]

    def improve(self) -> float:
        """Make one round of moves that keep the budgets, and return the fall of the cut."""
        fall = self._board.relocate(self._worths)
        counts = self._counts[self._candidates.points]
        spare = self._member & ((counts > 1) | (self._board.slack > 0))
        fall += self._exchange(~self._member, spare)
        if self._board.slack <= 0 and self._budget.covered < self._budget.n:
            counts = self._counts[self._candidates.points]
            fall += self._exchange(counts == 0, self._member & (counts == 1))
        return fall

    def approach(self, target: Memberships) -> None:
        """Flip the pairs that differ from `target`, as far as the guards allow."""
        wanted = target.among(self._candidates)
        while True:  # one flip can clear the way for another
            differing = np.flatnonzero(wanted != self._member)
            if self._board.toggle(differing, len(differing)) <= len(differing) // 100:
                return

    def balance(self) -> None:
        """Add the best candidates or drop the worst members, towards the budget's total."""
        while excess := int(np.count_nonzero(self._member)) - self._budget.total:
            self._board.appraise(self._worths)
            pairs = np.flatnonzero(self._member == (excess > 0))
            order = np.argsort(np.sign(excess) * self._worths[pairs], kind="stable")
            if self._board.toggle(pairs[order], abs(excess)) <= abs(excess) // 100:
                return

    def _exchange(self, may_enter: Mask, may_leave: Mask) -> float:
        """Swap the best of one kind of pair for the worst of another."""
        movable = np.isfinite(self._worths)
        entering, leaving = np.flatnonzero(may_enter & movable), np.flatnonzero(may_leave & movable)
        if not len(entering) or not len(leaving):
            return 0.0
        gains, losses = self._worths[entering], self._worths[leaving]
        # The worth at which supply meets demand; only pairs on its wrong side need sorting.
        level = np.partition(np.concatenate([gains, losses]), len(gains))[len(gains)]
        entering, leaving = entering[gains >= level], leaving[losses <= level]
        return self._board.exchange(
            entering[np.argsort(-self._worths[entering], kind="stable")],
            leaving[np.argsort(self._worths[leaving], kind="stable")],
        )
