"""NEO-K-Means and LRSDP on just the pairs that a model leaves in doubt.

Left free, the cut undoes a model's work: it prices a pair by its share of the node's edges, so it
drops the nodes with most communities.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats, Mask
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

    support: Memberships
    pinned: Mask
    budget: Budget

    @classmethod
    def around(
        cls, start: Memberships, pairs: Memberships, priority: Floats, budget: Budget, min_size: int
    ) -> Self:
        """Leave open the `pairs` whose `priority` nearly puts them in `start`, or out of it.

        A community that could fall below `min_size` keeps all its members.
        """
        known = start.union(pairs)
        priority, held = pairs.spread(priority, known), start.among(known)
        pinned = held & (priority > priority[~held].max(initial=0) + DOUBT)
        sure = sum_by(known.clusters[pinned], None, known.k)
        pinned |= held & (sure < min_size)[known.clusters]
        allowed = priority >= priority[held].min() - DOUBT
        return cls(known.subset(allowed), pinned[allowed], budget)

    def refine(
        self, state: SparseClustering, stopping: Stopping, sigma: float | None = None
    ) -> Fit[SparseClustering]:
        """Take the steps of NEO-K-Means, by default with σ = 0."""
        return descend(state, lambda state: self._step(state, sigma or 0.0), stopping)

    def relax(self, state: SparseClustering) -> SparseClustering:
        """Solve the low-rank relaxation from `state`, and round it."""
        if np.count_nonzero(self.pinned) == self.budget.total:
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
        offered = listed_prices(self.support, np.where(self.pinned, _PINNED, prices))
        chosen = select(offered, self.budget, state.kernel.workers)
        return state.kernel.fit(chosen) if self.budget.kept_by(chosen) else state
