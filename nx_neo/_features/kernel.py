"""Adds to a graph the links that its nodes' features make likely: a sum of two kernels."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask, Offsets, Reals
from nx_neo._features.factors import find_factors
from nx_neo._neo.euclidean import DenseEuclidean
from nx_neo._partition.louvain import louvain
from nx_neo._vectors.neighbours import nearest_neighbours

# A node without edges gets this many links, which is enough to outvote a few wrong ones.
_LINKS = 12
# The steps of averaging over neighbours, as in simple graph convolution (Wu et al. 2019).
_SMOOTHING = 2
# Features that explain this share of the differences between communities get all their links.
_AMPLE = 0.5
# The least noise that is added to the points, so that equal ones are still linked at random.
_LEAST_SPREAD = 0.01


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
    factors = find_factors(edges.matrix(), rows, known, rng)
    if factors is None:
        return graph
    values, signal, fidelity = factors
    positive = edges.keeping(edges.edge_weight > 0)
    # Each factor is scaled so that its variance is its ratio of signal to noise.
    scale = np.sqrt(signal / (1 - signal))
    points = _smoothed(positive, values * scale)
    # If no edge is positive, nothing has been smoothed, and the noise is that of the factors.
    spread = scale * np.sqrt(1 - signal)
    if positive.degree.any():
        # Only the part of an edge's length that is noise may blur the links, or they would stray
        # as much as the edges do.
        spread = _spread(positive, points) * np.sqrt((1 - signal) / (1 - fidelity * signal))
    tails = np.flatnonzero(known)
    draws = _draws(points[tails], spread, rng, workers)
    drawn = [next(draws)]
    reliability = _reliability(positive, tails, tails[drawn[0][0]], k, rng, workers)
    # What a link tells grows with the square of its fidelity (Kesten and Stigum 1966). So weak
    # features draw few links, and edges that stray more than the features do count as fewer.
    # Without the first rule, F1 with weak features falls from 0.88 to 0.70. Without the second, F1
    # on a graph of mostly stray edges falls from 0.85 to 0.73.
    reliability = min(reliability, (_explained(signal, k) / _AMPLE) ** 2)
    worth = min(fidelity / signal.max(), 1) ** 2
    counts = _link_counts(worth * np.diff(positive.indptr)[tails], reliability, rng)
    drawn += [next(draws) for _ in range(counts.max() - 1)]
    heads, cosines = map(np.array, zip(*drawn, strict=True))
    # The search for neighbours is approximate and may miss, so each node keeps its closest draws.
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
    """Return by direction the noise that puts two equal points as far apart as an edge's ends."""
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
    ones = np.ones(len(points))
    while True:
        blurred = centres + scale * rng.standard_normal(centres.shape, np.float32)
        blurred /= np.linalg.norm(blurred, axis=1, keepdims=True)
        geometry = DenseEuclidean(blurred, ones, ones, workers, 0, np.zeros(blurred.shape[1]))
        nearest = nearest_neighbours(geometry, 1, 1, rng)[0][:, 0].astype(np.int64)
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
    degree = graph.edge_counts
    of_edges -= np.sqrt(degree).sum() / degree.sum()
    needed = min(of_edges, chance * (k or np.inf))
    return float(np.clip((of_links - chance) / (needed - chance), 0, 1)) if needed > chance else 1.0


def _explained(signal: Floats, k: int | None) -> float:
    """Return at most how much of the differences between the communities the factors explain.

    k communities differ in k − 1 directions, so one sharp feature says little about many of them.
    """
    return float(signal.sum() / (k - 1) if k and k > 1 else signal.max())


def _link_counts(degree: Floats, reliability: float, rng: np.random.Generator) -> Offsets:
    """Return how many links each node draws: the more its edges tell, the fewer it needs."""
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
