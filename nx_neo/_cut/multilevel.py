"""The multilevel start: a partition into k communities, without the components too small to count.

Nodes gather into about 3k groups by modularity, those are merged greedily down to k, and the
result is refined at every level on the way back.
"""

from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._cut._contraction import best_partners, merge_partners
from nx_neo._cut._local_moving import raise_score
from nx_neo._cut.guards import components
from nx_neo._cut.limits import size_cap
from nx_neo._louvain.level import louvain_level

_GROUPS_PER_COMMUNITY = 3
_STALLED = 0.8  # a level that keeps this share of its nodes has run out of merges
_MERGED_PER_ROUND = 0.3  # of the merges still to make
# The prior volume: that of four average nodes, plus this share of an average community's.
_PRIOR_NODES, _PRIOR_SHARE = 4, 0.03
_TIE = 0.4  # the two halves of a sparse random graph are tied by about this much
_MOST_RESTARTS, _RESTART_WORK = 4, 200_000  # nodes plus entries that all restarts may cost


class Scoring(TypedDict):
    """The constants of a community's score, which is defined in _score.pxd."""

    prior: float
    cap: float
    tie: float
    toll: float


class _Partition(NamedTuple):
    score: float
    labels: Indices  # k stands for a component that was left out


# Finer levels, each with the labels that contract it to the next.
_Hierarchy = list[tuple[Graph, Indices]]


def multilevel(graph: Graph, k: int, rng: np.random.Generator, workers: Workers) -> Memberships:
    """Return k disjoint communities. The nodes of small components may be in none."""
    search = _Search(graph, k, rng, workers)
    best = search.afresh()
    for _ in range(min(_RESTART_WORK // (graph.n + len(graph.indices)), _MOST_RESTARTS)):
        rival = search.afresh()
        best = max(best, rival, search.recombine(best, rival), key=lambda found: found.score)
    labels = search.mend(best.labels)
    return Memberships.from_labels(np.where(labels < k, labels, -1), k)


class _Search:
    def __init__(self, graph: Graph, k: int, rng: np.random.Generator, workers: Workers) -> None:
        self.graph, self.k, self.rng, self.workers = graph, k, rng, workers
        prior = float(graph.degree.sum()) * (_PRIOR_NODES / graph.n + _PRIOR_SHARE / k)
        self.scoring = Scoring(
            prior=prior,
            cap=max(size_cap(Budget.of(graph.n, k, 0, 0)), -(-1.5 * graph.n // k)),
            tie=_TIE,
            toll=k / graph.n,
        )

    def afresh(self) -> _Partition:
        """Partition the graph from single nodes."""
        hierarchy: _Hierarchy = []
        # At this resolution a community of up to twice the mean volume can still form whole.
        level, crumbs, resolution = self.graph, 0, 1 + self.k / 3
        wanted = _GROUPS_PER_COMMUNITY * self.k
        while level.n > wanted + crumbs:
            labels, count = louvain_level(
                level, resolution, self.rng, self.workers, wanted + crumbs
            )
            finer, coarser = level, level.contract(labels, count, self.workers)
            crumbs = max(crumbs, self._crumbs(coarser))
            if count < wanted + crumbs:  # crumbs have come to light and took the others' places
                continue
            hierarchy.append((finer, labels))
            level = coarser
            if count > _STALLED * finer.n:
                break
        return self._refine(hierarchy, *self._merge(level, hierarchy))

    def recombine(self, first: _Partition, second: _Partition) -> _Partition:
        """Partition the graph from the groups that two partitions agree on."""
        cells = first.labels.astype(np.int64) * (self.k + 1) + second.labels
        labels, count = self._pieces(np.unique(cells, return_inverse=True)[1])
        level, hierarchy = self.graph.contract(labels, count, self.workers), [(self.graph, labels)]
        return self._refine(hierarchy, *self._merge(level, hierarchy))

    def mend(self, labels: Indices) -> Indices:
        """Take apart the communities that moves have left in pieces, and merge down to k again."""
        to_pieces, count = self._pieces(labels)
        if count == labels.max() + 1:
            return labels
        hierarchy = [(self.graph, to_pieces)]
        labels, _ = self._merge(self.graph.contract(to_pieces, count, self.workers), hierarchy)
        for _, to_coarser in reversed(hierarchy):
            labels = labels[to_coarser]
        return labels

    def _pieces(self, labels: NDArray[np.integer[Any]]) -> tuple[Indices, int]:
        """Split each group into its connected pieces, and return their labels and number."""
        groups = Memberships.from_labels(labels, int(labels.max()) + 1)
        pieces = np.empty(self.graph.n, np.int64)
        pieces[groups.by_cluster[1]] = components(self.graph, groups, 1, self.workers)
        return renumber(pieces)

    def _crumbs(self, level: Graph) -> int:
        """Count the nodes that are whole components, and too small to be worth a community."""
        whole = (np.diff(level.indptr) == 1) & (level.loops > 0)
        return int(np.count_nonzero(whole & (level.degree < self.scoring["prior"])))

    def _merge(self, level: Graph, hierarchy: _Hierarchy) -> tuple[Indices, Floats]:
        """Merge the nodes of `level` down to k, adding levels to `hierarchy`.

        Return the community of each node of the last level, and links(C, C) of each community.
        """
        kept = np.ones(level.n, bool)
        hierarchy.append((level, np.arange(level.n, dtype=np.int32)))
        while (excess := np.count_nonzero(kept) - self.k) > 0:
            partners, losses = best_partners(level, self.scoring)
            losses[~kept] = np.inf
            choosers = np.argsort(losses, kind="stable")[: max(int(_MERGED_PER_ROUND * excess), 1)]
            kept[choosers[partners[choosers] == choosers]] = False
            labels, count = renumber(merge_partners(choosers, partners, level.degree))
            finer, to_level = hierarchy[-1]
            if level.n > _STALLED * finer.n:  # too like the last level to be worth refining
                hierarchy[-1] = finer, labels[to_level]
            else:
                hierarchy.append((level, labels))
            level = level.contract(labels, count, self.workers)
            kept = np.bincount(labels, kept) > 0

        labels = np.where(kept, np.cumsum(kept) - 1, self.k).astype(np.int32)
        return labels, sum_by(labels, level.loops, self.k + 1)

    def _refine(self, hierarchy: _Hierarchy, labels: Indices, inner: Floats) -> _Partition:
        """Carry `labels` down to the graph, moving nodes at every level."""
        for level, to_coarser in reversed(hierarchy):
            labels = labels[to_coarser]
            scores = raise_score(level, labels, level.shuffled(self.rng), inner, self.scoring)
        return _Partition(float(scores[: self.k].sum()), labels)
