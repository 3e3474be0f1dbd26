"""The two ways to lower the cut: within what a model doubts, or over all pairs as published."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._cut import refinement
from nx_neo._cut.confined import Confinement
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.start import meet_budget
from nx_neo._input.options import Options
from nx_neo._model.constants import MIN_SIZE
from nx_neo._model.estimate import Estimate
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.sparse import SparseClustering


class Method(NamedTuple):
    """A start, the steps of NEO-K-Means, and the rounded low-rank relaxation."""

    start: SparseClustering
    refine: Callable[[SparseClustering], Fit[SparseClustering]]
    relax: Callable[[SparseClustering], SparseClustering]


def guided_method(
    graph: Graph, found: Estimate, budget: Budget, options: Options, workers: Workers
) -> Method:
    """Start from the model's likeliest pairs, and keep to those that it doubts."""
    priority, likeliest = found.priority, found.memberships
    if not replace(budget, k=found.k).kept_by(likeliest):
        likeliest = select(
            listed_prices(found.pairs, -priority), replace(budget, k=found.k), workers
        )
    start = meet_budget(graph, likeliest, budget, workers)
    min_size = options.min_size or MIN_SIZE
    within = Confinement.around(start.memberships, found.pairs, priority, budget, min_size)
    refine = partial(within.refine, stopping=options.stopping, sigma=options.sigma)
    return Method(start, refine, within.relax)


def published_method(
    graph: Graph,
    given: Memberships | None,
    budget: Budget,
    options: Options,
    rng: np.random.Generator,
    workers: Workers,
) -> Method:
    """Start from the caller's communities or a multilevel partition, and allow every pair."""
    if not graph.n:
        start = cut_kernel(graph, workers).fit(Memberships.empty())
        return Method(start, lambda state: Fit(state, [0.0], converged=True), lambda state: state)
    if given and options.sigma is not None:  # the published steps meet the budget themselves
        start = cut_kernel(graph, workers).fit(given.resized(budget.k))
    else:
        parts = given or multilevel(graph, min(budget.k, graph.n), rng, workers)
        start = meet_budget(graph, parts, budget, workers)
    return Method(
        start,
        lambda state: refinement.refine(graph, state, budget, options.stopping, options.sigma),
        lambda state: refinement.relax(graph, state, budget),
    )
