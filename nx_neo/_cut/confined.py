"""NEO-K-Means and LRSDP on just the pairs that the model leaves to them.

Left free, the cut undoes the model's work: it prices a pair by its share of the node's edges, so it
drops the nodes with most communities.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask
from nx_neo._cut import limits
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import descend
from nx_neo._neo.sparse import SparseClustering
from nx_neo._sdp.initialise import relax_on_support

DOUBT = 0.1  # how near in priority a pair must be to the edge of the budget
_RIGID = 1e6  # a σ at which nothing moves, and a greater one could overflow
_PINNED = -1e300


@dataclass(frozen=True, eq=False)
class Confinement:
    """The pairs that a cover may hold, and those of them that it must.

    No community of `start` may come apart, or leave the range of `sizes`.
    """

    graph: Graph
    start: SparseClustering
    support: Memberships
    pinned: Mask
    budget: Budget
    sizes: range

    @classmethod
    def around(
        cls,
        graph: Graph,
        start: SparseClustering,
        pairs: Memberships,
        priority: Floats,
        drawn: Mask,
        settled: Mask,
        budget: Budget,
        sizes: range,
    ) -> Self:
        """Leave open the `pairs` whose `priority` nearly puts them in `start`, or out of it.

        All pairs of the `drawn` nodes are open, but none of a `settled` one.
        """
        cover = start.memberships
        known = cover.union(pairs)
        priority, held = pairs.spread(priority, known), cover.among(known)
        edge = np.partition(priority, -cover.total)[-cover.total]
        doubted = (abs(priority - edge) <= DOUBT) & (priority < 1)
        # Which community is a node's first is the model's to say, and one edge gives no second.
        doubted[held] &= ~cover.best(priority[held])
        doubted &= (np.diff(graph.indptr) > 1)[known.points]
        free = (doubted | drawn[known.points]) & ~settled[known.points]
        return cls(graph, start, known.subset(held | free), ~free[held | free], budget, sizes)

    def refine(
        self, state: SparseClustering, stopping: Stopping, sigma: float | None = None
    ) -> Fit[SparseClustering]:
        """Take the steps of NEO-K-Means, by default with σ = 0, and then undo those that harm."""
        if self._settled:
            return Fit(state, [state.objective], converged=True)
        fit = descend(state, lambda state: self._step(state, sigma or 0.0), stopping)
        safe = min(self._harmless(fit.state), self.start, key=lambda state: state.objective)
        history = [cut for cut in fit.history[:-1] if cut > safe.objective]
        return Fit(safe, [*history, safe.objective], fit.converged)

    def relax(self, state: SparseClustering) -> SparseClustering:
        """Solve the low-rank relaxation from `state`, and round it."""
        if self._settled:
            return state
        rounded = relax_on_support(
            state.kernel, state.memberships, self.support, self.budget, limits.RELAXATION_STEPS
        )
        return self._cheapest(state, np.where(rounded.among(self.support), -1.0, 0.0))

    @property
    def _settled(self) -> bool:
        return self.budget.total in (np.count_nonzero(self.pinned), self.support.total)

    def _prices(self, state: SparseClustering, sigma: float) -> Floats:
        kernel, pairs = state.kernel, self.support
        links = kernel.links(state.memberships, pairs, np.where(self.pinned, 0, np.nan))
        sign = np.where(state.memberships.among(pairs), -1, 1)
        spread = (state.inner / state.volumes)[pairs.clusters] + min(sigma, _RIGID) * sign
        return (
            np.asarray(kernel.weights[pairs.points] * spread - 2 * links)
            / state.volumes[pairs.clusters]
        )

    def _step(self, state: SparseClustering, sigma: float) -> SparseClustering:
        return self._cheapest(state, self._prices(state, sigma))

    def _cheapest(self, state: SparseClustering, prices: Floats) -> SparseClustering:
        offered = listed_prices(self.support, np.where(self.pinned, _PINNED, prices))
        chosen = select(offered, self.budget, state.kernel.workers)
        # An empty community is refilled from outside the support.
        allowed = self.budget.kept_by(chosen) and self.support.among(chosen).all()
        return state.kernel.fit(chosen) if allowed else state

    def _harmless(self, state: SparseClustering) -> SparseClustering:
        """Return the state nearest to `state` in which the nodes that do harm have not moved."""
        support, workers = self.support, state.kernel.workers
        held, prices = self.start.memberships.among(support), None
        for _ in range(limits.ROUNDS):
            changed = state.memberships.among(support) != held
            harmful = self._harmful(state.memberships, changed, workers)
            if not harmful.any():
                return state
            if prices is None:
                prices = self._prices(state, 0)
                prices -= 2 * abs(prices).max() * state.memberships.among(support)
            prices = np.where(harmful[support.points], np.where(held, _PINNED, -_PINNED), prices)
            state = self._cheapest(state, prices)
        return self.start

    def _harmful(self, after: Memberships, changed: Mask, workers: Workers) -> Mask:
        """Mark the nodes whose moves part a community, or take it beyond the sizes allowed."""
        graph, support, before = self.graph, self.support, self.start.memberships
        touched = sum_by(support.clusters[changed], None, support.k) > 0
        cover = after.subset(touched[after.clusters])
        stray = cover.subset(graph.strays(cover, workers))
        near = np.zeros(graph.n, bool)
        near[graph.indices[graph.by_entry(stray.counts > 0)]] = True
        blamed = stray.union(graph.links(stray, near)[0]).among(support)
        wrong = after.sizes < np.minimum(self.sizes.start, before.sizes)
        wrong |= after.sizes >= self.sizes.stop
        blamed = changed & (blamed | wrong[support.clusters])
        return sum_by(support.points[blamed], None, support.n) > 0
