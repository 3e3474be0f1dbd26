"""Communities that have a plain border, although the model sees none.

Chance makes such borders in a graph that is nearly a tree. And the background can stand in for any
one group that keeps to itself, which would then be all outliers.
"""

from typing import NamedTuple, Self

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._model import settings
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._partition.louvain import louvain


class _Outliers(NamedTuple):
    """Some `nodes` of a network, and the `graph` among them."""

    network: Network
    nodes: Mask
    graph: Graph

    @classmethod
    def of(cls, network: Network, nodes: Mask, workers: Workers) -> Self:
        return cls(network, nodes, network.graph.among(nodes, workers))

    def border(self, group: Indices, inner: Floats) -> Floats:
        """Return by how much each group's `inner` links exceed those of a plain border."""
        degree, region = self.network.graph.degree, self.network.region[self.nodes]
        count = len(inner)
        own = sum_by(group, degree[self.nodes], count)
        chance = own**2 / self.network.by_region(degree)[of_groups(group, region, count)]
        return np.asarray((inner - chance) - settings.BORDER * (own - chance)).round(6)

    def communities(self, group: Indices, kept: Mask) -> Memberships:
        labels = np.full(len(self.nodes), -1)
        labels[self.nodes] = group
        return Memberships.from_labels(labels, len(kept)).keeping(kept)


def bordered_outliers(
    network: Network, cover: Memberships, workers: Workers, whole: Mask | None = None
) -> Memberships:
    """Return the connected pieces of the outliers that have a plain border.

    A piece must be more than a twig and less than its region, but in the `whole` regions.
    """
    nodes = (cover.counts == 0) & (network.degree > 0)
    if whole is None:
        whole = np.zeros(network.regions, bool)
    nodes &= (whole | (network.by_region(cover.counts) > 0))[network.region]
    if np.count_nonzero(nodes) < 2:
        return Memberships.from_labels(np.full(cover.n, -1), 0)
    outliers = _Outliers.of(network, nodes, workers)
    piece, count = outliers.graph.components()
    solid = sum_by(piece, np.diff(outliers.graph.indptr) - settings.TREE_DEGREE, count) >= 0
    solid |= whole[of_groups(piece, network.region[nodes], count)]
    inner = sum_by(piece, outliers.graph.degree, count)
    return outliers.communities(piece, solid & (outliers.border(piece, inner) >= 0))


def bottlenecks(
    network: Network, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> tuple[Memberships, Memberships]:
    """Group the outliers: by modularity, and what that leaves by `bordered_outliers`.

    Modularity serves where they hold much of a region's volume and its parts have plain borders.
    """
    graph, region = network.graph, network.region
    volume = network.by_region(graph.degree)
    sparse = network.by_region(graph.degree * (cover.counts == 0)) > settings.LEFT_OUT * volume
    nodes = (cover.counts == 0) & (network.degree > 0) & sparse[region]
    parts = Memberships.from_labels(np.full(cover.n, -1), 0)
    if nodes.any():
        outliers = _Outliers.of(network, nodes, workers)
        part, count = louvain(outliers.graph, 1 / volume[region[nodes]], rng, workers)
        home, large = of_groups(part, region[nodes], count), np.bincount(part) >= settings.MIN_SIZE
        inner = outliers.graph.contract(part, count, workers).loops
        surplus = sum_by(home, outliers.border(part, inner) * large, network.regions)
        part = outliers.graph.nearest(np.where(large[part], part, -1), count)
        parts = outliers.communities(part, large & (surplus > 0)[home])
    return parts, bordered_outliers(network, cover.beside(parts), workers, sparse)


def cut_off_giants(model: Model) -> Graph | None:
    """Drop the few edges that leave a community with most of its region, if there is one.

    The background is fitted to such a giant, and so hides the groups in the rest of the region.
    """
    network, cover = model.network, model.memberships
    volume = model.by_community(network.degree[cover.points])
    giants = cover.keeping(2 * volume > network.volume[model.home])
    if not giants.k:
        return None
    graph, inside = network.graph, giants.counts > 0
    crossing = graph.by_entry(inside) != inside[graph.indices]
    cut = sum_by(graph.by_entry(network.region), crossing, network.regions) / 2
    sealed = cut < settings.SEALED * network.by_region(network.degree * ~inside)
    crossing &= graph.by_entry(sealed[network.region])
    return graph.keeping(~crossing) if crossing.any() else None
