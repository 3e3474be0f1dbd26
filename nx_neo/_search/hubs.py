"""Memberships that anyone can see, although the model may have no evidence for them.

The model corrects for degrees, so it expects a hub to be linked to everyone. It may also leave out
a node whose few edges all lead into one community. Users still want both to be members.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.soft_cover import SoftCover

# An outlier's home is a community that it has most of its edges into, or this share of a usual
# member's edges and at least three. At a lower share, planted outliers get a home by chance.
HOME = 1 / 3
# A hub is linked to at least this share of a community's members. At a half, the popular members of
# a dense social graph join many small communities. At 2/3, Valjean is often in only one.
HUB = 0.6


def with_hubs_and_homes(graph: Graph, soft: SoftCover) -> SoftCover:
    """Add each hub to the communities that it is linked to most of, and outliers to their homes.

    These memberships count as certain, by convention.
    """
    cover, degree = soft.memberships, graph.edge_counts
    if not cover.total:
        return soft
    ends = cover.sums(degree)
    usual = ends / np.maximum(cover.sizes, 1)
    least = np.maximum(HUB * cover.sizes, np.clip(cover.sizes, 2, 3))
    # A node's links into a community count in units of the members' mean edge weight.
    unit = cover.sums(graph.degree) / np.maximum(ends, 1)
    pairs, weight = graph.links(cover, degree > usual.min(), least=(least - 0.5) * unit)
    share = weight / (unit * cover.sizes)[pairs.clusters]
    # In a community of a few hubs, any node can reach that share. So a hub must also have a high
    # degree, compared with the `usual` one of the members.
    added = pairs.subset(share * degree[pairs.points] > usual[pairs.clusters])
    for _ in range(2):  # a hub that finds a home takes its pendant nodes with it
        placed = cover.union(added)
        if placed.counts.all():
            break
        pairs, links = graph.links(placed, placed.counts == 0, weighted=False)
        at_home = (2 * links > degree[pairs.points]) & pairs.best(links)
        at_home |= links >= np.maximum(HOME * usual, 3)[pairs.clusters]
        added = added.union(pairs.subset(at_home))
    return soft.with_certain(added) if added.total else soft
