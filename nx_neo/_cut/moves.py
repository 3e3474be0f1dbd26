"""Changes to a cover, made of single moves whose effect on the cut is exact."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Offsets
from nx_neo._cut._moves import MoveState
from nx_neo._cut.candidates import Candidates
from nx_neo._cut.rules import Rules
from nx_neo._neo.sparse import SparseClustering

# These only bound the time. `improve` makes at most so many rounds on one list of candidates, and
# a pass that makes under 1 in _TRICKLE of its flips is the last.
_ROUNDS, _TRICKLE = 8, 100


class Moves:
    """Edits a cover within its candidates and the rules.

    The worth of a pair is how much lower the cut is with it than without.
    """

    def __init__(self, graph: Graph, candidates: Candidates, rules: Rules) -> None:
        self._budget, self._candidates = rules.budget, candidates
        self._member, self._links = candidates.held.copy(), candidates.links.copy()
        self._state = MoveState(graph, candidates, self._member, self._links, rules)

    @property
    def excess(self) -> int:
        """The memberships beyond the budget's total."""
        return int(np.count_nonzero(self._member)) - self._budget.total

    @property
    def cut(self) -> float:
        """The cut as it is now."""
        return self._budget.k - self._state.association()

    def count_copies(self) -> int:
        """Return the number of communities that the rules count as copies of another."""
        return self._state.count_copies()

    def result(self) -> SparseClustering:
        """Return the cover as it is now."""
        members = self._candidates.pairs.subset(self._member)
        return self._candidates.state.kernel.fit(members, self._links.compress(self._member))

    def improve(self, least_fall: float) -> None:
        """Make rounds of moves that keep the budgets, until one lowers the cut by too little."""
        for _ in range(_ROUNDS):
            if self._state.relocate() + self._exchange() <= least_fall:
                return

    def approach(self, target: Memberships) -> None:
        """Flip the pairs that differ from `target`, as far as the rules allow, and balance."""
        differing = np.flatnonzero(target.among(self._candidates.pairs) != self._member)
        self.flip_in_order(differing, len(differing))
        self.balance()

    def flip_in_order(self, pairs: Offsets, most: int) -> int:
        """Flip the first `most` of the unchanged `pairs` that the rules allow; return how many."""
        left = most
        while left:  # one flip can clear the way for another
            pairs = pairs[self._member[pairs] == self._candidates.held[pairs]]
            flipped = self._state.flip_allowed(pairs, left)
            stalled, left = flipped <= left // _TRICKLE, left - flipped
            if stalled:
                break
        return most - left

    def balance(self) -> None:
        """Add the best candidates or drop the worst members, towards the budget's total."""
        tried = 0
        while excess := self.excess:
            pairs, worths = self._state.offers(members=excess > 0)
            tried = 4 * max(tried, abs(excess), len(pairs) // 1000)  # more, if the rules refuse
            keys = worths if excess > 0 else -worths
            last = np.partition(keys, tried)[tried] if tried < len(pairs) else np.inf
            flipped = self._state.flip_allowed(_rising(pairs, keys, last), abs(excess))
            if last == np.inf and flipped <= abs(excess) // _TRICKLE:
                return

    def _exchange(self) -> float:
        """Swap the best candidates for the worst members, and return the fall of the cut."""
        entering, gains = self._state.offers(members=False)
        leaving, losses = self._state.offers(members=True)
        if not len(entering) or not len(leaving):
            return 0.0
        # At this worth, as many candidates lie above as members below. Only those can be swapped.
        level = np.partition(np.concatenate([gains, losses]), len(gains))[len(gains)]
        return self._state.exchange(
            _rising(entering, -gains, -level), _rising(leaving, losses, level)
        )


def _rising(pairs: Offsets, keys: Floats, last: float) -> Offsets:
    """Return the pairs whose key is at most `last`, by rising key."""
    first = np.flatnonzero(keys <= last)
    return pairs[first[np.argsort(keys[first], kind="stable")]]
