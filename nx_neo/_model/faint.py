"""Regions whose communities are near the limit of detection.

No one cover of them is likely, so pruning deletes them, and no one chain visits all that are.
"""

from operator import itemgetter

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._louvain.level import louvain
from nx_neo._model import settings
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import sweeps
from nx_neo._model.objective import Expectation, fitted, refit
from nx_neo._model.sampling import sample
from nx_neo._model.spectral import spectral_partition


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
        graph = network.graph.induced(Memberships.from_labels(inside - 1, 1), workers)
        own = found.by_community(inside[found.pairs.points]) > 0
        again = _reconsidered(graph, found.keeping(own).of_points(inside), rng, workers)
        found = found.keeping(~own).beside(again.at_points(inside))
    return found


def _reconsidered(
    graph: Graph, found: SoftCover, rng: np.random.Generator, workers: Workers
) -> SoftCover:
    """Try the spectrum's communities. Then believe only what other chains find as well."""
    null = Model.empty(Network.of(graph, np.zeros(graph.n, np.int32)))

    def chain_from(start: Memberships) -> SoftCover:
        model = refit(Expectation.of(null.founding(start), workers))
        for _ in range(3):
            *_, model = sweeps(model, [1] * 4, rng, workers)
            model = refit(Expectation.of(model.keeping(model.memberships.sizes > 1), workers))
        return sample(model, rng, workers)

    def evidence(cover: SoftCover) -> float:
        """Add to the objective the log of the number of covers that are about as good."""
        sums = fitted(fitted(null.founding(cover.memberships), workers).model, workers)
        return float(sums.objective[0] - cover.probability @ np.log(cover.probability))

    # The weights may be noise, or all that there is to see.
    powers = [0] if graph.unweighted else [0, 2]
    labels, k = max((spectral_partition(graph, power, rng) for power in powers), key=itemgetter(1))
    if k > 1:
        rival = chain_from(Memberships.from_labels(labels, k))
        found = max(found, rival, key=evidence) if found.k else rival
    if not found.k:
        return found
    total, chance = found.probability.copy(), np.full(graph.n, 1 / graph.degree.sum())
    for _ in range(settings.OTHER_CHAINS):
        other = chain_from(Memberships.from_labels(*louvain(graph, chance, rng, workers)))
        total += _probability_in(found, other)
    return SoftCover(found.pairs, total / (1 + settings.OTHER_CHAINS), found.chosen)


def _probability_in(found: SoftCover, other: SoftCover) -> Floats:
    """Return what `other` says of each pair, in its community that is most like the pair's."""
    if not other.k:
        return np.zeros(found.pairs.total)
    ours, theirs = (cover.pairs.matrix(cover.probability) for cover in (found, other))
    shared = (ours.T @ theirs).tocoo()
    shared.data /= ours.sum(axis=0)[shared.row] + theirs.sum(axis=0)[shared.col]
    matched = theirs[:, np.ravel(shared.argmax(axis=1))].sorted_indices()
    return Memberships.from_matrix(matched).spread(matched.data, found.pairs)
