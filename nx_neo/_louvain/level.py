"""Louvain's method, with the same result on any number of threads.

Nodes are dealt into random batches. Those of one batch choose their groups at the same time, from
the same partition, and then move in order.
"""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks, random_batches
from nx_neo._core.typing import Floats, Indices
from nx_neo._louvain._local_moving import LocalMoving

_SWEEPS = 10


def louvain_level(
    graph: Graph,
    chance: Floats,
    rng: np.random.Generator,
    workers: Workers,
    fewest: int = 1,
    visits_per_node: int = 4,
) -> tuple[Indices, int]:
    """Gather single nodes into at least `fewest` groups; return their labels and their number.

    `chance` is, for each node, the resolution over the volume of the graph that it is a part of.
    """
    labels = np.arange(graph.n, dtype=np.int32)
    if not len(graph.indices):
        return labels, graph.n
    moving = LocalMoving(graph, labels, chance, fewest)
    batches = random_batches(graph.n, rng)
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


def louvain(
    graph: Graph, chance: Floats, rng: np.random.Generator, workers: Workers
) -> tuple[Indices, int]:
    """Repeat `louvain_level` on the graph of the groups, until none merge."""
    labels = np.arange(graph.n, dtype=np.int32)
    while True:
        merged, count = louvain_level(graph, chance, rng, workers)
        if count == graph.n:
            return labels, count
        labels, graph = merged[labels], graph.contract(merged, count, workers)
        chance = of_groups(merged, chance, count)
