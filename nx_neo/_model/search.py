"""The search for the cover with the highest posterior."""

import math
from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._louvain.level import louvain_level
from nx_neo._model import constants
from nx_neo._model.edges import Edges, weight_classes
from nx_neo._model.model import Model, Prior, fit_lift
from nx_neo._model.pruning import absorb, prune, without_empty, without_nested
from nx_neo._model.seeds import add_seeds
from nx_neo._model.sweeps import settle, sweep

_SHRINKAGE = 0.25  # the share of the communities that one round of `coarsen` may remove


def search(
    graph: Graph, prior: Prior, rng: np.random.Generator, workers: Workers, bar: Progress
) -> Model:
    """Fit the model from a fine partition and the graph's near cliques."""
    bar.expect(constants.ROUNDS + 2)
    with bar.phase("seed"):
        model = fine_partition(graph, prior, rng, workers)
        everywhere = np.ones(len(model.edges.indices), np.float32)
        model = add_seeds(model, everywhere, constants.CLIQUE_TIE, rng, workers)
        model = improve(model, rng, workers)
    for _ in range(constants.ROUNDS):
        with bar.phase("search"):
            model = add_seeds(model, model.divide(workers).shares, constants.SEED_TIE, rng, workers)
            model = improve(model, rng, workers)
    with bar.phase("weigh overlap"):
        if model.overlap and not prior.fewest:
            model = without_nested(model, workers)
        return weigh_overlap(model, rng, workers)


def resume(
    graph: Graph, start: Memberships, new: Mask, rng: np.random.Generator, workers: Workers
) -> Model:
    """Fit the model from `start`. It loses no community, and may gain some at `new` nodes."""
    labels = np.append(start.clusters, 0)[start.indptr[:-1]]
    order = np.argsort(labels, kind="stable").astype(np.int32)
    edges = Edges.of(graph, *weight_classes(graph.edge_weight), order, workers)
    cover = Memberships.from_matrix(start.matrix()[order])
    model = settle(_guess(edges, cover, Prior(fewest=start.k), workers), rng, workers)
    if new.any():
        touching = np.repeat(new[order], edges.degree) | new[order][edges.indices]
        for _ in range(constants.ROUNDS):
            shares = model.divide(workers).shares * touching
            model = add_seeds(model, shares, constants.SEED_TIE, rng, workers)
            model = improve(model, rng, workers)
    return weigh_overlap(model, rng, workers)


def fine_partition(graph: Graph, prior: Prior, rng: np.random.Generator, workers: Workers) -> Model:
    """Start from one level of Louvain's method, which needs no triangles, on ranked weights."""
    marks, ranks = weight_classes(graph.edge_weight)
    ranked = graph
    if len(ranks) > 1:
        ranked = Graph.from_csr(graph.indptr, graph.indices, (ranks + 0.5)[marks])
    resolution = max(constants.START_RESOLUTION * math.sqrt(graph.n), 1) * max(prior.resolution, 1)
    labels, k = louvain_level(ranked, resolution, rng, workers, max(prior.fewest, 1))
    order = np.argsort(labels, kind="stable").astype(np.int32)
    edges = Edges.of(graph, marks, ranks, order, workers)
    return without_empty(_guess(edges, Memberships.from_labels(labels[order], k), prior, workers))


def _guess(edges: Edges, cover: Memberships, prior: Prior, workers: Workers) -> Model:
    """Make a model of a bare cover, as if it explained every edge inside a community."""
    model = Model(edges, cover, np.zeros(cover.total), np.ones(len(edges.ranks)), prior)
    division = replace(model, explained=model.stubs[cover.points]).divide(workers)
    outside = np.bincount(edges.marks[division.shares == 1], minlength=len(edges.ranks))
    inside = (edges.degree - division.moments[:, 0]) / np.maximum(cover.counts, 1)
    lift = fit_lift(edges.mark_counts, outside.astype(np.float64))
    return replace(model, explained=inside[cover.points], lift=lift)


def improve(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Let the nodes settle and prune the communities, twice."""
    for _ in range(2):
        model = prune(settle(model, rng, workers), workers)
    return model


def weigh_overlap(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Go on with a cost on overlap, if a partition explains the graph nearly as well."""
    if not model.overlap:
        return model
    partition = _main_communities(model).assuming(disjoint=True)
    for _ in range(2):
        partition = sweep(partition, rng, workers)
    with_overlap, without = model.log_likelihood(workers), partition.log_likelihood(workers)
    if with_overlap - without >= min(constants.WEAK_OVERLAP * model.overlap, without):
        return model
    return improve(model.assuming(overlap_cost=constants.OVERLAP_COST), rng, workers)


def _main_communities(model: Model) -> Model:
    """Keep the one community of each node that explains most of its edges."""
    cover = model.memberships
    main = cover.best(model.explained)
    return replace(model, memberships=cover.subset(main), explained=model.explained[main])


def enlarge(model: Model, min_size: int, rng: np.random.Generator, workers: Workers) -> Model:
    """Merge each community of under `min_size` nodes with a neighbour, or delete it."""
    while (model.memberships.sizes < min_size).any():
        model = without_empty(settle(absorb(model, min_size, workers), rng, workers))
    return model


def coarsen(model: Model, k: int, rng: np.random.Generator, workers: Workers) -> Model:
    """Merge and delete the communities that matter least, until `k` are left."""
    model = without_empty(model.assuming(fewest=k))
    while model.k > k:
        forced = min(model.k - k, math.ceil(_SHRINKAGE * model.k))
        model = without_empty(settle(prune(model, workers, forced), rng, workers))
    return model
