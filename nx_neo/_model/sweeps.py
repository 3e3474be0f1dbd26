"""Gibbs sampling: each node in turn redraws its communities."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._model._sweep import sweep_block
from nx_neo._model.model import Model


def sweep(
    model: Model,
    rng: np.random.Generator,
    workers: Workers,
    *,
    greedy: bool = False,
    doubt: NDArray[np.float32] | None = None,
) -> Model:
    """Redraw each node's communities, or with `greedy` take its likeliest.

    `doubt` holds each node's expected number of changes, and is updated. Nodes with little of it
    are mostly passed over.
    """
    doubt = np.ones(model.edges.n, np.float32) if doubt is None else doubt
    task = partial(sweep_block, model.prepared(), greedy, doubt, int(rng.integers(1 << 63)))
    parts = workers.map(task, model.edges.blocks)
    counts, clusters, explained = map(np.concatenate, zip(*parts, strict=True))
    cover = Memberships(np.concatenate([[0], np.cumsum(counts)]), clusters, model.k)
    return replace(model, memberships=cover, explained=explained)


def chain(model: Model, length: int, rng: np.random.Generator, workers: Workers) -> Iterator[Model]:
    """Yield the model after each of `length` sweeps."""
    doubt = np.ones(model.edges.n, np.float32)
    for _ in range(length):
        yield (model := sweep(model, rng, workers, doubt=doubt))


def settle(model: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Sample twice, then drop the memberships that only chance gave, which would blur pruning."""
    *_, model = chain(model, 2, rng, workers)
    return sweep(model, rng, workers, greedy=True)
