"""Divides the communities that negative edges pull apart."""

from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._cut.multilevel import multilevel
from nx_neo._partition.louvain import louvain
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition
from nx_neo._pipeline.default import Basis, Found
from nx_neo._pipeline.job import MIN_SIZE, Job

TENSE = 0.1  # of the weight inside a community; less that is negative may be noise


def with_signed_splits(job: Job, default: Found) -> Found:
    """Part each leaf into camps, if that keeps more foes apart than it does friends.

    Elsewhere, a member that is repelled more than it is attracted leaves.
    """
    graph, found = job.graph.keeping(job.graph.tails != job.graph.indices), default.cover
    # Nodes with only foes are in no leaf, but may still be in a camp.
    loose = Memberships.from_labels((found.memberships.counts == 0) - 1, 1)
    cover = found.memberships.beside(loose)
    if as_one := found.k < 2 or default.basis in (Basis.NOTHING, Basis.BOTTLENECKS):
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
    found = found.keeping(found.memberships.sizes >= min(job.sizes.start, MIN_SIZE))
    return Found(found, Basis.PARTITION if camps and as_one else default.basis)


def _camps(graph: Graph, job: Job) -> tuple[Indices, int]:
    """Return a partition that cuts more negative than positive weight, or else one group."""
    if graph.n <= LEAST_NODES:
        labels, count = louvain(graph, np.zeros(graph.n), job.rng, job.workers)
    else:
        labels, count = spectral_partition(graph, 0, job.rng)
        if count > 1:
            linked, camps = graph.degree > 0, graph.without_isolated().for_cut()
            parts = multilevel(camps, count, job.rng, job.workers)
            labels[linked], labels[~linked] = parts.labels(np.ones(parts.total)), -1
    crossing = graph.edge_weight[graph.by_entry(labels) != labels[graph.indices]].sum()
    return (labels, count) if crossing < 0 else (labels * 0, 1)
