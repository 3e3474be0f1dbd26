"""The search for the cover with the highest posterior."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._louvain.level import louvain_level
from nx_neo._model import constants
from nx_neo._model.edges import Edges, weight_classes
from nx_neo._model.model import Model, Prior, Singles, fit_lift
from nx_neo._model.pruning import absorb, prune, without_empty, without_nested
from nx_neo._model.seeds import add_seeds
from nx_neo._model.spectral import spectral_partition
from nx_neo._model.splits import divide
from nx_neo._model.sweeps import settle, sweep


@dataclass(frozen=True, order=True)
class Scored:
    """A model with its log-posterior, and the background's share of each edge."""

    posterior: float
    model: Model = field(compare=False)
    shares: Singles = field(compare=False)

    @classmethod
    def of(cls, model: Model, workers: Workers) -> Self:
        """Score a model."""
        division = model.divide(workers)
        return cls(model.log_posterior(division), model, division.shares)


def search(
    graph: Graph, prior: Prior, rng: np.random.Generator, workers: Workers, bar: Progress
) -> Model:
    """Fit the model from a fine partition, and on a small graph also from no communities.

    The partition finds communities that have few triangles. But it also ties loose nodes to
    communities, which the prior then learns to expect. Where both explain little, communities may
    be too large for them, and the spectrum is asked. It has the last word against chance.
    """
    with bar.extra_phase("partition"):
        parts = fine_partition(graph, prior, rng, workers)
    models = [parts, parts.keeping(np.zeros(parts.k, bool))] if parts.edges.small else [parts]
    with bar.extra_phase("seed"):
        starts = [with_cliques(model, rng, workers) for model in models]
    faint, clear = None, constants.CLEAR * len(parts.edges.indices) / 2
    if max(starts).posterior < clear:
        with bar.extra_phase("spectrum"):
            faint = spectral_start(parts, rng, workers)
            if faint and faint.posterior >= clear:
                starts = [improved(faint.model, rng, workers)]
    best = max(climb(start, rng, workers, bar) for start in starts)
    model = best.model
    if not model.k or best.posterior + model.uncounted_evidence() <= 0:
        if not faint:
            return model.keeping(np.zeros(model.k, bool))
        covers_most = 2 * np.count_nonzero(model.memberships.counts) > graph.n
        return model if covers_most and model.k >= faint.model.k else faint.model
    with bar.extra_phase("weigh overlap"):
        model = weigh_overlap(model, rng, workers)
    with bar.extra_phase("split"):
        return split(without_nested(model, workers), rng, workers)


def with_cliques(model: Model, rng: np.random.Generator, workers: Workers) -> Scored:
    """Add the graph's near cliques."""
    everywhere = np.ones(len(model.edges.indices), np.float32)
    return improved(add_seeds(model, everywhere, constants.CLIQUE_TIE, rng, workers), rng, workers)


def improved(model: Model, rng: np.random.Generator, workers: Workers) -> Scored:
    """Improve a start twice, and score it."""
    return Scored.of(improve(improve(model, rng, workers), rng, workers), workers)


def spectral_start(parts: Model, rng: np.random.Generator, workers: Workers) -> Scored | None:
    """Fit the communities that the spectrum shows, if any. Pruning would delete faint ones."""
    cover = spectral_partition(parts.edges, rng)
    if cover is None:
        return None
    model = _guess(parts.edges, cover, parts.prior, workers)
    for _ in range(constants.SMALL_ROUNDS):
        model = settle(model, rng, workers)
    return Scored.of(without_empty(model), workers)


def climb(current: Scored, rng: np.random.Generator, workers: Workers, bar: Progress) -> Scored:
    """Add seeds and improve, round after round, while that pays."""
    for done in range(1, constants.MOST_ROUNDS + 1):
        before = current
        early = before.model.edges.small and done < constants.SMALL_ROUNDS
        goal = -math.inf if early else before.posterior + constants.PROGRESS * abs(before.posterior)
        with bar.extra_phase("search"):
            model = add_seeds(before.model, before.shares, constants.SEED_TIE, rng, workers)
            for _ in range(2):  # false seeds shelter one another, and may hide a gain at first
                current = Scored.of(model := improve(model, rng, workers), workers)
                if current.posterior > goal:
                    break
        if current.posterior <= goal:
            return max(current, before)
    return current


