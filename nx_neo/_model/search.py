"""The search for the cover with the highest objective. Each region takes its own best."""

from dataclasses import replace

import numpy as np

from nx_neo._core.threads import BLOCK_WORK, Workers
from nx_neo._core.typing import Floats, Mask
from nx_neo._model import settings
from nx_neo._model.community_moves import prune, reunite, without_nested
from nx_neo._model.division import Division
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import BEST, settle, swept
from nx_neo._model.objective import Expectation, fitted, without_communities
from nx_neo._model.starts import fine_partition, with_large_parts, with_seeds


def search(network: Network, rng: np.random.Generator, workers: Workers) -> tuple[Model, Floats]:
    """Fit the model, and return it with each region's evidence for communities, in nats.

    A region without evidence gets none.
    """
    large = network.volume >= BLOCK_WORK
    if large.any() and not large.all():  # or each whim of a small one costs a pass over them
        model, evidence = Model.empty(network), np.empty(network.regions)
        for regions in large, ~large:
            part, evidence[regions] = search(network.part(regions, workers), rng, workers)
            model = model.with_part(regions, part)
        return model, evidence
    model, evidence = _best_cover(fitted(Model.empty(network), workers), rng, workers)
    division = Division.of(model, np.ones(model.k, bool), rng, workers)
    return division.applied(model, division.evidence > 0, workers), evidence


def _best_cover(
    null: Expectation, rng: np.random.Generator, workers: Workers
) -> tuple[Model, Floats]:
    model, objective = climb(*start(null, rng, workers), null, rng, workers)
    sums = reunite(
        settle(model, rng, workers, sampled=_unclear(objective, null), quitting=True), workers
    )
    evidence = sums.objective - without_communities(null)
    sums = without_nested(sums, workers)
    if charged := weigh_overlap(sums, null, rng, workers):
        sums = settle(charged, rng, workers)
    model, _ = prune(sums, workers)
    return model.except_in(evidence <= 0, null.model), evidence


def start(null: Expectation, rng: np.random.Generator, workers: Workers) -> tuple[Model, Floats]:
    """Return the better of a fine partition and the near cliques, and its objective.

    The partition needs no triangles. But it ties loose nodes to communities, and the prior then
    learns to expect that.
    """
    network = null.model.network
    everywhere = np.ones(network.graph.n, bool)
    parts = fitted(null.model.founding(fine_partition(network, rng, workers)), workers)
    seeded = with_seeds(null.model, null, everywhere, settings.CLIQUE_TIE, rng, workers)
    cliques = fitted(seeded, workers)
    wins = cliques.objective > np.maximum(parts.objective, null.objective)
    if wins.any():
        cliques = reunite(cliques, workers)
    objective = np.where(wins, cliques.objective, parts.objective)
    return parts.model.except_in(wins, cliques.model), objective


def climb(
    model: Model, objective: Floats, null: Expectation, rng: np.random.Generator, workers: Workers
) -> tuple[Model, Floats]:
    """Let the nodes settle, prune the communities and seed new ones, while that changes much.

    Return the best model and its objective. False seeds shelter one another at first, so more are
    sown only after a new best.
    """
    network = model.network
    moving, kept, best = np.ones(network.regions, bool), model, null.objective - 1e9
    fruitful = moving.copy()  # until a search for large parts has found none
    for turn in range(1, settings.MOST_ROUNDS + 1):
        sums = settle(model, rng, workers, sampled=moving & _unclear(objective, null))
        before, (model, objective) = objective, prune(sums, workers)
        step = settings.PROGRESS * abs(objective - null.objective) + 1
        rose = objective > best + step
        moving &= rose | (abs(objective - before) > step)
        sown = moving & rose
        kept, best = kept.except_in(objective > best, model), np.maximum(best, objective)
        if not moving.any() or turn == settings.MOST_ROUNDS:
            break
        if sown.any():
            grown = with_large_parts(model, sown & fruitful, rng, workers)
            fruitful[sown & (grown.region_k == model.region_k)] = False
            model = with_seeds(grown, sums, sown[network.region], settings.SEED_TIE, rng, workers)
    return kept, best


def _unclear(objective: Floats, null: Expectation) -> Mask:
    """Mark the regions with so little evidence that greedy moves alone would get stuck."""
    return objective <= null.objective + settings.PLAIN_EVIDENCE * null.model.network.volume


def weigh_overlap(
    sums: Expectation, null: Expectation, rng: np.random.Generator, workers: Workers
) -> Model | None:
    """Put a cost on overlap, if there are regions that a partition explains nearly as well.

    In a social graph, further memberships soak up whatever a partition leaves over. That returns
    less for each nat spent on saying which community made an edge than real overlap does.
    """
    model, network, cover = sums.model, sums.model.network, sums.model.memberships
    spent = network.by_region(network.degree * network.log_count[cover.counts])
    if not spent.any():
        return None
    margin = model.margin * (cover.counts == 1)
    partition = replace(model, memberships=cover.subset(cover.best(sums.ends)), margin=margin)
    partition = swept(partition, [BEST], rng, workers, disjoint=True)
    without = fitted(partition, workers).log_likelihood
    per_edge_end = np.clip((without - null.log_likelihood) / np.maximum(network.volume, 1), 0, 1)
    fair = settings.FAIR_RETURN * per_edge_end * spent
    shortfall = np.clip((fair - sums.log_likelihood + without) / (fair + 1e-9), 0, 1) * (spent > 0)
    if not shortfall.any():
        return None
    margin = np.where(shortfall[network.region] > 0, margin, model.margin)
    return replace(model, overlap_cost=settings.OVERLAP_COST * shortfall, margin=margin)
