"""The loop that improves a model's cover, and the sampling that ends it."""

from functools import reduce

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._model.model import Model

# With less evidence than this for each edge end, greedy moves alone get stuck, so a round first
# samples. With more, that only takes time.
SAMPLE_BELOW = 0.5
# Rounds go on while the evidence changes by this share. At 0.01 they take half as long again, and
# raise mean F1 on planted covers by under 0.005.
PROGRESS = 0.04
MOST_ROUNDS = 16
# A node joins a growing seed if it has this share of a member's links into it. At 0.8, mean F1 on
# planted covers is 0.015 lower.
SEED_TIE = 0.5
# Seeds avoid the nodes with this many times the mean degree, which halves the time on a social
# graph with great hubs. At 4 it is faster still, but heavy overlap is found less well.
GREAT_HUB = 6

SAMPLES = 12  # at most, unless the communities are faint
FAINT_SAMPLES = 48  # faint communities mix slowly; half as many lose 0.04 of F1
SAMPLES_PER_FIT = 4
# Sampling stops early once the samples agree: when the squared standard errors of the pairs'
# frequencies add up to no more than this for each membership.
ENOUGH = 0.003
MEMBER = 0.4  # the frequency from which a pair is a membership; F1 is highest just below a half
PLACED = 0.25  # a node that is in some community in this share of the samples is no outlier


def search(model: Model, evidence: float) -> float:
    """Move nodes, prune communities and seed new ones, until the `evidence` hardly changes.

    The evidence can fall after seeding, since true seeds only pay once they have grown. So new
    seeds come only after a round that beats the best so far, and the loop ends at a round that
    hardly differs from the one before. Return the last evidence.
    """
    best = -np.inf
    for _ in range(MOST_ROUNDS):
        if evidence < SAMPLE_BELOW * model.volume:
            model.sweep(sampling=True)
        model.sweep(sampling=False)
        model.refit()
        before, evidence = evidence, model.prune()
        step = PROGRESS * abs(evidence) + 1  # under a nat is no progress, even near 0
        if evidence > best + step:
            model.add(model.find_seeds(SEED_TIE, GREAT_HUB * model.mean_degree))
        elif abs(evidence - before) <= step:
            break
        best = max(best, evidence)
    # An outlier may have been put in many communities at once. It can leave them all only in this
    # last sweep, because while the communities were still poor, true members would have left too.
    model.sweep(sampling=False, may_quit=True)
    model.refit()
    return model.prune()


def sample_faint(model: Model, start: Memberships) -> SoftCover:
    """Sample faint communities, after the fragments in `start` have had time to find each other."""
    model.restart(start)
    for _ in range(FAINT_SAMPLES // SAMPLES_PER_FIT):
        for _ in range(SAMPLES_PER_FIT):
            model.sweep(sampling=True)
        model.refit()
        model.prune(faint=True)
    return sample(model, FAINT_SAMPLES)


def sample(model: Model, most: int = SAMPLES) -> SoftCover:
    """Draw covers from the posterior, and choose the pairs that the share `MEMBER` of them have."""
    covers: list[Memberships] = []
    while True:
        for _ in range(SAMPLES_PER_FIT):
            model.sweep(sampling=True)
            covers.append(model.cover)
        pairs = reduce(Memberships.union, covers)
        frequency = np.mean([cover.among(pairs) for cover in covers], axis=0)
        variance = (frequency * (1 - frequency)).sum() / len(covers)
        if len(covers) >= most or variance <= ENOUGH * frequency.sum():
            break
        model.refit()
    placed = np.mean([cover.counts > 0 for cover in covers], axis=0) >= PLACED
    likeliest = pairs.best(frequency) & placed[pairs.points]
    # A node with one edge has no reason to be in a second community.
    likely = (frequency >= MEMBER) & (model.graph.edge_counts > 1)[pairs.points]
    return SoftCover(pairs, frequency, chosen=likeliest | likely)
