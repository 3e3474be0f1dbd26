"""Sweeps in which each node redraws its communities."""

from dataclasses import replace
from functools import partial

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks, random_batches
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model._node_moves import Chain, Visitor
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation, fitted

DRAW, BEST, REST = 1.0, 0.0, -1.0  # what the nodes do in a sweep, as temperatures


class Sweeps:
    """A model whose nodes move under fixed parameters.

    If `disjoint`, none has two homes. If `quitting`, one may leave all of them at once. That frees
    an outlier which is spread over many, but early in a search too many nodes would do it.
    """

    def __init__(
        self,
        model: Model,
        rng: np.random.Generator,
        workers: Workers,
        *,
        disjoint: bool = False,
        quitting: bool = False,
    ) -> None:
        self._start, self._rng, self._workers = model, rng, workers
        graph, self._margin = model.network.graph, model.margin.copy()
        self._chain = Chain(model, self._margin, disjoint, quitting)
        self._at_once = len(graph.indices) < BLOCK_WORK  # too little work to share
        threads = 1 if self._at_once else workers.count
        self._idle = [Visitor(self._chain) for _ in range(threads)]
        self._shares = 6 * threads - 5  # of a batch; many, as hubs tend to be numbered together
        everyone = [np.arange(graph.n, dtype=np.int32)]
        self._batches = everyone if self._at_once else random_batches(graph.n, rng)

    def run(self, *temperatures: float | Floats) -> Memberships:
        """Sweep once at each temperature, or at one for each region, and return the cover."""
        for temperature in temperatures:
            by_region = np.full(self._start.network.regions, temperature)
            if by_region.max() == REST:
                continue
            seed = int(self._rng.integers(1 << 63))
            for batch in self._batches:
                blocks = even_blocks(len(batch), len(batch) // self._shares + 1)
                self._workers.map(partial(self._propose, batch, by_region, seed), blocks)
                if not self._at_once:
                    self._chain.apply(batch)
        return Memberships(*self._chain.rows(), self._start.k)

    def model(self, cover: Memberships) -> Model:
        """Return the model with the latest `cover`."""
        return replace(self._start, memberships=cover, margin=self._margin)

    def _propose(self, batch: Indices, by_region: Floats, seed: int, start: int, stop: int) -> None:
        visitor = self._idle.pop()
        visitor.propose(batch[start:stop], by_region, seed, self._at_once)
        self._idle.append(visitor)


def swept(
    model: Model,
    temperatures: list[float | Floats],
    rng: np.random.Generator,
    workers: Workers,
    *,
    disjoint: bool = False,
    quitting: bool = False,
) -> Model:
    """Return the model after a sweep at each temperature, by the rules of `Sweeps`."""
    sweeps = Sweeps(model, rng, workers, disjoint=disjoint, quitting=quitting)
    return sweeps.model(sweeps.run(*temperatures))


def settle(
    model: Model,
    rng: np.random.Generator,
    workers: Workers,
    sampled: Mask | bool = False,
    quitting: bool = False,
) -> Expectation:
    """Let each node take its best communities, and refit the parameters.

    In the `sampled` regions each first draws them, which leads out of a local optimum.
    """
    if model.k:
        model = swept(model, [np.where(sampled, DRAW, REST), BEST], rng, workers, quitting=quitting)
    return fitted(model, workers)
