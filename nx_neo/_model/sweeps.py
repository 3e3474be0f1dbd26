"""Gibbs sampling: each node in turn redraws its communities."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._model._sweep import sweep_block
from nx_neo._model.model import Model


def sweep(model: Model, rng: np.random.Generator, workers: Workers, greedy: bool = False) -> Model:
    """Redraw the communities of each node in doubt, or with `greedy` take its likeliest."""
    doubt = model.doubt.copy()
    task = partial(sweep_block, model.prepared(), greedy, doubt, int(rng.integers(1 << 63)))
    parts = workers.map(task, model.edges.blocks)
    counts, clusters, explained = map(np.concatenate, zip(*parts, strict=True))
    cover = Memberships(np.concatenate([[0], np.cumsum(counts)]), clusters, model.k)
    return replace(model, memberships=cover, explained=explained, doubt=doubt)


def chain(model: Model, length: int, rng: np.random.Generator, workers: Workers) -> Iterator[Model]:
    """Yield the model after each of `length` sweeps."""
    for _ in range(length):
        yield (model := sweep(model, rng, workers))


def settle(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Sample twice, then drop the memberships that only chance gave, which would blur pruning."""
    *_, model = chain(model, 2, rng, workers)
    return sweep(model, rng, workers, greedy=True)
