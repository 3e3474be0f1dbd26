"""One level of Louvain's method, with the same result on any number of threads.

Nodes are dealt into random batches. Those of one batch choose their groups at the same time, from
the same partition, and then move in order.
"""

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks
from nx_neo._core.typing import Indices
from nx_neo._louvain._local_moving import LocalMoving

_BATCHES = 16  # few of a node's neighbours then move at the same time as it does
_SWEEPS = 10


def louvain_level(
    graph: Graph,
    resolution: float,
    rng: np.random.Generator,
    workers: Workers,
    fewest: int = 1,
    visits_per_node: int = 4,
) -> tuple[Indices, int]:
    """Gather single nodes into at least `fewest` groups; return their labels and their number."""
    labels = np.arange(graph.n, dtype=np.int32)
    moving = LocalMoving(graph, labels, resolution, fewest)
    keys = rng.integers(_BATCHES, size=graph.n, dtype=np.uint8)
    batches = np.array_split(np.argsort(keys, kind="stable").astype(np.int32), _BATCHES)
    per_block = max(BLOCK_WORK // 4 * graph.n // (graph.n + len(graph.indices)), 1)
    visits = 0
    for _ in range(_SWEEPS):
        before = visits
        for batch in batches:
            if count := moving.take(batch):
                workers.map(moving.propose, even_blocks(count, per_block))
                moving.apply(count)
                visits += count
        if visits == before or visits >= visits_per_node * graph.n:
            break
    return renumber(labels)
