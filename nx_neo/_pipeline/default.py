"""The communities that a graph gets when the caller asks for no scale."""


import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._model.plain import edge_density
from nx_neo._pipeline.explain import Basis, Found, explain
from nx_neo._tree.default import typical_partition
from nx_neo._tree.evidence import saving


def default_communities(
    graph: Graph, min_size: int, rng: np.random.Generator, workers: Workers
) -> Found:
    """Partition a backbone, and let the model say who is shared and who is out."""
    if not (linked := graph.degree > 0).any():
        nobody = Memberships.from_labels(np.full(graph.n, -1), 0)
        return Found(SoftCover.certain(nobody), Basis.NOTHING)
    graph = graph.without_isolated()
    component, count = graph.components()
    tree, label = typical_partition(graph, component, rng, workers)
    partition = Memberships.from_labels(label, int(label.max()) + 1)
    divided = np.bincount(of_groups(label, component, partition.k), minlength=count) > 1
    volume, votes = np.bincount(component, graph.degree), dict.fromkeys(Basis, 0.0)

    # Components share no parameter, so each one that the tree divides has a model of its own.
    components = Memberships.from_labels(component, count)
    pieces = [(np.arange(graph.n), SoftCover.certain(components.keeping(~divided)))]
    for nodes, part in graph.each_induced(components.keeping(divided), workers):
        found = explain(part, _groups(label[nodes]), _groups(tree.tip[nodes]), rng, workers)
        pieces.append((nodes, found.cover))
        votes[found.basis] += part.degree.sum()
    if not divided.all():
        plain = edge_density(graph, components, workers) == 1
        plain &= count > 1
        plain |= (
            saving(
                graph,
                tree.partition(np.append(np.ones(tree.tips, bool), tree.level == 0)),
                component,
                workers,
            )
            > 0
        )
        votes[Basis.NOTHING] += volume[~divided & ~plain].sum()
        votes[Basis.PARTITION] += volume[~divided & plain].sum()
    if components.sizes.max() < min_size <= 3:
        min_size = 2  # the graph is nothing but pairs
    cover = SoftCover.side_by_side(pieces, graph.n).connected(graph, min_size, workers)
    basis = max(votes, key=votes.__getitem__)
    if basis is Basis.NOTHING and cover.k > np.count_nonzero(components.sizes >= min_size):
        basis = Basis.PARTITION
    return Found(cover.at_points(linked), basis)


def _groups(labels: Indices) -> Memberships:
    numbers, labels = np.unique(labels, return_inverse=True)
    return Memberships.from_labels(labels, len(numbers))
