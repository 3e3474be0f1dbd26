"""Communities that are cliques, which anyone can see even where the model has no evidence."""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._search.hubs import with_hubs_and_homes
from nx_neo._tree.measures import edge_density

# The least edge density of a near clique, and the share of a community's edges that may lie in none
# of its near cliques. The patches of small clusters of points leave over a tenth or more.
NEAR_CLIQUE, LEFT_OVER = 0.6, 0.05


def divided_into_cliques(graph: Graph, label: Indices, part: Indices) -> Indices:
    """Replace by its parts each community that consists of near cliques with shared nodes.

    Shared nodes blur the borders of those cliques, so the tree takes them for patches. The patches
    of a small cluster can be near cliques too, but they leave many of its edges over.
    """
    parts = Memberships.from_labels(part)
    owner = of_groups(part, label)
    loose_parts = np.bincount(owner, edge_density(graph, parts) < NEAR_CLIQUE)
    tried = (np.bincount(owner) > 1) & (loose_parts == 0)
    if not tried.any():
        return label
    inside = graph.within(label)
    inside = inside.keeping(inside.by_entry(tried[label]))
    cliques = with_hubs_and_homes(inside, SoftCover.certain(parts.keeping(tried[owner])))
    left_over = np.bincount(label, inside.uncovered(cliques.memberships).edge_counts)
    divided = tried & (left_over <= LEFT_OVER * np.bincount(label, inside.edge_counts))
    return renumber(np.where(divided[label], parts.k + part, label))[0]


def clique_cover(graph: Graph, parts: Memberships) -> SoftCover | None:
    """Return the parts with their hubs, if those are all cliques of three nodes or more."""
    found = with_hubs_and_homes(graph, SoftCover.certain(parts))
    cover = found.memberships
    return (
        found if cover.sizes.min() >= MIN_SIZE and edge_density(graph, cover).min() == 1 else None
    )
