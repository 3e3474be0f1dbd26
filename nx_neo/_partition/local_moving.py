"""Moves single nodes between the groups of a partition, with the same result on any threads.

The nodes of a large graph are dealt into random batches. Those of one batch choose their groups at
the same time, from the same partition, and then move in order.
"""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks, random_batches
from nx_neo._core.typing import Indices
from nx_neo._partition._local_moving import LocalMoving
from nx_neo._partition.gains import Association, Modularity

# Moving ends after this many visits a node. Later visits move few: ten changed no cut by 1%.
_VISITS = 4
_SWEEPS = 10  # bounds the time, since even a sweep that visits few nodes looks at all
_WORTH_SHARING = 2 * BLOCK_WORK  # nodes plus entries


def move_nodes(
    graph: Graph,
    labels: Indices,
    gain: Modularity | Association,
    spare_groups: int,
    rng: np.random.Generator,
    workers: Workers,
    visits: int = _VISITS,
) -> None:
    """Change `labels` in place while that raises `gain`, emptying at most `spare_groups` groups."""
    if not len(graph.indices):
        return
    moving, work = LocalMoving(graph, labels, gain, spare_groups), graph.n + len(graph.indices)
    if work < _WORTH_SHARING:
        sweep = partial(moving.sweep, rng.permutation(np.arange(graph.n, dtype=np.int32)))
    else:
        per_block = max(BLOCK_WORK // 4 * graph.n // work, 1)
        sweep = partial(_shared_sweep, moving, random_batches(graph.n, rng), per_block, workers)
    visits_left = visits * graph.n
    for _ in range(_SWEEPS):
        visits_left -= (visited := sweep())
        if not visited or visits_left <= 0:
            break


def _shared_sweep(
    moving: LocalMoving, batches: list[Indices], per_block: int, workers: Workers
) -> int:
    visited = 0
    for batch in batches:
        if count := moving.take(batch):
            workers.map(moving.propose, even_blocks(count, per_block))
            moving.apply(count)
            visited += count
    return visited
