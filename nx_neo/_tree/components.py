"""Tells which components are networks in their own right.

The separate clusters of a neighbour graph are one community each, although the tree could cut any
of them into patches. Separate social networks each have communities of their own. Every node of a
neighbour graph has a set number of edges or more, so the low degrees tell the two kinds apart.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.measures import are_random_inside
from nx_neo._tree.tree import Tree

# A component has a periphery if this share of its nodes have under half the mean degree. Neighbour
# graphs and grids have below 0.15, and social graphs about 0.35.
PERIPHERY = 0.2
# Randomly drawn edges leave about 5% of the nodes below 0.7 of the median degree. A graph of the k
# nearest neighbours leaves none there, so the second number is the share that tells them apart.
LOW_DEGREE, LOW_SHARE = 0.7, 0.02


def judged_alone(
    graph: Graph, component: Indices, tree: Tree, rng: np.random.Generator, workers: Workers
) -> Mask:
    """Mark the nodes of the components that are to be divided as if there were no others.

    Those have a periphery, or else they look like planted groups: they have some low degrees, and
    Louvain's communities in the graph's `tree` are random inside.
    """
    degree, nodes = graph.edge_counts, np.bincount(component)

    def share_below(limit: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(component, degree < limit[component]) / nodes)[component]

    alone = share_below(np.bincount(component, degree) / nodes / 2) > PERIPHERY
    median = degree[np.lexsort((degree, component))[np.cumsum(nodes) - nodes // 2 - 1]]
    uneven = ~alone & (share_below(LOW_DEGREE * median) > LOW_SHARE)
    if uneven.any():
        label = tree.louvain_partition()
        groups = Memberships.from_labels(label)
        groups = groups.keeping(of_groups(label, uneven))
        alone |= uneven & are_random_inside(graph, groups, rng, workers)
    return alone
