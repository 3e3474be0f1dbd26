"""Sweeps in which each node redraws its communities."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import BLOCK_WORK, Workers, random_batches
from nx_neo._core.typing import Indices
from nx_neo._model._node_moves import Chain, Visitor
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation, fitted


def sweeps(
    model: Model,
    temperatures: Iterable[float],
    rng: np.random.Generator,
    workers: Workers,
    disjoint: bool = False,
) -> Iterator[Model]:
    """Yield the model after a sweep at each temperature: 1 samples, and 0 takes the best."""
    graph, margin = model.network.graph, model.margin.copy()
    chain = Chain(model, margin, disjoint)
    at_once = len(graph.indices) < BLOCK_WORK  # too little work to share
    batches = [np.arange(graph.n, dtype=np.int32)] if at_once else random_batches(graph.n, rng)
    visitors = [Visitor(chain) for _ in range(1 if at_once else workers.count)]
    shares = [(j, len(visitors)) for j in range(len(visitors))]

    def propose(batch: Indices, temperature: float, seed: int, share: int, count: int) -> None:
        nodes = batch[len(batch) * share // count : len(batch) * (share + 1) // count]
        visitors[share].propose(nodes, temperature, seed, at_once)

    for temperature in temperatures:
        seed = int(rng.integers(1 << 63))
        for batch in batches:
            workers.map(partial(propose, batch, temperature, seed), shares)
            if not at_once:
                chain.apply(batch)
        yield replace(model, memberships=Memberships(*chain.rows(), model.k), margin=margin)


def settle(model: Model, rng: np.random.Generator, workers: Workers) -> Expectation:
    """Sample, then drop the memberships that only chance gave, and refit the parameters."""
    if model.k:
        *_, model = sweeps(model, [1, 0], rng, workers)
    return fitted(model, workers)
