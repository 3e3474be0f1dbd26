"""What anyone can see, although a model that corrects for degrees may have no evidence for it.

That model expects a hub to be linked to everyone, and a tree to have bottlenecks, so neither tells
it anything. Users still want to be told of them.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats


def assortativity(graph: Graph, parts: Memberships, workers: Workers) -> Floats:
    """Return for each part of a partition how much of it stays inside: 1 for all, 0 for chance."""
    volume = sum_by(parts.clusters, graph.degree[parts.points], parts.k)
    chance = volume / graph.degree.sum()
    inside = graph.quotient(parts, workers).loops / volume
    return np.asarray((inside - chance) / np.maximum(1 - chance, 1e-9))


def edge_density(graph: Graph, cover: Memberships, workers: Workers) -> Floats:
    """Return for each community the share of its pairs of members that are linked."""
    ends = np.diff(graph.induced(cover, workers).indptr[cover.by_cluster[0]])
    return np.asarray(ends / np.maximum(cover.sizes * (cover.sizes - 1), 1))


def with_plain_members(graph: Graph, found: SoftCover) -> SoftCover:
    """Add each hub to the communities that it is wholly linked to, and outliers to their homes.

    An outlier's home is a community that more than half of its edges lead into. These memberships
    count as certain, by convention.
    """
    cover, degree = found.memberships, np.diff(graph.indptr)
    if not cover.total:
        return found
    usual = sum_by(cover.clusters, degree[cover.points], cover.k) / np.maximum(cover.sizes, 1)
    # Only a node of greater degree counts as a hub, since anyone may be linked to a few hubs.
    may_be_hub = degree > np.maximum(usual, cover.sizes).min()
    pairs, links = graph.links(cover, may_be_hub, False, np.maximum(cover.sizes, 2.0))
    hubs = pairs.subset(degree[pairs.points] > usual[pairs.clusters])
    pairs, links = graph.links(cover, cover.counts == 0, weighted=False)
    at_home = pairs.subset((2 * links > degree[pairs.points]) & pairs.best(links))
    added = hubs.union(at_home)
    return found.with_certain(added) if added.total else found
