"""The search for the cover with the highest objective. Each region takes its own best."""

from dataclasses import replace

import numpy as np

from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._model import settings
from nx_neo._model.community_moves import prune, reunite, without_nested
from nx_neo._model.division import Division
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import settle, sweeps
from nx_neo._model.objective import Expectation, fitted, without_communities
from nx_neo._model.starts import fine_partition, with_seeds


def search(network: Network, rng: np.random.Generator, workers: Workers) -> tuple[Model, Floats]:
    """Fit the model, and return it with each region's evidence for communities, in nats.

    A region without evidence gets none.
    """
    null = fitted(Model.empty(network), workers)
    model = climb(start(null, rng, workers), null.objective, rng, workers)
    model, _ = prune(settle(model, rng, workers), workers)  # the last seeds shelter one another
    best = reunite(settle(model, rng, workers), workers)
    evidence = best.objective - without_communities(null)
    model = weigh_overlap(without_nested(best, workers), null, rng, workers)
    model = model.except_in(evidence <= 0, null.model)
    division = Division.of(model, np.ones(model.k, bool), rng, workers)
    return division.applied(model, division.evidence > 0, workers), evidence


def start(null: Expectation, rng: np.random.Generator, workers: Workers) -> Model:
    """Take the better of a fine partition and the near cliques.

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
    return parts.model.except_in(wins, cliques.model)


def climb(model: Model, null: Floats, rng: np.random.Generator, workers: Workers) -> Model:
    """Let the nodes settle, prune the communities and seed new ones, while that changes much.

    False seeds shelter one another at first, so more are sown only after a new best.
    """
    network = model.network
    promising = null + settings.SPARED_EVIDENCE * network.by_region(None)
    moving, objective, best = np.ones(len(null), bool), null - 1e9, null - 1e9
    kept = model
    for turn in range(1, settings.MOST_ROUNDS + 1):
        sums = reunite(settle(model, rng, workers), workers)
        spared = (sums.objective < promising) & (turn <= settings.SPARED_ROUNDS)
        before, (model, objective) = objective, prune(sums, workers, spared=spared[sums.model.home])
        step = settings.PROGRESS * abs(objective - null) + 1
        rose, dipped = objective > best + step, (objective < before - step)
        moving &= spared | rose | dipped | (objective > before + step) & (objective > null)
        sown = moving & rose & ~spared
        kept, best = kept.except_in(objective > best, model), np.maximum(best, objective)
        if not moving.any() or turn == settings.MOST_ROUNDS:
            break
        if sown.any():
            model = with_seeds(model, sums, sown[network.region], settings.SEED_TIE, rng, workers)
    return kept


def weigh_overlap(
    sums: Expectation, null: Expectation, rng: np.random.Generator, workers: Workers
) -> Model:
    """Go on with a cost on overlap, where a partition explains the edges nearly as well.

    In a social graph, further memberships soak up whatever a partition leaves over. That returns
    less for each nat spent on saying which community made an edge than real overlap does.
    """
    model, network, cover = sums.model, sums.model.network, sums.model.memberships
    spent = network.by_region(network.degree * network.log_count[cover.counts])
    if not spent.any():
        return model
    margin = model.margin * (cover.counts == 1)
    partition = replace(model, memberships=cover.subset(cover.best(sums.ends)), margin=margin)
    *_, partition = sweeps(partition, [0], rng, workers, disjoint=True)
    without = fitted(partition, workers).log_likelihood
    per_edge_end = np.clip((without - null.log_likelihood) / np.maximum(network.volume, 1), 0, 1)
    fair = settings.FAIR_RETURN * per_edge_end * spent
    shortfall = np.clip((fair - sums.log_likelihood + without) / (fair + 1e-9), 0, 1) * (spent > 0)
    if not shortfall.any():
        return model
    margin = np.where(shortfall[network.region] > 0, margin, model.margin)
    model = replace(model, overlap_cost=settings.OVERLAP_COST * shortfall, margin=margin)
    for _ in range(2):
        model, _ = prune(settle(model, rng, workers), workers)
    return model
