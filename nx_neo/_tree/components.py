"""Tells which components are networks in their own right.

The separate clusters of a neighbour graph are one community each, although the tree could cut any
of them into patches. Separate social networks or planted graphs each have communities of their own.
"""

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.measures import RANDOM_INSIDE, Clustering
from nx_neo._tree.tree import Tree

# A component has a periphery if this share of its nodes have under half the degree of its average
# node, and of their own average neighbour. Graphs of points and grids have below 0.15, and social
# graphs about 0.35.
PERIPHERY = 0.2
# Random edges leave some node at least this many standard deviations below the mean degree. In a
# graph of the k nearest neighbours, where no node has fewer than k edges, it is at most 1.1.
LOWEST_DEGREE = 1.2
SPARSE = 4  # below this mean degree, chance alone makes groups that are well separated


def judged_alone(graph: Graph, component: Indices, tree: Tree, rng: np.random.Generator) -> Mask:
    """Mark the nodes of the components that are to be divided as if there were no others.

    Those have a periphery. Or else they look like planted groups: their degrees vary as by chance,
    and Louvain's communities in the graph's `tree` have no more triangles than chance gives.
    """
    degree, nodes = graph.edge_counts.astype(float), np.bincount(component)

    def mean(values: Floats | Mask) -> Floats:
        """Give each node the mean over its component."""
        return np.asarray(np.bincount(component, values) / nodes)[component]

    usual = mean(degree)
    of_neighbours = sum_by(graph.tails, degree[graph.indices], graph.n) / degree
    alone = mean(2 * degree < np.minimum(usual, of_neighbours)) > PERIPHERY
    # The binomial variance is a floor, or the rim of a lattice would pass for low degrees.
    variance = np.maximum(mean((degree - usual) ** 2), usual * (1 - usual / nodes[component]))
    uneven = mean(degree < usual - LOWEST_DEGREE * np.sqrt(variance)) > 0
    if (tested := ~alone & uneven & (usual >= SPARSE)).any():
        label = tree.louvain_partition()
        groups = Memberships.from_labels(label).keeping(of_groups(label, tested))
        alone |= tested & (Clustering.of(graph, groups, rng).excess < RANDOM_INSIDE)
    return alone
