"""Adds to a graph the links that its nodes' features make likely: a sum of two kernels."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask, Offsets, Reals
from nx_neo._features.factors import find_factors
from nx_neo._features.neighbours import near_neighbours
from nx_neo._partition.louvain import louvain

_LINKS = 12  # that a node without edges draws: enough to outvote a few that stray
_SMOOTHING = 2  # steps, as in simple graph convolution (Wu et al. 2019)
_LEAST_SPREAD = 0.01  # so that equal points still draw one another at random


def with_features(
    graph: Graph,
    rows: Floats,
    known: Mask,
    k: int | None,
    rng: np.random.Generator,
    workers: Workers,
) -> Graph:
    """Link the `known` nodes to others like them. Features that are noise add nothing."""
    edges = graph.keeping(graph.tails != graph.indices)
    factors, correlation = find_factors(edges.matrix(), rows, known, rng)
    if not len(correlation):
        return graph
    friends = edges.keeping(edges.edge_weight > 0)
    # A factor counts by its ratio of signal to noise.
    scale = correlation / (1 - correlation)
    points = _smoothed(friends, factors * scale)
    # Among foes alone nothing is smoothed, and a factor's noise is what its correlation leaves.
    spread = _spread(friends, points) if friends.degree.any() else scale * np.sqrt(1 - correlation)
    tails = np.flatnonzero(known)
    draws = _draws(points[tails], spread, rng, workers)
    drawn = [next(draws)]
    reliability = _reliability(friends, tails, tails[drawn[0][0]], k, rng, workers)
    counts = _link_counts(np.diff(friends.indptr)[tails], reliability, rng)
    drawn += [next(draws) for _ in range(counts.max() - 1)]
    heads, cosines = map(np.array, zip(*drawn, strict=True))
    # A cell may hold nothing like a node, so each keeps its closest draws.
    heads = np.take_along_axis(heads, np.argsort(-cosines, axis=0, kind="stable"), axis=0)
    rank, drawer = np.nonzero(np.arange(len(heads))[:, None] < counts)
    return _linked(graph, tails[drawer], tails[heads[rank, drawer]], abs(edges.edge_weight).mean())


def _smoothed(graph: Graph, points: Floats) -> Floats:
    """Move each node halfway to the mean of its neighbourhood, whose noise is not its own."""
    weight = graph.edge_weight.mean() if len(graph.edge_weight) else 1.0
    for _ in range(_SMOOTHING):
        around = (graph.matrix() @ points + weight * points) / (graph.degree + weight)[:, None]
        points = (points + around) / 2
    return points


def _spread(graph: Graph, points: Floats) -> Floats:
    """Return by direction the noise that, added to two equal points, parts them as an edge does."""
    apart = graph.degree[:, None] * points - graph.matrix() @ points
    variance = np.einsum("ij,ij->j", points, apart) / graph.degree.sum()
    return np.asarray(np.sqrt(np.maximum(variance, _LEAST_SPREAD**2)))


def _draws(
    points: Floats, spread: Floats, rng: np.random.Generator, workers: Workers
) -> Iterator[tuple[Offsets, Reals]]:
    """Yield each point's neighbour and their cosine, again and again, blurred by the `spread`.

    Exact neighbours would form small patches, which would pass for communities.
    """
    # A constant coordinate lets the cosine tell a short vector from a long one.
    centres = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    scale = np.append(spread, 0).astype(np.float32)
    while True:
        blurred = centres + scale * rng.standard_normal(centres.shape, np.float32)
        blurred /= np.linalg.norm(blurred, axis=1, keepdims=True)
        nearest = near_neighbours(blurred, rng, workers)
        yield nearest, np.einsum("ij,ij->i", blurred, blurred[nearest])


def _reliability(
    graph: Graph,
    tails: Offsets,
    heads: Offsets,
    k: int | None,
    rng: np.random.Generator,
    workers: Workers,
) -> float:
    """Return how well links keep within the graph's communities: 0 by chance, 1 as edges do.

    A feature with two values may agree with every edge, yet its links would blur twenty
    communities. Links need be no sharper than `k` communities call for.
    """
    linked = (graph.degree[tails] > 0) & (graph.degree[heads] > 0)
    if not linked.any():
        return 1.0
    volume = graph.degree.sum()
    part, count = louvain(graph, np.full(graph.n, 1 / volume), rng, workers)
    chance = np.sum((sum_by(part, graph.degree, count) / volume) ** 2)
    of_links = np.mean(part[tails[linked]] == part[heads[linked]])
    of_edges = graph.edge_weight[graph.by_entry(part) == part[graph.indices]].sum() / volume
    # Louvain finds this much modularity in any graph (Reichardt and Bornholdt 2006).
    degree = np.diff(graph.indptr)
    of_edges -= np.sqrt(degree).sum() / degree.sum()
    needed = min(of_edges, chance * (k or np.inf))
    return float(np.clip((of_links - chance) / (needed - chance), 0, 1)) if needed > chance else 1.0


def _link_counts(degree: Offsets, reliability: float, rng: np.random.Generator) -> Offsets:
    """Return how many links each node draws: the more edges it has, the fewer it needs."""
    # A node without edges has nothing better to go by, however blunt the features are.
    expected = np.where(degree > 0, reliability, 1) * _LINKS**2 / (_LINKS + degree)
    return np.asarray(expected + rng.random(len(degree))).astype(np.int64)


def _linked(graph: Graph, tails: Offsets, heads: Offsets, weight: float) -> Graph:
    """Add `weight` once to each pair."""
    drawn = sp.csr_array((np.ones(len(tails)), (tails, heads)), (graph.n, graph.n))
    kernel, matrix = weight * (drawn + drawn.T).sign(), graph.matrix()
    # An unweighted graph stays so, which the model is faster on.
    total = matrix.maximum(kernel) if graph.unweighted and not graph.signed else matrix + kernel
    return Graph.from_matrix(sp.csr_array(total).sorted_indices())
