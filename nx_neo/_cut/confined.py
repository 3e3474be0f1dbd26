"""NEO-K-Means and LRSDP on just the pairs that a model leaves in doubt.

Left free, the cut undoes a model's work: it prices a pair by its share of the node's edges, so it
drops the nodes with most communities.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats, Mask
from nx_neo._cut import limits
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import descend
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support

DOUBT = 0.1  # how near in priority a pair must be to the other side of the budget
_RELAXATION_STEPS = 10
_RIGID = 1e6  # a σ at which nothing moves, and a greater one could overflow
_PINNED = -1e300


@dataclass(frozen=True, eq=False)
class Confinement:
    """The pairs that a cover may hold, and those of them that it must."""

    graph: Graph
    support: Memberships
    pinned: Mask
    budget: Budget
    sizes: range  # that a community which changes may have

    @classmethod
    def around(
        cls,
        graph: Graph,
        start: Memberships,
        pairs: Memberships,
        priority: Floats,
        drawn: Mask,
        pinned: Memberships,
        budget: Budget,
        sizes: range,
    ) -> Self:
        """Leave open the `pairs` whose `priority` nearly puts them in `start`, or out of it.

        All pairs of the `drawn` nodes are open, but none of a node that has `pinned` ones.
        """
        known = start.union(pairs)
        priority, held = pairs.spread(priority, known), start.among(known)
        edge = np.partition(priority, -start.total)[-start.total]
        doubted = (abs(priority - edge) <= DOUBT) & (priority < 1)
        # Which community is a node's first is the model's to say, and one edge gives no second.
        doubted[held] &= ~start.best(priority[held])
        doubted &= (np.diff(graph.indptr) > 1)[known.points]
        free = (doubted | drawn[known.points]) & (pinned.counts == 0)[known.points]
        return cls(graph, known.subset(held | free), ~free[held | free], budget, sizes)

    def refine(
        self, state: SparseClustering, stopping: Stopping, sigma: float | None = None
    ) -> Fit[SparseClustering]:
        """Take the steps of NEO-K-Means, by default with σ = 0."""
        if self._settled:
            return Fit(state, [state.objective], converged=True)
        return descend(state, lambda state: self._step(state, sigma or 0.0), stopping)

    @property
    def _settled(self) -> bool:
        return self.budget.total in (np.count_nonzero(self.pinned), self.support.total)

    def relax(self, state: SparseClustering) -> SparseClustering:
        """Solve the low-rank relaxation from `state`, and round it."""
        if self._settled:
            return state
        support = self.support.union(state.memberships)
        rounded = relax_on_support(
            state.kernel, state.memberships, support, self.budget, _RELAXATION_STEPS
        )
        return self._cheapest(state, rounded.spread(np.full(rounded.total, -1.0), self.support))

    def _step(self, state: SparseClustering, sigma: float) -> SparseClustering:
        kernel, pairs = state.kernel, self.support
        links = kernel.links(state.memberships, pairs, np.where(self.pinned, 0, np.nan))
        sign = state.memberships.spread(np.full(state.memberships.total, -2.0), pairs) + 1
        spread = (state.inner / state.volumes)[pairs.clusters] + min(sigma, _RIGID) * sign
        prices = (kernel.weights[pairs.points] * spread - 2 * links) / state.volumes[pairs.clusters]
        return self._cheapest(state, prices)

    def _cheapest(self, state: SparseClustering, prices: Floats) -> SparseClustering:
        """Take the cheapest pairs, but leave in place the nodes whose moves would do harm."""
        support, workers = self.support, state.kernel.workers
        held, prices = state.memberships.among(support), np.where(self.pinned, _PINNED, prices)
        for _ in range(limits.ROUNDS):
            chosen = select(listed_prices(support, prices), self.budget, workers)
            changed = chosen.among(support) != held
            if not changed.any() or not self.budget.kept_by(chosen):
                break
            harmful = self._harmful(state.memberships, chosen, changed, workers)
            if not harmful.any():
                return state.kernel.fit(chosen)
            prices = np.where(harmful[support.points], np.where(held, _PINNED, -_PINNED), prices)
        return state

    def _harmful(self, before, after, changed, workers) -> Mask:
        """Mark the nodes whose moves part a community, or take it beyond the sizes allowed."""
        graph, support = self.graph, self.support
        touched = sum_by(support.clusters[changed], None, support.k) > 0
        cover = after.subset(touched[after.clusters])
        stray = cover.subset(graph.strays(cover, workers))
        blamed = np.zeros(support.total, bool)
        if stray.total:
            blamed = stray.union(graph.links(stray)[0]).among(support)
        wrong = (after.sizes < np.minimum(self.sizes.start, before.sizes)) | (after.sizes >= self.sizes.stop)
        blamed = changed & (blamed | wrong[support.clusters])
        return sum_by(support.points[blamed], None, support.n) > 0
