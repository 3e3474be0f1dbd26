"""The communities that a graph gets when the caller asks for no scale."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._model.model import Model
from nx_neo._model.plain import assortativity, edge_density, with_plain_members
from nx_neo._model.search import sample, search
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition
from nx_neo._pipeline.overlap import overlap_stands, search_overlap
from nx_neo._tree.default import typical_partition
from nx_neo._tree.evidence import saving

# What the model charges for overlap around a partition, in nats for each edge and each unit of
# log(memberships). In a social graph, further memberships would otherwise soak up whatever the
# partition leaves over. Mean F1 on real graphs is level from 0.3 to 1.5, and 0.005 lower at 0.
OVERLAP_COST = 0.4
SEALED = 0.95  # if a partition keeps this share of the edges inside, no overlap is searched for
# The nats for each edge end by which the overlapping cover must beat the partition. Below that, it
# differs mainly by dropping small groups that are real.
OVERLAP_GAIN = 0.02
# With fewer nats of evidence for each node, communities are faint: no single cover is likely.
FAINT = 0.5
# The assortativity from which a border is plain. Louvain's method reaches it in a random graph only
# below a mean degree of about 4.
PLAIN_BORDER = 0.6
PROTECTED = 0.5


class Basis(Enum):
    """What the communities of a connected component rest on."""

    PARTITION = auto()  # the tree's choice, which the model bears out
    OVERLAP = auto()  # the model's own search
    BOTTLENECKS = auto()  # plain borders, but such as chance makes in a sparse graph
    NOTHING = auto()  # chance explains the component, so it is one community


@dataclass(frozen=True, eq=False)
class Found:
    """Communities, and the `Basis` of most of the graph's volume."""

    cover: SoftCover
    basis: Basis

    @property
    def overlap_cost(self) -> float:
        """What the model should charge for overlap, at any scale of this graph."""
        return 0.0 if self.basis is Basis.OVERLAP else OVERLAP_COST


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
    for place, nodes, part in graph.each_induced(components.keeping(divided), workers):
        found = _explain(part, _groups(label[nodes]), _groups(tree.tip[nodes]), rng, workers)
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


def _explain(
    graph: Graph,
    partition: Memberships,
    parts: Memberships,
    rng: np.random.Generator,
    workers: Workers,
) -> Found:
    """Turn the `partition` of a connected graph into a cover. `parts` are the tips of its tree."""
    border = assortativity(graph, partition, workers)
    model = Model(graph, rng, workers)
    model.add(partition)
    model.refit()
    model.overlap_cost = OVERLAP_COST
    model.sweep(sampling=False)
    model.refit()
    model.overlap_cost = 0
    evidence = model.evaluate() + model.prune(protected=border >= PROTECTED)

    label = partition.clusters
    if np.mean(graph.by_entry(label) == label[graph.indices]) < SEALED:
        rival, its_evidence = search_overlap(graph, parts, rng, workers)
        needed = max(evidence + OVERLAP_GAIN * model.volume, FAINT * graph.n)
        if its_evidence > needed and overlap_stands(graph, rival.cover, rng, workers):
            return Found(with_plain_members(graph, sample(rival)), Basis.OVERLAP)

    model.overlap_cost = OVERLAP_COST
    if evidence < FAINT * graph.n:
        as_found = with_plain_members(graph, SoftCover.certain(partition))
        if (edge_density(graph, as_found.memberships, workers) == 1).all():
            return Found(as_found, Basis.PARTITION)  # a clique is plainly a community
        if np.average(border, weights=partition.sizes) >= PLAIN_BORDER:
            if evidence <= 0:
                return Found(as_found, Basis.BOTTLENECKS)
        elif not _find_faint(model, partition, evidence):
            whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
            return Found(SoftCover.certain(whole), Basis.NOTHING)
    return Found(with_plain_members(graph, sample(model)), Basis.PARTITION)


def _find_faint(model: Model, partition: Memberships, evidence: float) -> bool:
    """Leave the model with faint communities, or return False if chance explains the graph."""
    graph = model.graph
    powers = [0] if graph.unweighted else [0, 6]
    spectra = (
        [spectral_partition(graph, power, model.rng) for power in powers]
        if graph.n > LEAST_NODES
        else []
    )
    starts = [Memberships.from_labels(*found) for found in spectra if found[1] > 1]
    if not starts:
        return evidence > 0
    results = []
    for start in [partition, *starts]:
        results.append(
            (search(model, model.restart(start), seeding=False, deleting=False), model.cover)
        )
    model.restart(max(results, key=lambda result: result[0])[1])
    return model.k > 1
