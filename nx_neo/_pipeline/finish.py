"""From a draft to the result: meet the budget, refine, relax, and refine again."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Mask
from nx_neo._core.zero_weight import put_back
from nx_neo._cut.methods import Method, guided_method, published_method
from nx_neo._model.search import SAMPLES
from nx_neo._neo.sparse import SparseClustering
from nx_neo._pipeline.caveats import warn_of_caveats
from nx_neo._pipeline.draft import Draft
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.sizes import hosts_of_isolated, k_range
from nx_neo._result.record import Record
from nx_neo._search.found import Basis

# NEO-K-Means decides the pairs whose probability is within this distance of a half. From 0 to
# 0.45, mean F1 changes by under 0.003, while the cut falls.
DOUBT = 0.4


class Outcome(NamedTuple):
    """The last refinement, the arguments as given or estimated, and each pair's confidence."""

    fit: Fit[SparseClustering]
    k: int
    alpha: float
    beta: float
    confidence: Floats | None = None


def refine(job: Job, draft: Draft | None) -> Outcome:
    """Run NEO-K-Means, within what the draft leaves open if the call is guided."""
    k, alpha, beta = _complete(job, draft)
    budget = Budget.of(len(job.nodes), k, alpha, beta)
    with job.bar.phase("start"):
        method = _method(job, draft, budget.without(budget.n - job.graph.n))
    with job.bar.phase("iterate"):
        fit = method.refine(method.start)
    if job.options.lrsdp:
        with job.bar.extra_phase("relax"):
            rounded = method.relax(fit.state)
        with job.bar.extra_phase("refine"):
            fit = min(fit, method.refine(rounded), key=attrgetter("objective"))
    warn_of_caveats(job, draft, fit.state, budget)
    return Outcome(fit, k, alpha, beta, _confidence(job, draft, fit.state.memberships))


def _complete(job: Job, draft: Draft | None) -> tuple[int, float, float]:
    """Return k, alpha and beta as given, or as the draft has them."""
    request, cover = job.request, draft.cover.memberships if draft else Memberships.nobody(0)
    k = request.k or max(cover.k, k_range(job, cover)[0])
    covered = int(np.count_nonzero(cover.counts))
    # A fixed set cannot be divided, so each community that is still missing needs its own member.
    extra = cover.total - covered + (k - cover.k if job.fixed.k else 0)
    alpha, beta = request.complete(k, extra, request.n - covered)
    if request.alpha is None and job.options.min_size:
        alpha = max(alpha, k * job.options.min_size / request.n - 1)
    return k, alpha, beta


def _method(job: Job, draft: Draft | None, budget: Budget) -> Method:
    options = job.options
    steps = options.stopping, options.sigma
    if not (draft and job.guided):
        start = job.warm.cover if job.warm else None
        return published_method(job.graph, start, budget, *steps, job.rng, job.workers)
    has_room = budget.k * job.least_size + job.fixed.total <= budget.total
    sizes = range(job.least_size if has_room else 1, job.greatest_size + 1)
    open_pairs = _open_pairs(draft)
    return guided_method(
        job.graph, draft.cover, open_pairs, job.fixed, budget, sizes, *steps, job.workers
    )


def _open_pairs(draft: Draft) -> Mask:
    """Mark the pairs that the model is in doubt about. Who is an outlier is the model's to say."""
    found = draft.cover
    movable = (found.memberships.counts > 0) & ~draft.settled
    return np.asarray((abs(found.probability - 0.5) <= DOUBT) & movable[found.pairs.points])


def _confidence(job: Job, draft: Draft | None, found: Memberships) -> Floats | None:
    """Return each pair's probability, unless the model has had no say."""
    if not (draft and job.guided) or draft.default.basis is Basis.BOTTLENECKS:
        return None
    frequency = draft.cover.pairs.spread(draft.cover.probability, found)
    # So few samples cannot make a probability 0 or 1.
    return (SAMPLES * frequency + 0.5) / (SAMPLES + 1)


def record(job: Job, outcome: Outcome) -> Record:
    """Put back the isolated nodes that the budget calls for, and restore the caller's order."""
    fit, k, alpha, beta, confidence = outcome
    n, graph, found = len(job.nodes), job.graph, fit.state.memberships
    budget = Budget.of(n, k, alpha, beta)
    hosts = hosts_of_isolated(job, found, budget)
    complete = partial(put_back, found, zero_weight=job.isolated, labels=hosts, budget=budget)
    degree = np.zeros(n)
    degree[~job.isolated] = graph.degree
    result = Record.build(
        job.nodes,
        complete(np.clip(fit.state.links / graph.degree[found.points], 0, 1)),
        confidence=None if confidence is None else complete(confidence).data,
        # A community of isolated nodes has no volume, and counts as a cut of 1.
        history=[max(cut, 0) + k - found.k for cut in fit.history],
        converged=fit.converged,
        alpha=alpha,
        beta=beta,
        degree=degree,
    )
    return result if job.places is None else result.in_order(job.places)
