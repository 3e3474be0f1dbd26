"""The finest communities: the model's, and the plain bottlenecks where it sees none."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core._regions import find_regions
from nx_neo._core.graph import Graph
from nx_neo._core.progress import Progress
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices, Mask
from nx_neo._model import settings
from nx_neo._model.bottlenecks import bottlenecks, cut_off_giants
from nx_neo._model.cliques import with_small_cliques
from nx_neo._model.faint import with_faint_regions
from nx_neo._model.network import Network
from nx_neo._model.sampling import sample
from nx_neo._model.search import search
from nx_neo._model.ties import with_plain_ties


@dataclass(frozen=True, eq=False)
class Leaves:
    """Communities of a `graph`, with each node's `region`.

    A node is `modelled` if the model found communities in its region, and `by_chance` if its own
    is a bottleneck that chance could have made.
    Leaves are `resumed` if they go on from those of a warm start.
    """

    graph: Graph
    cover: SoftCover
    region: Indices
    modelled: Mask
    by_chance: Mask
    resumed: bool

    @classmethod
    def around(
        cls,
        graph: Graph,
        network: Network,
        found: SoftCover,
        min_size: int,
        rng: np.random.Generator,
        workers: Workers,
        resumed: bool = False,
    ) -> Self:
        """Complete what sampling has `found`."""
        min_size = min(min_size, settings.MIN_SIZE)
        found = found.connected(network.graph, min_size, workers)
        modelled = network.by_region(found.memberships.counts)[network.region] > 0
        if network.by_region(None).max() < min_size == settings.MIN_SIZE:
            min_size = 2  # G is nothing but pairs
        parts, pieces = bottlenecks(network, found.memberships, rng, workers)
        rest = SoftCover.certain(parts.beside(pieces)).connected(network.graph, min_size, workers)
        # In a region without communities, the nodes that are linked to all others are its hubs.
        hub = network.degree > settings.HUB_DEGREE * network.mean_degree
        hub |= ~modelled & (network.degree == network.by_region(None)[network.region] - 1)
        found = found.beside(rest)
        if not resumed:
            found = with_small_cliques(network.graph, found, workers)
            found = with_plain_ties(network.graph, found, hub, workers)
        modelled |= network.by_region(found.memberships.counts > 1)[network.region] > 0
        return cls(graph, found, network.region, modelled, parts.counts > 0, resumed)


def find_leaves(
    graph: Graph, min_size: int, rng: np.random.Generator, workers: Workers, bar: Progress
) -> Leaves:
    """Return the finest communities of a `backbone`. Each is connected."""
    with bar.extra_phase("search"):
        network = Network.of(graph, find_regions(graph))
        model, evidence = search(network, rng, workers)
        if (rest := cut_off_giants(model)) is not None:
            network = Network.of(rest, find_regions(rest))
            model, evidence = search(network, rng, workers)
    with bar.extra_phase("sample"):
        found = with_faint_regions(network, sample(model, rng, workers), evidence, rng, workers)
        return Leaves.around(graph, network, found, min_size, rng, workers)
