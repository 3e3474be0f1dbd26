"""Turns the partition of one connected graph into a cover, with the help of the model."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model.model import Model
from nx_neo._model.plain import assortativity, clique_cover, with_plain_groups, with_plain_members
from nx_neo._model.search import sample
from nx_neo._pipeline.faint import faint_communities
from nx_neo._pipeline.overlap import are_random_inside, search_overlap, standing
from nx_neo._tree.evidence import PLAIN_BORDER

# What the model charges for overlap around a partition, in nats for each edge and each unit of
# log(memberships). In a social graph, further memberships would otherwise soak up whatever the
# partition leaves over. Mean F1 on real graphs is level from 0.3 to 1.5, and 0.005 lower at 0.
OVERLAP_COST = 0.3
# No overlap is searched for if the partition keeps this share of the edges inside. From the second
# share on, the overlapping cover must be random inside. Only rings of overlapping groups have been
# seen to need the search between the two, and nothing above.
SEALED, NEARLY_SEALED = 0.95, 0.9
# The least `standing` of the search's communities. Planted covers measure 1, co-authorship and
# protein complexes 0.75 to 0.85, and the patches of neighbour graphs mostly below 0.7.
LEAST_STANDING = 0.7
# The search must beat the partition by so many nats for each edge end, times 1 − standing. Social
# graphs gain less than that, and would otherwise get one of two scales by chance.
OVERLAP_GAIN = 0.5
# The memberships for each placed node that the search must find. With fewer, it differs from the
# partition only by a finer scale, and the scale is the tree's to choose.
LEAST_OVERLAP = 1.05
# With fewer nats of evidence for each node, communities are faint, and a partition has too few.
# Up to 2, sampling from a finer start still raises F1 on planted covers by 0.1.
FAINT = 2.0
# One community with at least this assortativity is not pruned. At 0.6, small protein complexes are.
PROTECTED = 0.5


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
    border = assortativity(graph, partition, workers)
    model = Model(graph, rng, workers)
    evidence = _settle(model, partition, protected=border >= PROTECTED)
    rival, its_evidence = _overlapping_rival(model, evidence, partition, parts)

    def sampled(model: Model) -> Found:
        cover = with_plain_members(graph, sample(model))
        cover = with_plain_groups(graph, cover, partition.keeping(border >= PLAIN_BORDER))
        return Found(cover, Basis.MODEL if model is rival else Basis.PARTITION)

    if (its_evidence if rival else evidence) >= FAINT * graph.n:
        return sampled(rival or model)

    # The model has little evidence, so ask what anyone could see, and then look for faint groups.
    if cliques := clique_cover(graph, parts, workers) or clique_cover(graph, partition, workers):
        return Found(cliques, Basis.PARTITION)
    if np.average(border, weights=partition.sizes) >= PLAIN_BORDER:
        if max(evidence, its_evidence) > 0:
            return sampled(model)
        return Found(with_plain_members(graph, SoftCover.certain(partition)), Basis.BOTTLENECKS)
    if faint := faint_communities(graph, [sample(rival)] if rival else [], rng, workers):
        return Found(faint, Basis.MODEL)
    if rival or evidence > 0:
        return sampled(rival or model)
    whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
    return Found(SoftCover.certain(whole), Basis.NOTHING)


def _settle(model: Model, partition: Memberships, protected: Mask) -> float:
    """Let the nodes choose, prune the communities that lack evidence, and return the evidence."""
    model.restart(partition)
    model.overlap_cost = OVERLAP_COST
    model.sweep(sampling=False)
    model.refit()
    model.overlap_cost = 0  # so that the evidence can be compared with that of the search
    evidence = model.evaluate() + model.prune(protected=protected)
    model.overlap_cost = OVERLAP_COST
    return evidence


def _overlapping_rival(
    model: Model, evidence: float, partition: Memberships, parts: Memberships
) -> tuple[Model | None, float]:
    """Return the result of the model's own search if it is the better one, and its evidence."""
    graph, rng, workers, label = model.graph, model.rng, model.workers, partition.clusters
    inside = np.mean(graph.by_entry(label) == label[graph.indices])
    if inside >= SEALED:
        return None, -np.inf
    rival, its_evidence = search_overlap(graph, parts, rng, workers)
    cover = rival.cover.keeping(rival.cover.sizes > 2)
    gain = (its_evidence - evidence) / model.volume
    overlaps = cover.total >= LEAST_OVERLAP * np.count_nonzero(cover.counts)
    if cover.k < 2 or min(gain, its_evidence) <= 0 or not (overlaps or evidence < FAINT * graph.n):
        return None, its_evidence
    stands = standing(graph, cover, workers) if inside < NEARLY_SEALED else 0
    wins = stands > LEAST_STANDING and gain > OVERLAP_GAIN * (1 - stands)
    wins = wins or are_random_inside(graph, cover, rng, workers)
    return rival if wins else None, its_evidence
