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
from nx_neo._model.network import Network
from nx_neo._model import settings


def bottlenecks(
    network: Network, cover: Memberships, min_size: int, rng: np.random.Generator, workers: Workers
) -> tuple[SoftCover, Mask]:
    """Group the outliers of the regions in which they hold much of the volume.

    They are divided by modularity if the parts have plain borders, and those nodes are marked.
    Otherwise each connected piece of them that has such a border is a community.
    """
    graph, region = network.graph, network.region
    volume = network.by_region(graph.degree)
    left = network.by_region(graph.degree * (cover.counts == 0))
    rest = (cover.counts == 0) & (left > settings.LEFT_OUT * volume)[region]
    labels, by_chance = np.full(graph.n, -1), np.zeros(graph.n, bool)
    if not rest.any():
        return SoftCover.certain(Memberships.from_labels(labels, 0)), by_chance
    inside, home = graph.induced(Memberships.from_labels(rest - 1, 1), workers), region[rest]

    def border(group: Indices, count: int) -> Floats:
        """Return by how much each group's links inside exceed those of a plain border."""
        own = sum_by(group, graph.degree[rest], count)
        chance = own**2 / volume[of_groups(group, home, count)]
        inner = inside.contract(group, count, workers).loops
        return np.round((inner - chance) - settings.BORDER * (own - chance), 6)

    part, parts = louvain(inside, 1 / volume[home], rng, workers)
    surplus = border(part, parts) * (np.bincount(part) >= min_size)
    by_chance[rest] = divided = sum_by(of_groups(part, home, parts), surplus, len(volume))[home] > 0
    piece, pieces = inside.components()
    whole = np.where(border(piece, pieces)[piece] >= 0, parts + piece, -1)
    labels[rest] = np.where(divided, part, whole)
    found = SoftCover.certain(Memberships.from_labels(labels, parts + pieces))
    return found.connected(graph, min_size, workers), by_chance
