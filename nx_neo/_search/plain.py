"""What anyone can see, although a model that corrects for degrees may have no evidence for it.

Such a model expects a hub to be linked to everyone, and a graph without cycles to have bottlenecks,
so neither is evidence for it. Users still want to be told of them.
"""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._tree.triangles import edge_density

# An outlier's home is a community that it has most of its edges into, or this share of a usual
# member's edges and at least three. At a lower share, planted outliers get a home by chance.
HOME = 1 / 3
# The least edge density of a near clique, and the share of a community's edges that may lie in none
# of its near cliques. The patches of small clusters of points leave over a tenth or more.
NEAR_CLIQUE, LEFT_OVER = 0.6, 0.05


def assortativity(graph: Graph, parts: Memberships, workers: Workers) -> Floats:
    """Return for each part of a partition how much of it stays inside: 1 for all, 0 for chance."""
    volume = sum_by(parts.clusters, graph.degree[parts.points], parts.k)
    chance = volume / graph.degree.sum()
    inside = graph.quotient(parts, workers).loops / volume
    return np.asarray((inside - chance) / np.maximum(1 - chance, 1e-9))


def clique_cover(graph: Graph, parts: Memberships, workers: Workers) -> SoftCover | None:
    """Return the parts with their hubs, if those are all cliques of three nodes or more."""
    found = with_plain_members(graph, SoftCover.certain(parts))
    cover = found.memberships
    return (
        found if cover.sizes.min() > 2 and edge_density(graph, cover, workers).min() == 1 else None
    )


def with_plain_cliques(graph: Graph, label: Indices, part: Indices, workers: Workers) -> Indices:
    """Replace by its parts each community that consists of near cliques with shared nodes.

    Shared nodes blur the borders of those cliques, so the tree takes them for patches. The patches
    of a small cluster can be near cliques too, but they leave many of its edges over.
    """
    parts = Memberships.from_labels(part, int(part.max()) + 1)
    owner = of_groups(part, label, parts.k)
    sparse_parts = np.bincount(owner, edge_density(graph, parts, workers) < NEAR_CLIQUE)
    tried = (np.bincount(owner) > 1) & (sparse_parts == 0)
    if not tried.any():
        return label
    inside = graph.keeping(
        graph.by_entry(np.where(tried[label], label, -1)) == label[graph.indices]
    )
    cliques = with_plain_members(inside, SoftCover.certain(parts.keeping(tried[owner])))
    members, community = cliques.memberships.matrix(), inside.by_entry(label)
    # An edge is covered if its two ends share a clique.
    covered = members[inside.tails].multiply(members[inside.indices]).sum(axis=1) > 0
    ends, left_over = (sum_by(community, x, len(tried)) for x in (None, ~covered))
    divided = tried & (left_over <= LEFT_OVER * ends)
    return renumber(np.where(divided[label], parts.k + part, label))[0]


def with_plain_groups(graph: Graph, found: SoftCover, plain: Memberships) -> SoftCover:
    """Add the outliers of each `plain` group as a community, if they are most of that group.

    The model links its outliers at random to each other, so it can take one group for outliers.
    """
    left_out = plain.subset((found.memberships.counts == 0)[plain.points])
    lost = 2 * left_out.sizes > plain.sizes
    if not lost.any():
        return found
    return with_plain_members(graph, found.beside(SoftCover.certain(left_out.keeping(lost))))


def with_plain_members(graph: Graph, found: SoftCover) -> SoftCover:
    """Add each hub to the communities that it is linked to most of, and outliers to their homes.

    These memberships count as certain, by convention.
    """
    cover, degree = found.memberships, np.diff(graph.indptr)
    if not cover.total:
        return found
    ends = sum_by(cover.clusters, degree[cover.points], cover.k)
    usual = ends / np.maximum(cover.sizes, 1)
    # A hub is linked to at least half of the members, and (its share of the members) × (its degree)
    # exceeds their mean degree. An ordinary node fails that, even if it is linked to a few hubs.
    least = np.maximum(cover.sizes / 2, np.clip(cover.sizes, 2, 3))
    # Its links count in units of the members' mean weight.
    unit = sum_by(cover.clusters, graph.degree[cover.points], cover.k) / np.maximum(ends, 1)
    pairs, weight = graph.links(cover, degree > usual.min(), least=(least - 0.5) * unit)
    links = weight / unit[pairs.clusters]
    added = pairs.subset(links * degree[pairs.points] > (cover.sizes * usual)[pairs.clusters])
    for _ in range(2):  # a hub that finds a home takes its pendant nodes with it
        placed = cover.union(added)
        if placed.counts.all():
            break
        pairs, links = graph.links(placed, placed.counts == 0, weighted=False)
        at_home = (2 * links > degree[pairs.points]) & pairs.best(links)
        at_home |= links >= np.maximum(HOME * usual, 3)[pairs.clusters]
        added = added.union(pairs.subset(at_home))
    return found.with_certain(added) if added.total else found
