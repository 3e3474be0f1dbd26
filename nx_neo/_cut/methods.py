"""The two uses of the refiner: on the pairs that a model leaves open, or on all as published."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._cut.guided_start import guided_start
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.refinement import Refiner
from nx_neo._cut.rules import Rules
from nx_neo._cut.start import meet_budget
from nx_neo._neo.sparse import SparseClustering
from nx_neo._partition.multilevel import multilevel


class Method(NamedTuple):
    """A start, the steps of NEO-K-Means, and the rounded low-rank relaxation."""

    start: SparseClustering
    refine: Callable[[SparseClustering], Fit[SparseClustering]]
    relax: Callable[[SparseClustering], SparseClustering]


def guided_method(
    graph: Graph,
    found: SoftCover,
    open_pairs: Mask,
    fixed: Memberships,
    budget: Budget,
    sizes: range,
    stopping: Stopping,
    sigma: float | None,
    workers: Workers,
) -> Method:
    """Start from the chosen pairs of `found`, and add or drop only its `open_pairs`.

    Other pairs change only as far as the budget forces it, and the `fixed` pairs never do. Raise
    a ValueError if no cover of `budget.k` communities within `sizes` keeps the budget.
    """
    if found.k > budget.k:
        rank = np.where(np.arange(found.k) < fixed.k, -np.inf, -found.memberships.sizes)
        kept = np.isin(np.arange(found.k), np.argsort(rank, kind="stable")[: budget.k])
        found, open_pairs = found.keeping(kept), open_pairs[kept[found.pairs.clusters]]
    if not fixed.total:
        fixed = Memberships.nobody(graph.n)
    rules = Rules(budget, sizes, found.pairs.subset(open_pairs & ~fixed.among(found.pairs)))
    refiner = Refiner(graph, rules, stopping, sigma)
    return Method(guided_start(graph, found, fixed, rules, workers), refiner.refine, refiner.relax)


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
        start = cut_kernel(graph, workers).fit(Memberships.nobody(0))
    elif given and sigma is not None:  # the published steps meet the budget themselves
        start = cut_kernel(graph, workers).fit(given.resized(budget.k))
    else:
        parts = given or multilevel(graph, min(budget.k, graph.n), rng, workers)
        start = meet_budget(graph, parts, Rules(budget), workers)
    refiner = Refiner(graph, Rules(budget), stopping, sigma)
    return Method(start, refiner.refine, refiner.relax)
