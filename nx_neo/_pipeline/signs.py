"""Divides the communities that negative edges pull apart."""

from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._cut.multilevel import multilevel
from nx_neo._model import settings
from nx_neo._model.leaves import Leaves
from nx_neo._model.spectral import spectral_partition
from nx_neo._partition.louvain import louvain
from nx_neo._pipeline.job import Job

TENSE = 0.1  # of the weight inside a community; less that is negative may be noise


def without_enmity(job: Job, leaves: Leaves) -> Leaves:
    """Part each leaf into camps, if that keeps more foes apart than it does friends.

    Elsewhere, a member that is repelled more than it is attracted leaves.
    """
    graph, found = job.graph.keeping(job.graph.tails != job.graph.indices), leaves.cover
    # Nodes with only foes are in no leaf, but may still be in a camp.
    loose = Memberships.from_labels((found.memberships.counts == 0) - 1, 1)
    cover = found.memberships.beside(loose)
    if as_one := found.k < 2 or not leaves.modelled.any():
        cover = Memberships.from_labels(np.zeros(graph.n, np.int32), 1)
    inside = graph.induced(cover, job.workers)
    offsets, members = cover.by_cluster
    owner, net = np.repeat(np.arange(cover.k, dtype=np.int32), cover.sizes), inside.matrix().sum(1)
    repelled, volume = (
        sum_by(owner, x, cover.k) for x in ((inside.degree - net) / 2, inside.degree)
    )

    parted, camps = np.zeros(cover.k, bool), []
    for leaf in np.flatnonzero(repelled > TENSE * volume):
        rows = slice(offsets[leaf], offsets[leaf + 1])
        labels, count = _camps(Graph.from_matrix(inside.matrix()[rows, rows]), job)
        if count > 1:
            parted[leaf], everyone = True, np.full(graph.n, -1)
            everyone[members[rows]] = labels
            camps.append(Memberships.from_labels(everyone, count))

    if not as_one:
        chosen, by_leaf = found.chosen.copy(), np.argsort(found.memberships.clusters, kind="stable")
        chosen[np.flatnonzero(found.chosen)[by_leaf]] = net[: len(by_leaf)] > 0
        found = replace(found, chosen=chosen)
    found = found.keeping(~np.resize(parted, found.k))
    for camp in camps:
        found = found.beside(SoftCover.certain(camp))
    found = found.keeping(found.memberships.sizes >= min(job.sizes.start, settings.MIN_SIZE))
    in_camp = sum_by(cover.points, parted[cover.clusters], graph.n) > 0
    return replace(
        leaves,
        cover=found,
        modelled=leaves.modelled | in_camp,
        by_chance=leaves.by_chance & ~in_camp,
    )


def _camps(graph: Graph, job: Job) -> tuple[Indices, int]:
    """Return a partition that cuts more negative than positive weight, or else one group."""
    if graph.n <= settings.LEAST_FAINT:
        labels, count = louvain(graph, np.zeros(graph.n), job.rng, job.workers)
    else:
        labels, count = spectral_partition(graph, 0, job.rng)
        if count > 1:
            linked, camps = graph.degree > 0, graph.without_isolated().for_cut()
            parts = multilevel(camps, count, job.rng, job.workers)
            labels[linked], labels[~linked] = parts.labels(np.ones(parts.total)), -1
    crossing = graph.edge_weight[graph.by_entry(labels) != labels[graph.indices]].sum()
    return (labels, count) if crossing < 0 else (labels * 0, 1)
