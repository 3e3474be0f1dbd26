"""Small parts of a graph, each of which is very likely to lie inside one community."""

from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._partition.louvain import louvain, louvain_level

# Parts are found at this resolution times √n, which is fine enough for the smallest communities
# that stand out among n nodes. From 1/5 to 1/2, mean F1 changes by under 0.005.
_FINENESS = 1 / 3


def nested_partitions(
    graph: Graph, component: Indices, rng: np.random.Generator, workers: Workers
) -> tuple[Indices, Indices]:
    """Return each node's small part, and its community by Louvain's method, which holds the part.

    Each connected `component` is treated as a graph of its own.
    """
    coarse, _ = louvain(graph, (1 / np.bincount(component, graph.degree))[component], rng, workers)
    nodes, ends, volume = (
        np.bincount(component, values) for values in (None, graph.edge_counts, graph.degree)
    )
    # At a resolution above 1 / density, not even two neighbours would form a group.
    resolution = np.minimum(_FINENESS * np.sqrt(nodes), nodes**2 / np.maximum(ends, 1) / 2)
    inside = graph.keeping(graph.by_entry(coarse) == coarse[graph.indices])
    inside = replace(inside, degree=graph.degree)
    chance = (np.maximum(resolution, 1) / volume)[component]
    part, count = louvain_level(inside, chance, rng, workers)
    # A node that stayed alone joins its nearest part. A community with no part becomes one.
    part = inside.nearest(np.where(np.bincount(part)[part] > 1, part, np.int32(-1)), count)
    return renumber(np.where(part >= 0, part, count + coarse))[0], coarse
