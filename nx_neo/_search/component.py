"""Turns the partition of one connected graph into a cover, with the help of the model."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._model.model import Model
from nx_neo._model.search import sample
from nx_neo._search.cliques import clique_cover
from nx_neo._search.faint import FAINT, faint_communities
from nx_neo._search.found import OVERLAP_COST, Basis, Found
from nx_neo._search.hubs import with_hubs_and_homes
from nx_neo._search.overlap import overlapping_rival
from nx_neo._tree.measures import WELL_SEPARATED, assortativity

# A community with at least this assortativity is never deleted. A limit of 0.6 would lose small
# protein complexes.
PROTECTED = 0.5


def cover_component(
    graph: Graph,
    partition: Memberships,
    parts: Memberships,
    rng: np.random.Generator,
    workers: Workers,
) -> Found:
    """Choose the cover of a connected graph. `parts` are the tips of the partition's tree.

    There are two candidates: the model started from the partition, and the model's own search for
    overlap. The better one is the answer, unless even its evidence is `FAINT`. Then the answer is
    the first of these that exists: a cover by cliques, a well-separated partition with any
    evidence, and faint communities. The fallback is the partition, a candidate or the whole graph.
    """
    separation = assortativity(graph, partition)
    separate_groups = partition.keeping(separation >= WELL_SEPARATED)
    model = Model(graph, rng, workers)
    model.settle(partition, OVERLAP_COST)
    # The search for overlap pays no such cost, so the two are compared without it.
    model.overlap_cost = 0
    evidence = model.prune(protected=separation >= PROTECTED)
    model.overlap_cost = OVERLAP_COST
    rival = overlapping_rival(graph, partition, parts, evidence, rng, workers)
    best, most_evidence = rival or (model, evidence)
    basis = Basis.MODEL if rival else Basis.PARTITION
    if most_evidence >= FAINT * graph.n:
        return Found(_sampled(best, separate_groups), basis)

    if cliques := clique_cover(graph, parts) or clique_cover(graph, partition):
        return Found(cliques, Basis.PARTITION)
    if np.average(separation, weights=partition.sizes) >= WELL_SEPARATED:
        if evidence > 0:
            return Found(_sampled(model, separate_groups), Basis.PARTITION)
        # Unless a rival shows that there are groups, these may be a sparse graph's bottlenecks.
        as_it_is = with_hubs_and_homes(graph, SoftCover.certain(partition))
        fallback = Found(as_it_is, Basis.PARTITION if rival else Basis.BOTTLENECKS)
    elif most_evidence > 0:
        fallback = Found(_sampled(best, separate_groups), basis)
    else:
        fallback = Found(SoftCover.certain(Memberships.everyone(graph.n)), Basis.NOTHING)
    return faint_communities(graph, fallback, rng, workers)


def _sampled(model: Model, separate_groups: Memberships) -> SoftCover:
    """Sample the model's cover, and add the hubs and the `separate_groups` that it has missed.

    The model links its outliers at random to each other, so it can take one group for outliers.
    Where outliers have most of the volume of a group, they become a community.
    """
    found = with_hubs_and_homes(model.graph, sample(model))
    left_out = separate_groups.subset((found.memberships.counts == 0)[separate_groups.points])
    missed = 2 * left_out.sums(model.graph.degree) > separate_groups.sums(model.graph.degree)
    if not missed.any():
        return found
    found = found.beside(SoftCover.certain(left_out.keeping(missed)))
    return with_hubs_and_homes(model.graph, found)
