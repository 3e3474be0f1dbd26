"""Changes to a cover, made of single moves whose effect on the cut is exact."""

import math

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Mask, Offsets
from nx_neo._cut import limits
from nx_neo._cut._moves import MoveState
from nx_neo._cut.candidates import PINNED, Candidates
from nx_neo._cut.guards import new_duplicates
from nx_neo._cut.rules import Rules
from nx_neo._neo.sparse import SparseClustering

_TRICKLE = 100  # to bound the time, a pass that makes under 1 in this many of its flips is the last


class Moves:
    """Edits a cover within its candidates.

    To flip a pair is to add it or to drop it. Its worth is how much lower the cut is with it than
    without. No flip breaks the rules, or makes more outliers than the budget allows.
    """

    def __init__(self, graph: Graph, candidates: Candidates, rules: Rules) -> None:
        self._graph, self._rules, self._budget = graph, rules, rules.budget
        self._before, self._pairs, self._held = candidates.state, candidates.pairs, candidates.held
        self._member, self._links = candidates.held.copy(), candidates.links.copy()
        self._worths, self._frozen = np.empty(self._pairs.total), np.zeros(rules.budget.k, bool)
        # The pairs that `balance` last found best to add and to drop. It tries them again first.
        self._entering = self._leaving = np.empty(0, np.int64)
        self._state = MoveState(
            graph,
            candidates,
            self._member.view(np.uint8),
            self._links,
            self._frozen.view(np.uint8),
            (candidates.prices == PINNED).view(np.uint8),
            rules,
        )

    def result(self, members: Memberships | None = None) -> SparseClustering:
        """Return the cover as it is now, whose `members` may be at hand."""
        members = members or self._pairs.subset(self._member)
        return self._before.kernel.fit(members, self._links.compress(self._member))

    def guarded_result(self) -> SparseClustering:
        """Return the cover, with each community restored that has become a near copy of another.

        If that cannot be done within the budget, return the cover as it was.
        """
        if self._rules.guided:  # each move has kept the rules by itself
            after = self._pairs.subset(self._member)
            return self.result(after) if self._budget.kept_by(after) else self._before
        before, workers = self._before.memberships, self._before.kernel.workers
        for _ in range(limits.ROUNDS):
            after = self._pairs.subset(self._member)
            flawed = new_duplicates(before, after, self._frozen, self._rules.similarity, workers)
            if not flawed.any():
                return self.result(after) if self._budget.kept_by(after) else self._before
            self._restore(flawed)
        return self._before

    def lowered_cut(self) -> bool:
        """Tell whether the budget is spent, on a lower cut than at first."""
        cut = self._budget.k - self._state.association()
        return not self._excess() and cut < self._before.objective

    def improve(self, least_fall: float) -> None:
        """Make rounds of moves that keep the budgets, until one lowers the cut by too little."""
        self._entering = self._leaving = np.empty(0, np.int64)
        for _ in range(limits.ROUNDS):
            fall = self._state.relocate(self._worths)
            fall += self._exchange(*self._state.tradable(self._worths, outliers=False))
            if self._state.slack <= 0 and self._budget.covered < self._budget.n:
                fall += self._exchange(*self._state.tradable(self._worths, outliers=True))
            if fall <= least_fall:
                return

    def approach(self, target: Memberships) -> None:
        """Flip the pairs that differ from `target`, as far as the rules allow, and balance."""
        differing = np.flatnonzero(target.among(self._pairs) != self._member)
        self.flip_in_order(differing, len(differing))
        self.balance()

    def flip_in_order(self, pairs: Offsets, most: int) -> int:
        """Flip the first `most` of the unchanged `pairs` that the rules allow; return how many."""
        left = most
        while left:  # one flip can clear the way for another
            pairs = pairs[self._member[pairs] == self._held[pairs]]
            flipped = self._state.toggle(pairs, left)
            stalled, left = flipped <= left // _TRICKLE, left - flipped
            if stalled:
                break
        return most - left

    def balance(self) -> None:
        """Add the best candidates or drop the worst members, towards the budget's total."""
        width = 0
        while excess := self._excess():
            shortlist = self._leaving if excess > 0 else self._entering
            shortlist = shortlist[self._member[shortlist] == (excess > 0)]
            flipped = self._state.toggle(shortlist, abs(excess))
            if flipped == abs(excess) or (
                width >= len(self._worths) and flipped <= abs(excess) // _TRICKLE
            ):
                return
            # Only the first few need sorting, unless the rules refuse those.
            width = 4 * max(width, abs(excess), len(self._worths) // 1000)
            self._state.appraise(self._worths)
            entering, leaving = self._state.tradable(self._worths, outliers=False)
            if excess > 0:
                self._leaving = self._by_worth(leaving, 1, width)
            else:
                self._entering = self._by_worth(entering, -1, width)

    def _excess(self) -> int:
        return int(np.count_nonzero(self._member)) - self._budget.total

    def _restore(self, communities: Mask) -> None:
        """Put `communities` back as they were, freeze them, and keep the budget with the others."""
        pairs = self._pairs
        self._frozen |= communities
        self._state.force(
            np.flatnonzero((self._member != self._held) & communities[pairs.clusters])
        )
        if self._state.slack < 0:  # nodes that had moved there go back to where they were
            uncovered = pairs.subset(self._member).counts == 0
            self._state.force(np.flatnonzero(self._held & uncovered[pairs.points]))
        self.balance()

    def _exchange(self, entering: Offsets, leaving: Offsets) -> float:
        """Swap the best of some candidates for the worst of some members."""
        if not len(entering) or not len(leaving):
            return 0.0
        gains, losses = self._worths[entering], self._worths[leaving]
        # At this worth, as many candidates lie above as members below. Only those can be swapped.
        level = np.partition(np.concatenate([gains, losses]), len(gains))[len(gains)]
        return self._state.exchange(
            self._by_worth(entering[gains >= level], -1),
            self._by_worth(leaving[losses <= level], 1),
        )

    def _by_worth(self, pairs: Offsets, sign: int, most: float = math.inf) -> Offsets:
        """Sort the pairs by rising or falling worth, and keep about the first `most`."""
        keys = sign * self._worths[pairs]
        if most < len(pairs):
            first = np.flatnonzero(keys <= np.partition(keys, int(most))[int(most)])
            pairs, keys = pairs[first], keys[first]
        return pairs[np.argsort(keys, kind="stable")]
