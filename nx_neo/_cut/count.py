"""The estimate of k: the communities that a planted-partition model finds worth naming."""

import math

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.threads import Workers
from nx_neo._louvain.level import louvain_level

_SMALLEST = 3  # two nodes are an edge, not a community


def count_communities(graph: Graph, rng: np.random.Generator, workers: Workers) -> int:
    """Maximise modularity at the resolution that suits the graph, and count the telling groups."""
    groups = _maximise_modularity(graph, 1.0, rng, workers)
    groups = _maximise_modularity(graph, _fitted_resolution(groups), rng, workers)

    # A group is telling if knowing it saves more nats on its edges than listing its members costs.
    edges = groups.loops / (2 * graph.edge_weight.mean())
    excess = groups.loops * groups.degree.sum() / groups.degree**2
    saved = edges * np.log(np.maximum(excess, 1))
    spent = (groups.sizes - 1) * np.log(graph.n / groups.sizes)
    return int(np.count_nonzero((saved > spent) & (groups.sizes >= _SMALLEST))) or groups.n


def _fitted_resolution(groups: Graph) -> float:
    """Return the resolution at which modularity is the likelihood of the model fitted to `groups`.

    That is the logarithmic mean of the edge rates inside and between groups, relative to chance.
    """
    inside = groups.loops.sum() / groups.degree.sum()
    chance = np.square(groups.degree / groups.degree.sum()).sum()
    if not chance < inside < 1:
        return 1.0
    within, between = inside / chance, (1 - inside) / (1 - chance)
    return float((within - between) / math.log(within / between)) if within > between else 1.0


def _maximise_modularity(
    graph: Graph, resolution: float, rng: np.random.Generator, workers: Workers
) -> Graph:
    """Return the graph of groups found by Louvain's method."""
    while True:
        labels, count = louvain_level(graph, resolution, rng, workers)
        if count == graph.n:
            return graph
        graph = graph.contract(labels, count, workers)
