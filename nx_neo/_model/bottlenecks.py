"""Communities that have a plain border, although the model sees none.

Chance makes such borders in a graph that is nearly a tree. And where one community has most of the
edges, the background can stand in for it.
"""

import numpy as np

from nx_neo._core.graph import of_groups
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._louvain.level import louvain
from nx_neo._model import settings
from nx_neo._model.network import Network


def bottlenecks(
    network: Network, cover: Memberships, min_size: int, rng: np.random.Generator, workers: Workers
) -> tuple[SoftCover, Mask]:
    """Make a community of each connected piece of the outliers that has a plain border.

    Where they hold much of a region's volume they are divided by modularity instead, if the parts
    have such borders. Those nodes are marked.
    """
    graph, region = network.graph, network.region
    volume = network.by_region(graph.degree)
    left = network.by_region(graph.degree * (cover.counts == 0))
    rest, sparse = (cover.counts == 0) & (graph.degree > 0), left > settings.LEFT_OUT * volume
    labels, by_chance = np.full(graph.n, -1), np.zeros(graph.n, bool)
    if np.count_nonzero(rest) < min_size:
        return SoftCover.certain(Memberships.from_labels(labels, 0)), by_chance
    inside, home = graph.induced(Memberships.from_labels(rest - 1, 1), workers), region[rest]

    def border(group: Indices, count: int) -> Floats:
        """Return by how much each group's links inside exceed those of a plain border."""
        own = sum_by(group, graph.degree[rest], count)
        chance = own**2 / volume[of_groups(group, home, count)]
        inner = inside.contract(group, count, workers).loops
        return np.asarray((inner - chance) - settings.BORDER * (own - chance)).round(6)

    piece, pieces = inside.components()
    # Elsewhere a piece must be more than a twig, with three edges a node.
    solid = sum_by(piece, np.diff(inside.indptr) - 3.0, pieces)[piece] >= 0
    whole = np.where((border(piece, pieces)[piece] >= 0) & (sparse[home] | solid), piece, -1)
    part, parts, divided = piece, 0, np.zeros(inside.n, bool)
    if sparse.any():
        part, parts = louvain(
            inside.keeping(inside.by_entry(sparse[home])), 1 / volume[home], rng, workers
        )
        surplus = border(part, parts) * (np.bincount(part) >= max(min_size, 2))
        by_chance[rest] = divided = (
            sum_by(of_groups(part, home, parts), surplus, len(volume))[home] > 0
        )
    labels[rest] = np.where(divided, pieces + part, whole)
    found = SoftCover.certain(Memberships.from_labels(labels, parts + pieces))
    return found.connected(graph, min_size, workers), by_chance
