"""The two ways to lower the cut: within what a model doubts, or over all pairs as published."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._cut import refinement
from nx_neo._cut.confined import Confinement
from nx_neo._cut.constraints import with_pinned, within_size
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.start import meet_budget
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.sparse import SparseClustering


class Method(NamedTuple):
    """A start, the steps of NEO-K-Means, and the rounded low-rank relaxation."""

    start: SparseClustering
    refine: Callable[[SparseClustering], Fit[SparseClustering]]
    relax: Callable[[SparseClustering], SparseClustering]


def guided_method(
    graph: Graph,
    found: SoftCover,
    drawn: Mask,
    fixed: Memberships,
    settled: Mask,
    budget: Budget,
    sizes: range,
    stopping: Stopping,
    sigma: float | None,
    workers: Workers,
) -> Method:
    """Start from the likeliest pairs. Keep to those in doubt, and those of the `drawn` nodes.

    The `fixed` pairs are always held. The `settled` nodes move only to meet the budget.
    """
    likeliest, kernel = found.memberships, cut_kernel(graph, workers)
    priority = found.probability
    if budget.kept_by(likeliest) and found.k == budget.k:
        priority = found.chosen.astype(np.float64)  # the cut would know no better than the model
    elif not replace(budget, k=found.k).kept_by(likeliest):
        # Of the pairs that are equally likely, those with more links come first.
        links = kernel.links(likeliest, found.pairs) / graph.degree[found.pairs.points]
        priority = priority + links * np.where(priority == 1, 1, 0.01)
        prices = listed_prices(found.pairs, -priority - 2 * fixed.among(found.pairs))
        likeliest = select(prices, replace(budget, k=found.k), workers)
    start = meet_budget(graph, likeliest, budget, workers)
    if not start.memberships.among(fixed).all():
        start = kernel.fit(with_pinned(start, fixed, budget))
    if start.memberships.sizes.max() >= sizes.stop:
        start = kernel.fit(within_size(graph, start, sizes.stop - 1, fixed))
    within = Confinement.around(graph, start, found.pairs, priority, drawn, settled, budget, sizes)
    return Method(start, partial(within.refine, stopping=stopping, sigma=sigma), within.relax)


def published_method(
    graph: Graph,
    given: Memberships | None,
    budget: Budget,
    stopping: Stopping,
    sigma: float | None,
    rng: np.random.Generator,
    workers: Workers,
) -> Method:
    """Start from the caller's communities or a multilevel partition, and allow every pair."""
    if not graph.n:
        start = cut_kernel(graph, workers).fit(Memberships.empty())
        return Method(start, lambda state: Fit(state, [0.0], converged=True), lambda state: state)
    if given and sigma is not None:  # the published steps meet the budget themselves
        start = cut_kernel(graph, workers).fit(given.resized(budget.k))
    else:
        parts = given or multilevel(graph, min(budget.k, graph.n), rng, workers)
        start = meet_budget(graph, parts, budget, workers)
    return Method(
        start,
        lambda state: refinement.refine(graph, state, budget, stopping, sigma),
        lambda state: refinement.relax(graph, state, budget),
    )
