"""Averages covers drawn from the posterior."""

from functools import reduce

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model import settings
from nx_neo._model.model import Model
from nx_neo._model.node_moves import DRAW, Sweeps
from nx_neo._model.objective import refit


def sample(model: Model, rng: np.random.Generator, workers: Workers) -> SoftCover:
    """Sample covers while they differ much, and choose the pairs that about half of them have."""
    if not model.k:
        return SoftCover.certain(model.memberships)
    covers: list[Memberships] = []
    while True:
        sweeps = Sweeps(model, rng, workers)
        covers += [sweeps.run(DRAW) for _ in range(settings.SAMPLES_A_FIT)]
        pairs = reduce(Memberships.union, covers)
        frequency = np.mean([cover.among(pairs) for cover in covers], axis=0)
        variance = (frequency * (1 - frequency)).sum() / len(covers)
        if len(covers) >= settings.SAMPLES or variance <= settings.ENOUGH * frequency.sum():
            break
        model = refit(sweeps.model(covers[-1]), workers)
    placed = np.mean([cover.counts > 0 for cover in covers], axis=0)
    likeliest = pairs.best(frequency) & (placed >= settings.PLACED)[pairs.points]
    likely = (frequency >= settings.MEMBER) & (model.network.degree > 1)[pairs.points]
    return SoftCover(pairs, frequency, likeliest | likely)
