"""Regions whose communities are near the limit of detection.

No one cover of them is likely, so pruning deletes them, and no one chain visits all that are.
"""

from dataclasses import replace
from functools import cache
from operator import itemgetter

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._model import settings
from nx_neo._model.community_moves import prune
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import DRAW, swept
from nx_neo._model.objective import fitted, refit, without_communities
from nx_neo._model.sampling import sample
from nx_neo._model.spectral import spectral_partition
from nx_neo._partition.louvain import louvain


def with_faint_regions(
    network: Network,
    found: SoftCover,
    evidence: Floats,
    rng: np.random.Generator,
    workers: Workers,
) -> SoftCover:
    """Look again at each region in which the search has found little `evidence`."""
    nodes = network.by_region(None)
    # A small region holds no faint community, and a sparse one is nearly a tree.
    faint = (nodes > settings.LEAST_FAINT) & (network.volume > settings.TREE_DEGREE * nodes)
    for region in np.flatnonzero(faint & (evidence < settings.FAINT * nodes)):
        inside = network.region == region
        graph = network.graph.among(inside, workers)
        own = found.by_community(inside[found.pairs.points]) > 0
        again = _reconsidered(graph, found.keeping(own).of_points(inside), rng, workers)
        found = found.keeping(~own).beside(again.at_points(inside))
    return found


def _reconsidered(
    graph: Graph, found: SoftCover, rng: np.random.Generator, workers: Workers
) -> SoftCover:
    """Take the best of several chains, and believe only what the others find as well."""
    null = Model.empty(Network.of(graph, np.zeros(graph.n, np.int32)))

    def chain_from(labels: Indices, k: int) -> SoftCover:
        start = null.founding(Memberships.from_labels(labels, k))
        return sample(_coarsened(start, rng, workers), rng, workers)

    @cache
    def objective(cover: SoftCover) -> float:
        start = null.founding(cover.memberships.keeping(cover.memberships.sizes > 1))
        return float(fitted(refit(start, workers), workers).objective[0])

    def evidence(cover: SoftCover) -> float:
        """Add to the objective the log of the number of covers that are about as good."""
        return objective(cover) - float(cover.probability @ np.log(cover.probability))

    # The weights may be noise, or all that there is to see.
    powers = [0] if graph.unweighted else [0, settings.STARK]
    labels, k = max((spectral_partition(graph, power, rng) for power in powers), key=itemgetter(1))
    covers = [found] * (found.k > 0) + ([chain_from(labels, k)] if k > 1 else [])
    if not covers:
        return found
    chance = np.full(graph.n, settings.FAINT_RESOLUTION / graph.degree.sum())
    while len(covers) < settings.CHAINS:
        covers.append(chain_from(*louvain(graph, chance, rng, workers)))
    if not (best := max((c for c in covers if c.k), key=evidence, default=found)).k:
        return best
    others = np.mean([_probability_in(best, cover) for cover in covers if cover is not best], 0)
    # Trust in the best grows with the evidence, up to that at which one chain is enough.
    gain = objective(best) - without_communities(fitted(null, workers))[0]
    trust = np.clip(gain / (settings.FAINT * graph.n), 0.01, 1)
    return SoftCover(best.pairs, trust * best.probability + (1 - trust) * others, best.chosen)


def _coarsened(start: Model, rng: np.random.Generator, workers: Workers) -> Model:
    """Let a partition settle and merge. Nodes pay for leaving, or its fragments would dissolve."""
    held = replace(start, overlap_cost=np.full(1, settings.OVERLAP_COST))
    model, objective = refit(held, workers), -np.inf
    for _ in range(settings.MOST_ROUNDS):
        model = swept(model, [DRAW] * 4, rng, workers, disjoint=True)
        sums = fitted(model, workers)
        least = settings.MERGE_DOUBT * model.network.by_region(None) / max(sums.model.k, 1)
        before, (model, (objective,)) = objective, prune(sums, workers, least, deleting=False)
        if objective < before and model.k == sums.model.k:
            break
    return replace(model, overlap_cost=start.overlap_cost, margin=np.zeros_like(model.margin))


def _probability_in(found: SoftCover, other: SoftCover) -> Floats:
    """Return what `other` says of each pair, in its community that is most like the pair's."""
    if not other.k:
        return np.zeros(found.pairs.total)
    ours, theirs = (cover.pairs.matrix(cover.probability) for cover in (found, other))
    shared = (ours.T @ theirs).tocoo()
    shared.data /= ours.sum(axis=0)[shared.row] + theirs.sum(axis=0)[shared.col]
    matched = theirs[:, np.ravel(shared.argmax(axis=1))].sorted_indices()
    return Memberships.from_matrix(matched).spread(matched.data, found.pairs)
