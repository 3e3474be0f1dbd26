"""Meets a budget that the refiner's moves cannot reach, by keeping only the hard rules.

Those are the budget, the bounds on size and the fixed pairs. Communities may come apart here, or
become copies, so this is the last resort of a guided start.
"""

from itertools import cycle

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Offsets
from nx_neo._cut import limits
from nx_neo._cut.rules import Rules, no_room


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
    graph: Graph, cover: Memberships, droppable: Offsets, least: Offsets, rules: Rules
) -> Memberships:
    """Drop pairs of `cover` in the order of `droppable`, then add the best linked pairs.

    The result keeps the hard rules whenever `check_feasible` passes.
    """
    tally, total = _Tally(cover, least, rules), rules.budget.total
    pairs = _listed(cover, droppable)
    for node, community in pairs:
        if tally.sizes[community] > rules.most:
            tally.flip(node, community)
    # The second pass also drops pairs that must be replaced, such as a shared member of a
    # community at its least size, whose place an outlier needs.
    for only_if_it_helps in True, False:
        for node, community in pairs:
            if (before := tally.needed()) > total and (node, community) in tally.held:
                tally.flip(node, community)
                if only_if_it_helps and tally.needed() >= before:
                    tally.flip(node, community)

    while missing := total - len(tally.held):
        linked, links = graph.links(tally.memberships(), np.ones(graph.n, bool))
        best_first = np.argsort(-links / graph.degree[linked.points], kind="stable")
        for node, community in _listed(linked, best_first[links[best_first] > 0]):
            tally.add_if_allowed(node, community)
        if total - len(tally.held) > limits.STALLED * missing:
            break

    # No linked pair is left. Outliers come first in this cycle, so they are covered first.
    nodes = cycle(np.argsort(tally.counts, kind="stable").tolist())
    for goals in tally.least, [rules.most] * cover.k:
        for community, goal in enumerate(goals):
            while tally.sizes[community] < goal and len(tally.held) < total:
                tally.add_if_allowed(next(nodes), community)
    return tally.memberships()


def _listed(pairs: Memberships, order: Offsets) -> list[tuple[int, int]]:
    return list(zip(pairs.points[order].tolist(), pairs.clusters[order].tolist(), strict=True))


class _Tally:
    """A set of (node, community) pairs, and the count of what the hard rules still call for."""

    def __init__(self, cover: Memberships, least: Offsets, rules: Rules) -> None:
        self.budget, self.most = rules.budget, rules.most
        self.held = set(_listed(cover, np.arange(cover.total)))
        self.counts: list[int] = cover.counts.tolist()
        self.sizes: list[int] = cover.sizes.tolist()
        self.least: list[int] = least.tolist()
        self.nodes_to_cover = self.budget.covered - int(np.count_nonzero(cover.counts))
        self.places_to_fill = int(np.maximum(least - cover.sizes, 0).sum())

    def needed(self) -> int:
        """Return the fewest memberships of a valid cover that holds these pairs."""
        return len(self.held) + max(self.nodes_to_cover, self.places_to_fill)

    def flip(self, node: int, community: int) -> None:
        """Drop the pair if it is held, and add it if not."""
        self.held ^= {(node, community)}
        sign = 1 if (node, community) in self.held else -1
        count, size = self.counts[node], self.sizes[community]
        self.nodes_to_cover -= sign * (min(count, count + sign) == 0)
        self.places_to_fill -= sign * (min(size, size + sign) < self.least[community])
        self.counts[node], self.sizes[community] = count + sign, size + sign

    def add_if_allowed(self, node: int, community: int) -> None:
        """Add the pair, unless it is held or no valid cover would be left within reach."""
        if (node, community) not in self.held and self.sizes[community] < self.most:
            self.flip(node, community)
            if self.needed() > self.budget.total:
                self.flip(node, community)

    def memberships(self) -> Memberships:
        """Return the pairs that are held."""
        nodes, communities = np.array(list(self.held), np.int64).reshape(-1, 2).T
        return Memberships.from_pairs(pack(nodes, communities), self.budget.n, self.budget.k)
