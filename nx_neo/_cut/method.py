"""The pipeline's steps for a graph."""

from dataclasses import replace

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._cut.count import count_communities
from nx_neo._cut.estimates import infer_cover
from nx_neo._cut.guards import LOOSE, TIGHT, Limits
from nx_neo._cut.multilevel import multilevel_start
from nx_neo._cut.search import Search, cheapest_linked
from nx_neo._cut.seeds import Seeds
from nx_neo._neo.iteration import iterate
from nx_neo._neo.sparse import SparseClustering, SparseKernel
from nx_neo._sdp.initialise import relax_on_support

_SUPPORT_PER_MEMBERSHIP = 2
_RELAXATION_STEPS = 30  # more ended no lower, once refined


class GraphMethod:
    """NEO-K-Means on a graph without isolated nodes. A `sigma` of None is "auto"."""

    def __init__(
        self,
        graph: Graph,
        given: Memberships | None,
        sigma: float | None,
        stopping: Stopping,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._graph, self._given, self._sigma = graph, given, sigma
        self._stopping, self._rng, self._workers = stopping, rng, workers
        self._kernel = SparseKernel(
            graph.indptr,
            graph.indices,
            graph.edge_weight,
            graph.degree,
            np.zeros(graph.n),
            workers,
            offset=1.0,
        )

    def start(self, least: int, most: int) -> int:
        """Partition the graph, unless the caller gave a start."""
        graph, k = self._graph, least
        if least < most:
            k = min(max(count_communities(graph, self._rng, self._workers), least), most)
        if self._given is None:
            self._seeds = Seeds.partition(multilevel_start(graph, k, self._rng, self._workers), k)
        else:
            self._seeds = Seeds.given(graph, self._kernel.fit(self._given.resized(k)))
        return k

    def estimate(self) -> tuple[int, int]:
        """Count the overlaps and outliers of the likeliest cover, which becomes our own start."""
        homes, k = self._seeds.homes, self._seeds.memberships.k
        likeliest = infer_cover(self._graph, self._kernel, homes, k)
        cover = likeliest.memberships
        if self._given is None:
            self._seeds = Seeds(cover, homes, likeliest.belonging)
        covered = int(np.count_nonzero(cover.counts))
        return cover.total - covered, cover.n - covered

    def iterate(self, budget: Budget) -> Fit[SparseClustering]:
        """Bring the start within the budget, and refine it."""
        start = self._seeds.covering(self._graph, budget.covered).resized(budget.k)
        limits = Limits.around(start, budget, TIGHT if self._given is None else LOOSE)
        self._search = Search(self._graph, self._kernel, start, budget, limits)
        if self._sigma is None:
            return self._search.refine(self._search.settle(), self._stopping)
        return self._plain(self._given or self._search.settle().memberships, budget)

    def relax(self, run: Fit[SparseClustering], budget: Budget) -> Memberships:
        """Solve the relaxation on the pairs near `run`, and round it."""
        state = replace(run.state, kernel=self._kernel)
        support = state.memberships.union(cheapest_linked(state, _SUPPORT_PER_MEMBERSHIP))
        rounded = relax_on_support(
            self._kernel, state.memberships, support, budget, _RELAXATION_STEPS
        )
        return self._search.follow(state, rounded).memberships

    def refine(self, start: Memberships, budget: Budget) -> Fit[SparseClustering]:
        """Refine a rounded relaxation."""
        if self._sigma is not None:
            return self._plain(start, budget)
        return self._search.refine(self._kernel.fit(start), self._stopping)

    def prefers(self, challenger: Fit[SparseClustering], holder: Fit[SparseClustering]) -> bool:
        """Take the lower cut."""
        return challenger.objective < holder.objective

    def _plain(self, start: Memberships, budget: Budget) -> Fit[SparseClustering]:
        kernel = replace(self._kernel, shift=self._sigma or 0.0)
        return iterate(kernel.fit, start, budget, self._stopping, self._workers)
