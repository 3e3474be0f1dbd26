"""Averages covers drawn from the posterior."""

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model import settings
from nx_neo._model.model import Model
from nx_neo._model.node_moves import sweeps
from nx_neo._model.objective import Expectation, refit


def sample(model: Model, rng: np.random.Generator, workers: Workers) -> SoftCover:
    """Sample covers, and choose the pairs that about half of them have."""
    if not model.k:
        return SoftCover.certain(model.memberships)
    total, placed = sp.csr_array((model.memberships.n, model.k)), np.zeros(model.memberships.n)
    for turn in range(2):
        start = refit(Expectation.of(model, workers)) if turn else model
        for model in sweeps(start, [1] * (settings.SAMPLES // 2), rng, workers):
            total += model.memberships.matrix()
            placed += model.memberships.counts > 0
    pairs, frequency = Memberships.from_matrix(total), total.data / settings.SAMPLES
    likeliest = pairs.best(frequency) & (placed >= settings.PLACED * settings.SAMPLES)[pairs.points]
    likely = (frequency >= settings.MEMBER) & (model.network.degree > 1)[pairs.points]
    return SoftCover(pairs, frequency, likeliest | likely)
