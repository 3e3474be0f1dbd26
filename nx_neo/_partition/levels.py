"""The three phases of a multilevel partition: coarsen, merge down to k, and refine on the way back.

Merging and refining raise the score in `_score.pxd`. That discounts whiskers, which are tiny groups
that hang by a few edges. The label k marks the nodes that are left out.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._partition._merging import best_partners, group_scores, merge_partners
from nx_neo._partition.gains import Association, Modularity, Scoring
from nx_neo._partition.local_moving import move_nodes

# Coarsening stops at this many groups for each community, so that merges have a choice. Twice as
# many change no cut.
_GROUPS_PER_COMMUNITY = 3
# It also stops at a level that keeps this share of its nodes. Going on lowers no cut.
_STALLED = 0.8
# Each of its levels visits a node this often. The refinement mends what is left, but with one
# visit it misses some blocks and bottlenecks.
_VISITS = 2
# At most this share of the groups choose a partner in one round of merging. A smaller share takes
# longer for the same cuts, and a larger one acts on stale losses, which makes giants.
_CHOOSING = 1 / 3
# A graph gets as many more runs as fit in _RESTART_WORK nodes plus entries, which take hundredths
# of a second, and at most _RESTARTS. They raise F1 on planted covers by 0.005.
_RESTARTS, _RESTART_WORK = 4, 200_000


class Level(NamedTuple):
    """A graph, which may be the contraction of a `finer` level whose nodes are in `groups`."""

    graph: Graph
    finer: "Level | None" = None
    groups: Indices = np.empty(0, np.int32)

    def contracted(self, groups: Indices, workers: Workers) -> "Level":
        """Return the level above, whose nodes are the `groups`."""
        groups, count = renumber(groups)
        return Level(self.graph.contract(groups, count, workers), self, groups)


@dataclass(frozen=True)
class Search:
    """The steps of a search for `k` communities of `graph` with a high score."""

    graph: Graph
    k: int
    scoring: Scoring
    rng: np.random.Generator
    workers: Workers

    @property
    def restarts(self) -> int:
        """How many more runs a graph of this size can afford."""
        return min(_RESTART_WORK // (self.graph.n + len(self.graph.indices)), _RESTARTS)

    def coarsen(self) -> Level:
        """Contract by Louvain's method, until there are a few groups for each community."""
        top, wanted = Level(self.graph), _GROUPS_PER_COMMUNITY * self.k
        while (n := top.graph.n) > wanted:
            # At this resolution a community of up to twice the mean volume can still form whole.
            gain = Modularity(np.full(n, (1 + self.k / 3) / self.scoring["volume"]))
            groups = np.arange(n, dtype=np.int32)
            move_nodes(top.graph, groups, gain, n - wanted, self.rng, self.workers, _VISITS)
            if renumber(groups)[1] > _STALLED * n:
                break
            top = top.contracted(groups, self.workers)
        return top

    def merge(self, groups: Graph, keep_all: bool = False) -> Indices:
        """Merge the nodes of `groups` down to k, least loss first, and return their labels.

        A node without neighbours cannot merge, and is left out if that loses least. `keep_all`
        forbids that, and needs a graph of at most k components.
        """
        labels, kept = np.arange(groups.n, dtype=np.int32), np.ones(groups.n, bool)
        while (excess := np.count_nonzero(kept) - self.k) > 0:
            partners, losses = best_partners(groups, self.scoring)
            alone = partners == np.arange(groups.n)
            losses[alone if keep_all else ~kept] = np.inf
            choosing = min(excess, math.ceil(_CHOOSING * (excess + self.k)))
            choosers = np.argsort(losses, kind="stable")[:choosing]
            kept[choosers[alone[choosers]]] = False
            merged, count = renumber(merge_partners(choosers, partners, groups.degree))
            groups = groups.contract(merged, count, self.workers)
            labels, kept = merged[labels], of_groups(merged, kept)
        return np.where(kept, np.cumsum(kept) - 1, self.k).astype(np.int32)[labels]

    def refine(self, level: Level, labels: Indices) -> Indices:
        """Carry the communities of a level down to the graph, moving nodes at every level."""
        inner = level.graph.contract(labels, self.k + 1, self.workers).loops
        gain, labels = Association(self.scoring, inner), labels.copy()
        while True:
            move_nodes(level.graph, labels, gain, 0, self.rng, self.workers)
            if not level.finer:
                return labels
            level, labels = level.finer, labels[level.groups]

    def common_pieces(self, first: Indices, second: Indices) -> Level:
        """Contract what two partitions agree on, so that a third can take the best of both."""
        pairs, both = np.unique(pack(first, second), return_inverse=True)
        pieces = self.graph.pieces(Memberships.from_labels(both, len(pairs)), self.workers)
        return Level(self.graph).contracted(pieces, self.workers)

    def score(self, labels: Indices) -> float:
        """Return the sum of the communities' scores."""
        communities = self.graph.contract(labels, self.k + 1, self.workers)
        return float(group_scores(communities, self.scoring)[: self.k].sum())
