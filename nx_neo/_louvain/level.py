"""One level of Louvain's method."""

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._louvain._local_moving import raise_modularity


def louvain_level(
    graph: Graph, resolution: float, rng: np.random.Generator, workers: Workers, fewest: int = 1
) -> tuple[Indices, int]:
    """Gather single nodes into at least `fewest` groups; return their labels and their number."""
    labels = np.arange(graph.n, dtype=np.int32)
    raise_modularity(graph, labels, graph.shuffled(rng), resolution, fewest)
    return renumber(labels)