def split(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Part the communities that were merged early on: no seed grows where all is explained.

    In a large graph, only those of a seed's size are worth the time. If many would part, their
    parts are a finer level.
    """
    cover, resolution = model.memberships, model.prior.resolution
    tried = (cover.sizes <= constants.LARGEST_SEED) | (model.edges.small or resolution > 1)
    finer, _ = divide(model.edges, cover, tried, rng, workers, resolution)
    if finer.k == cover.k or (finer.k >= constants.LEVEL_GROWTH * cover.k and resolution <= 1):
        return model
    return _guess(model.edges, finer, model.prior, workers)


def resume(
    graph: Graph,
    start: Memberships,
    new: Mask,
    prior: Prior,
    rng: np.random.Generator,
    workers: Workers,
) -> Model:
    """Fit the model from `start`. It may gain communities at the `new` nodes."""
    parts = fine_partition(graph, prior, rng, workers)
    edges, new = parts.edges, new[parts.edges.order]
    groups = parts.memberships.subset(new[parts.memberships.points]).matrix()
    groups = groups[:, np.flatnonzero(groups.sum(axis=0) > 1)]
    cover = Memberships.from_matrix(sp.hstack([start.matrix()[edges.order], groups], "csr"))
    model = improve(_guess(edges, cover, prior, workers), rng, workers)
    touching = np.repeat(new, edges.degree) | new[edges.indices]
    for _ in range(constants.SMALL_ROUNDS if new.any() else 0):
        shares = model.divide(workers).shares * touching
        model = add_seeds(model, shares, constants.SEED_TIE, rng, workers)
        model = improve(improve(model, rng, workers), rng, workers)
    return weigh_overlap(model, rng, workers)


def fine_partition(graph: Graph, prior: Prior, rng: np.random.Generator, workers: Workers) -> Model:
    """Start from one level of Louvain's method, which needs no triangles, on ranked weights."""
    marks, ranks = weight_classes(graph.edge_weight)
    ranked = graph
    if len(ranks) > 1:
        ranked = Graph.from_csr(graph.indptr, graph.indices, (ranks + 0.5)[marks])
    fine = constants.START_RESOLUTION * math.sqrt(graph.n) * max(prior.resolution, 1)
    # Past 1/density not even two neighbours would form a group.
    resolution = max(min(fine, graph.n**2 / len(graph.indices) / 2), 1)
    labels, k = louvain_level(ranked, resolution, rng, workers)
    order = np.argsort(labels, kind="stable").astype(np.int32)
    edges = Edges.of(graph, marks, ranks, order, workers)
    return without_empty(_guess(edges, Memberships.from_labels(labels[order], k), prior, workers))


def _guess(edges: Edges, cover: Memberships, prior: Prior, workers: Workers) -> Model:
    """Make a model of a bare cover, as if it explained every edge inside a community."""
    model = Model.of(edges, cover, prior)
    division = model.divide(workers)
    outside = np.bincount(edges.marks[division.shares == 1], minlength=len(edges.ranks))
    inside = (edges.degree - division.moments[:, 0]) / np.maximum(cover.counts, 1)
    lift = fit_lift(edges.mark_counts, outside.astype(np.float64))
    return replace(model, explained=inside[cover.points], lift=lift)


def improve(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Let the nodes settle, and prune the communities."""
    return prune(settle(model, rng, workers), workers)


def weigh_overlap(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Go on with a cost on overlap, if a partition explains the graph nearly as well."""
    if not model.overlap:
        return model
    partition = _main_communities(model)
    for _ in range(2):
        partition = sweep(partition, rng, workers)
    with_overlap, without = (m.log_likelihood(m.divide(workers)) for m in (model, partition))
    fair = constants.FAIR_RETURN * model.overlap * min(without / len(model.edges.indices), 1)
    gain = max(with_overlap - without, 0)
    if gain >= fair:
        return model
    model = model.assuming(overlap_cost=constants.OVERLAP_COST * (1 - gain / fair))
    return improve(improve(model, rng, workers), rng, workers)


def _main_communities(model: Model) -> Model:
    """Keep the one community of each node that explains most of its edges."""
    cover = model.memberships
    main = cover.best(model.explained)
    return replace(
        model,
        memberships=cover.subset(main),
        explained=model.explained[main],
        prior=model.prior._replace(disjoint=True),
        doubt=np.maximum(model.doubt, cover.counts > 1),
    )


def enlarge(model: Model, min_size: int, rng: np.random.Generator, workers: Workers) -> Model:
    """Merge each community of under `min_size` nodes with a neighbour, or delete it."""
    while (model.memberships.sizes < min_size).any():  # `absorb` lowers k each time
        model = without_empty(settle(absorb(model, min_size, workers), rng, workers))
    return model


def coarsen(model: Model, k: int, rng: np.random.Generator, workers: Workers) -> Model:
    """Merge and delete the communities that matter least, until `k` are left."""
    model = without_empty(model.assuming(fewest=k))
    while model.k > k:
        forced = min(model.k - k, math.ceil(constants.SHRINKAGE * model.k))
        model = without_empty(settle(prune(model, workers, forced), rng, workers))
    return model
