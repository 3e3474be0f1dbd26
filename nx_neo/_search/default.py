"""The communities that a graph gets when the caller asks for no scale."""

from collections import Counter

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices, Mask
from nx_neo._search.cliques import divided_into_cliques
from nx_neo._search.component import cover_component
from nx_neo._search.found import Basis, Found
from nx_neo._tree.default import typical_partition
from nx_neo._tree.evidence import saving
from nx_neo._tree.measures import edge_density
from nx_neo._tree.tree import Tree


def default_communities(
    graph: Graph, min_size: int, rng: np.random.Generator, workers: Workers
) -> Found:
    """Partition a graph, and let the model say who is shared and who is out.

    The graph is a backbone (see `_core/backbone.py`). Communities below `min_size` are dropped.
    """
    if not (linked := graph.degree > 0).any():
        return Found(SoftCover.certain(Memberships.nobody(graph.n)), Basis.NOTHING)
    graph = graph.without_isolated()
    component, count = graph.components()
    tree, label = typical_partition(graph, component, rng, workers)
    label = divided_into_cliques(graph, label, tree.tip_of)

    # Components share no parameter, so each one that the tree divides has a model of its own.
    components = Memberships.from_labels(component, count)
    divided = np.bincount(of_groups(label, component), minlength=count) > 1
    pieces, votes = [], Counter[Basis]()  # each edge end votes for the basis of its component
    for nodes, subgraph in graph.each_induced(components.keeping(divided), workers):
        found = cover_component(
            subgraph, _groups(label[nodes]), _groups(tree.tip_of[nodes]), rng, workers
        )
        pieces.append((nodes, found.cover))
        votes[found.basis] += len(subgraph.indices)
    if not divided.all():
        pieces.append(
            (np.arange(graph.n, dtype=np.int32), SoftCover.certain(components.keeping(~divided)))
        )
        structured = _have_structure(graph, components, tree, workers)
        ends = np.bincount(component, graph.edge_counts)
        votes[Basis.PARTITION] += int(ends[~divided & structured].sum())
        votes[Basis.NOTHING] += int(ends[~divided & ~structured].sum())

    if components.sizes.max() == 2:  # a graph of nothing but pairs has no larger communities
        min_size = min(min_size, 2)
    cover = SoftCover.side_by_side(pieces, graph.n).connected(graph, min_size, workers)
    basis = votes.most_common(1)[0][0]
    if basis is Basis.NOTHING and cover.k > np.count_nonzero(components.sizes >= min_size):
        basis = Basis.PARTITION  # a smaller component does have communities
    return Found(cover.at_points(linked), basis)


def _groups(labels: Indices) -> Memberships:
    numbers, places = np.unique(labels, return_inverse=True)
    return Memberships.from_labels(places, len(numbers))


def _have_structure(graph: Graph, components: Memberships, tree: Tree, workers: Workers) -> Mask:
    """Mark the components that chance does not explain, even if they are one community each."""
    louvain = tree.louvain_partition()
    one_of_several_cliques = (edge_density(graph, components) == 1) & (components.k > 1)
    saved = saving(graph, louvain, components.clusters, workers)
    return np.asarray(one_of_several_cliques | (saved > 1))  # under a nat is as good as none
