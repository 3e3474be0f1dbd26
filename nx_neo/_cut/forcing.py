"""Meets a budget that the refiner's moves cannot reach, by keeping only the hard rules.

Those are the budget, the bounds on size and the fixed pairs. Communities may come apart here, or
become copies, so this is the last resort of a guided start.
"""

from itertools import cycle

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Offsets
from nx_neo._cut.rules import STALLED, Rules, no_room


def check_feasible(rules: Rules, fixed: Memberships, least: Offsets) -> None:
    """Raise unless some cover keeps the budget, holds `fixed` and has sizes from `least` up."""
    budget = rules.budget
    if budget.k * rules.most < budget.total:
        raise no_room(budget.k, rules.most, budget.total)
    uncovered = max(budget.covered - int(np.count_nonzero(fixed.counts)), 0)
    if fixed.total + max(uncovered, int((fixed.sizes == 0).sum())) > budget.total:
        raise ValueError("fixed needs more memberships than alpha and beta leave: raise alpha")
    if (needed := np.maximum(least, fixed.sizes).sum()) > budget.total:
        raise ValueError(
            f"the {budget.k:,} communities of min_size={rules.sizes.start} need {needed:,} "
            f"memberships, but alpha and beta leave {budget.total:,}: lower min_size or raise alpha"
        )


def force_budget(
    graph: Graph, fixed: Memberships, preferred: Offsets, least: Offsets, rules: Rules
) -> Memberships:
    """Add to the `fixed` pairs the packed `preferred` ones, then linked ones, and then any.

    The result keeps the hard rules whenever `check_feasible` passes.
    """
    tally, total = _Tally(least, rules), rules.budget.total
    tally.offer(np.concatenate([fixed.pairs, preferred]).tolist())
    while missing := total - len(tally.held):
        linked, links = graph.links(tally.memberships(), np.ones(graph.n, bool))
        best_first = np.argsort(-links / graph.degree[linked.points], kind="stable")
        tally.offer(linked.pairs[best_first[links[best_first] > 0]].tolist())
        if total - len(tally.held) > STALLED * missing:
            break

    # No linked pair is left. Outliers come first in this cycle, so they are covered first.
    nodes = cycle(np.argsort(tally.counts, kind="stable").tolist())
    for goals in tally.least, [rules.most] * len(least):
        for community, goal in enumerate(goals):
            while tally.sizes[community] < goal and len(tally.held) < total:
                tally.offer([next(nodes) << 32 | community])
    return tally.memberships()


class _Tally:
    """A growing set of packed pairs, and the count of what the hard rules still call for."""

    def __init__(self, least: Offsets, rules: Rules) -> None:
        self.budget, self.most = rules.budget, rules.most
        self.held: set[int] = set()
        self.least: list[int] = least.tolist()
        self.counts, self.sizes = [0] * self.budget.n, [0] * self.budget.k
        self.nodes_to_cover, self.places_to_fill = self.budget.covered, sum(self.least)

    def offer(self, pairs: list[int]) -> None:
        """Add each pair, unless too few memberships would be left for a valid cover."""
        for pair in pairs:
            node, community = divmod(pair, 1 << 32)
            to_cover = self.nodes_to_cover - (self.counts[node] == 0)
            to_fill = self.places_to_fill - (self.sizes[community] < self.least[community])
            affordable = len(self.held) + max(to_cover, to_fill, 0) < self.budget.total
            if affordable and self.sizes[community] < self.most and pair not in self.held:
                self.held.add(pair)
                self.counts[node] += 1
                self.sizes[community] += 1
                self.nodes_to_cover, self.places_to_fill = to_cover, to_fill

    def memberships(self) -> Memberships:
        """Return the pairs that are held."""
        pairs = np.array(list(self.held), np.int64)
        return Memberships.from_pairs(pairs, self.budget.n, self.budget.k)
