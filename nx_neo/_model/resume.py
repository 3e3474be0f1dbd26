"""Goes on from the communities of an earlier state of the graph."""

from dataclasses import replace

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model import settings
from nx_neo._model.community_moves import deletion_gains, prune
from nx_neo._model.division import Division
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import settle
from nx_neo._model.objective import Expectation, fitted, refit
from nx_neo._model.starts import fine_partition, with_seeds


def holding(network: Network, start: Memberships, free: Mask, workers: Workers) -> Expectation:
    """Fit the parameters of `start`. Only the `free` nodes move, until a community changes."""
    model = refit(Model.empty(network).founding(start), workers)
    return fitted(replace(model, margin=np.where(free, 0, np.inf).astype(np.float32)), workers)


def resume(
    sums: Expectation, new: Mask, touched: Mask, rng: np.random.Generator, workers: Workers
) -> Model | None:
    """Split, merge, end and begin communities where the evidence is plain.

    Only the `touched` nodes have other edges than before. Return None if so much has changed that a
    fresh search is due.
    """
    network, start = sums.model.network, sums.model.memberships
    plain = settings.PLAIN * network.community_cost

    def affected(model: Model) -> Mask:
        return model.by_community(touched[model.memberships.points]) > 0

    model, cover = sums.model, sums.model.memberships
    division = Division.of(model, affected(model), rng, workers)
    # A continuum is thin too, but it falls into many parts, each more tied than the whole.
    outside = model.by_community(network.graph.degree[cover.points]) * model.leak
    few = np.bincount(division.parent, minlength=model.k) <= 3
    thin = (division.between < settings.THIN * division.chance) & (
        few | (division.between < outside / 2)
    )
    if (divided := thin & (division.evidence > plain[model.home])).any():
        sums = Expectation.of(division.applied(model, divided, workers), workers)
    # The model would undo a community that is merely a bottleneck.
    leaky = sums.inner < settings.BORDER * sums.model.mass
    model, _ = prune(sums, workers, plain, among=affected(sums.model) & leaky)
    changed = new | (model.margin == 0) & (start.counts > 0)
    if network.degree[changed].sum() > settings.MOST_CHANGE * network.degree.sum():
        return None

    # Or seeds would add the weak overlap that the earlier call may have refused.
    model = replace(model, overlap_cost=np.full(network.regions, settings.OVERLAP_COST / 2))
    model = model.keeping(model.memberships.sizes > 1)
    seeds = _newborn(model, sums, new, touched | (start.counts == 0), rng, workers)
    if seeds.k:  # each must add to the old ones, and not merely have taken their place
        sums = fitted(refit(model.founding(seeds), workers), workers)
        born = np.arange(sums.model.k) >= model.k
        real = deletion_gains(sums, born, workers) < -plain[sums.model.home]
        model = sums.model.keeping(~born | real)
    model = settle(refit(model, workers), rng, workers, sampled=True).model
    return replace(model, overlap_cost=np.zeros(network.regions))


def _newborn(
    model: Model,
    sums: Expectation,
    new: Mask,
    sown: Mask,
    rng: np.random.Generator,
    workers: Workers,
) -> Memberships:
    """Return the communities that seeds add, without the old ones, which false seeds unsettle."""
    network, start = model.network, model.memberships
    if new.any():
        graph = network.graph.keeping(network.graph.by_entry(new) & new[network.graph.indices])
        model = model.founding(fine_partition(replace(network, graph=graph), rng, workers))
    for _ in range(settings.SOWINGS):
        seeded = with_seeds(model, sums, sown, settings.SEED_TIE, rng, workers)
        sums = settle(_without_patches(seeded, model.memberships), rng, workers, sampled=True)
        born = sums.model.memberships.matches(start) < 0
        model, _ = prune(sums, workers, among=born, apart=~born)
        if model is sums.model or not new.any():
            break
    model = settle(model, rng, workers, sampled=True).model
    cover = model.memberships
    mostly_sown = 2 * model.by_community(sown[cover.points]) > cover.sizes
    return cover.keeping((cover.matches(start) < 0) & mostly_sown)


def _without_patches(seeded: Model, old: Memberships) -> Model:
    """Drop the seeds that lie mostly in one `old` community: they belong to a finer level."""
    if not old.k or seeded.k == old.k:
        return seeded
    cover = seeded.memberships
    inside = np.ravel((cover.matrix().T @ old.matrix()).max(axis=1).toarray())
    return seeded.keeping((np.arange(cover.k) < old.k) | (2 * inside <= cover.sizes))
