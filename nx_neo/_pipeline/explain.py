"""Turns the partition of one connected graph into a cover, with the help of the model."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.plain import are_cliques, assortativity, with_plain_members
from nx_neo._model.search import sample
from nx_neo._pipeline.faint import faint_communities
from nx_neo._pipeline.overlap import overlap_stands, search_overlap

# What the model charges for overlap around a partition, in nats for each edge and each unit of
# log(memberships). In a social graph, further memberships would otherwise soak up whatever the
# partition leaves over. Mean F1 on real graphs is level from 0.3 to 1.5, and 0.005 lower at 0.
OVERLAP_COST = 0.4
# If a partition keeps this share of the edges inside, no overlap is searched for. That only saves
# time: the search has not been seen to win above 0.92.
SEALED = 0.95
# The nats for each edge end by which the overlapping cover must beat the partition. With less, it
# differs mainly by dropping small groups that are real.
OVERLAP_GAIN = 0.02
# With fewer nats of evidence for each node, communities are faint, and a partition has too few.
FAINT = 1.0
# The assortativity from which a border is plain, so that a community needs no evidence. Louvain's
# method reaches it in a random graph only below a mean degree of about 4.
PLAIN_BORDER = 0.6
PROTECTED = 0.5
SH=1.1


class Basis(Enum):
    """What communities rest on."""

    PARTITION = auto()  # the tree's choice, which the model bears out
    MODEL = auto()  # the model's own search, for heavy overlap or faint communities
    BOTTLENECKS = auto()  # plain borders, but such as chance makes in a sparse graph
    NOTHING = auto()  # chance explains the graph, so it is one community


@dataclass(frozen=True, eq=False)
class Found:
    """Communities, and what most of them rest on."""

    cover: SoftCover
    basis: Basis

    @property
    def overlap_cost(self) -> float:
        """What the model should charge for overlap, at any scale of this graph."""
        return 0.0 if self.basis is Basis.MODEL else OVERLAP_COST


def explain(
    graph: Graph,
    partition: Memberships,
    parts: Memberships,
    rng: np.random.Generator,
    workers: Workers,
) -> Found:
    """Let the model say who is shared and who is out. `parts` are the tips of the tree."""
    border, label = assortativity(graph, partition, workers), partition.clusters
    model = Model(graph, rng, workers)
    model.restart(partition)
    model.overlap_cost = OVERLAP_COST
    model.sweep(sampling=False)
    model.refit()
    model.overlap_cost = 0  # so that the evidence can be compared with that of the search
    evidence = model.evaluate() + model.prune(protected=border >= PROTECTED)
    model.overlap_cost = OVERLAP_COST
    basis, unexplained, most_evidence = Basis.PARTITION, np.ones(graph.n, bool), evidence

    if np.mean(graph.by_entry(label) == label[graph.indices]) < SEALED:
        rival, its_evidence = search_overlap(graph, parts, rng, workers)
        most_evidence = max(evidence, its_evidence)
        better = its_evidence > max(evidence + OVERLAP_GAIN * model.volume, 0)
        better &= rival.cover.total >= SH * np.count_nonzero(rival.cover.counts) or evidence < FAINT * graph.n
        if better and overlap_stands(graph, rival.cover, rng, workers):
            strong = its_evidence >= FAINT * graph.n
            if strong or np.average(border, weights=partition.sizes) < PLAIN_BORDER:
                model, evidence, basis = rival, its_evidence, Basis.MODEL
                unexplained = model.cover.counts == 0

    if evidence < FAINT * graph.n:
        for start in parts, partition:
            as_found = with_plain_members(graph, SoftCover.certain(start))
            if are_cliques(graph, as_found.memberships, workers):
                return Found(as_found, Basis.PARTITION)
        if np.average(border, weights=partition.sizes) >= PLAIN_BORDER:
            if most_evidence <= 0:
                return Found(as_found, Basis.BOTTLENECKS)
        elif faint := faint_communities(graph, unexplained, rng, workers):
            return Found(faint, Basis.MODEL)
        elif evidence <= 0:
            whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
            return Found(SoftCover.certain(whole), Basis.NOTHING)
    return Found(with_plain_members(graph, sample(model)), basis)
