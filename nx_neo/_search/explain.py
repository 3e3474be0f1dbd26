"""Turns the partition of one connected graph into a cover, with the help of the model."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model.model import Model
from nx_neo._model.search import sample
from nx_neo._search.faint import faint_communities
from nx_neo._search.found import OVERLAP_COST, Basis, Found
from nx_neo._search.overlap import beats_partition, search_overlap, worth_searching
from nx_neo._search.plain import assortativity, clique_cover, with_plain_groups, with_plain_members
from nx_neo._tree.evidence import PLAIN_BORDER

# With fewer nats of evidence for each node, communities are faint, and a partition has too few.
# Up to 2, sampling from a finer start still raises F1 on planted covers by 0.1.
FAINT = 2.0
# A community with at least this assortativity is never pruned. A limit of 0.6 would lose small
# protein complexes.
PROTECTED = 0.5


def explain(
    graph: Graph,
    partition: Memberships,
    parts: Memberships,
    rng: np.random.Generator,
    workers: Workers,
) -> Found:
    """Choose the cover of a connected graph. `parts` are the tips of the partition's tree.

    There are two candidates: the model started from the partition, and the model's own search for
    overlap. If the better one has strong evidence, that is the answer. Otherwise the answer is the
    first of these that exists: a cover by cliques, a partition whose communities keep most of their
    edges, faint communities, a candidate with any evidence at all, and the whole graph.
    """
    border, label = assortativity(graph, partition, workers), partition.clusters
    model, basis = Model(graph, rng, workers), Basis.PARTITION
    evidence = most_evidence = _settle(model, partition, protected=border >= PROTECTED)

    def sampled(model: Model) -> SoftCover:
        cover = with_plain_members(graph, sample(model))
        return with_plain_groups(graph, cover, partition.keeping(border >= PLAIN_BORDER))

    # Where the partition leaves many edges unexplained, the model also searches by itself.
    best, inside = model, float(np.mean(graph.by_entry(label) == label[graph.indices]))
    if worth_searching(graph, inside, partition, parts, rng, workers):
        rival, its_evidence = search_overlap(graph, parts, rng, workers)
        gain, most_evidence = its_evidence - evidence, max(evidence, its_evidence)
        if its_evidence > 0 and beats_partition(rival, gain, inside, evidence < FAINT * graph.n):
            best, basis, evidence = rival, Basis.MODEL, its_evidence
    if evidence >= FAINT * graph.n:
        return Found(sampled(best), basis)

    # The model has little evidence, so ask what anyone could see, and then look for faint groups.
    if cliques := clique_cover(graph, parts, workers) or clique_cover(graph, partition, workers):
        return Found(cliques, Basis.PARTITION)
    if np.average(border, weights=partition.sizes) >= PLAIN_BORDER:
        if most_evidence > 0:  # either candidate's evidence shows that this is not a chance graph
            return Found(sampled(model), Basis.PARTITION)
        return Found(with_plain_members(graph, SoftCover.certain(partition)), Basis.BOTTLENECKS)
    if faint := faint_communities(graph, [] if best is model else [sample(best)], rng, workers):
        return Found(faint, Basis.MODEL)
    if evidence > 0:
        return Found(sampled(best), basis)
    whole = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
    return Found(SoftCover.certain(whole), Basis.NOTHING)


def _settle(model: Model, partition: Memberships, protected: Mask) -> float:
    """Let the nodes choose, prune the communities that lack evidence, and return the evidence."""
    model.settle(partition, OVERLAP_COST)
    model.overlap_cost = 0  # so that the evidence can be compared with that of the search
    evidence = model.evaluate() + model.prune(protected=protected)
    model.overlap_cost = OVERLAP_COST
    return evidence
