"""Memberships that anyone can see, although the model may have no evidence for them.

The model corrects for degrees, so it expects a hub to be linked to everyone. It may also leave out
a node whose few edges all lead into one community. Users still want both to be members.
"""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats

# An outlier's home is a community that it has most of its edges into, or this share of a usual
# member's edges. At a lower share, planted outliers get a home by chance.
HOME = 1 / 3
# A hub is linked to at least this share of a community's members. At a half, the popular members of
# a dense social graph join many small communities. At 2/3, the hero of Les Misérables is often in
# only one.
HUB = 0.6
FEWEST_LINKS = 3  # of a hub or an outlier into a community, since any node has two by chance


def with_hubs_and_homes(graph: Graph, soft: SoftCover) -> SoftCover:
    """Add each hub to the communities that it is widely linked to, and each outlier to its home.

    These memberships count as certain, by convention.
    """
    cover, edges = soft.memberships, graph.edge_counts
    if not cover.total:
        return soft
    member_edges = cover.sums(edges) / np.maximum(cover.sizes, 1)
    added = _hubs(graph, cover, member_edges)
    for _ in range(2):  # a hub that finds a home takes its pendant nodes with it
        placed = cover.union(added)
        if placed.counts.all():
            break
        pairs, links = graph.links(placed, placed.counts == 0, weighted=False)
        at_home = (2 * links > edges[pairs.points]) & pairs.best(links)
        at_home |= links >= np.maximum(HOME * member_edges, FEWEST_LINKS)[pairs.clusters]
        added = added.union(pairs.subset(at_home))
    return soft.with_certain(added) if added.total else soft


def _hubs(graph: Graph, cover: Memberships, member_edges: Floats) -> Memberships:
    """Pair the hubs with their communities, whose members have `member_edges` on average."""
    # Links are counted as their weight over the members' mean weight, and rounded to whole ones.
    mean_weight = cover.sums(graph.degree) / np.maximum(cover.sums(graph.edge_counts), 1)
    needed = np.maximum(HUB * cover.sizes, np.clip(cover.sizes, 2, FEWEST_LINKS))
    candidates = graph.edge_counts > member_edges.min()
    pairs, weight = graph.links(cover, candidates, least=(needed - 0.5) * mean_weight)
    # In a community of a few hubs, any node can reach that share of the members. So the share times
    # the node's own edges must also exceed the edges of a member.
    share = weight / (mean_weight * cover.sizes)[pairs.clusters]
    return pairs.subset(share * graph.edge_counts[pairs.points] > member_edges[pairs.clusters])
