"""What negative edges add to the communities that the positive ones have shown.

A community that is full of them may hold several camps, which are friendly inside and hostile to
each other. The search cannot see that, because the backbone has no negative edge.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaln

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import MIN_SIZE, Memberships, sum_by
from nx_neo._core.noise import find_noise
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._partition.louvain import louvain
from nx_neo._partition.multilevel import multilevel
from nx_neo._partition.spectral import LEAST_NODES, spectral_partition
from nx_neo._pipeline.job import Job
from nx_neo._search.found import Basis, Found

# Camps are searched for where this share of the weight inside a community is negative. It only
# saves time: most communities of a signed graph have next to none.
NEGATIVE_SHARE = 0.1
SIGNIFICANCE = 0.05  # the chance that random signs give a small graph camps


def with_signed_splits(job: Job, found: Found) -> Found:
    """Split communities into their camps, and drop the members that are mainly repelled."""
    undivided = found.cover.k < 2 or found.basis in (Basis.NOTHING, Basis.BOTTLENECKS)
    cover = found.cover.keeping(np.zeros(found.cover.k, bool)) if undivided else found.cover
    # The nodes in no community are one more group, since foes alone can put a node in a camp.
    rest = (cover.memberships.counts == 0) & ~job.noise.nodes
    groups = cover.memberships.beside(Memberships.from_labels(rest - 1, 1))
    inside = job.graph.induced(groups, job.workers)  # has a node for each member, group by group
    inside = inside.keeping(inside.tails != inside.indices)
    attraction = inside.matrix() @ np.ones(inside.n)

    offsets, members = groups.by_cluster
    whole, camps = np.ones(groups.k, bool), []
    group = groups.owners
    volume, net = sum_by(group, inside.degree, groups.k), sum_by(group, attraction, groups.k)
    for tense in np.flatnonzero((volume - net) / 2 > NEGATIVE_SHARE * volume):
        rows = slice(offsets[tense], offsets[tense + 1])
        graph = Graph.from_matrix(inside.matrix()[rows, rows])
        nodes, graph = members[rows][graph.degree > 0], graph.without_isolated()
        labels, count = _camps(graph, job)
        between = graph.by_entry(labels) != labels[graph.indices]
        if graph.edge_weight[between].sum() < 0:
            whole[tense] = False
            camps.append((nodes, SoftCover.certain(Memberships.from_labels(labels, count))))
    if undivided and not camps:
        return found

    # A member stays if its community attracts it on balance. `attraction` is in the groups' order.
    chosen, by_group = cover.chosen.copy(), np.argsort(cover.memberships.clusters, kind="stable")
    chosen[np.flatnonzero(chosen)[by_group]] = attraction[: len(by_group)] > 0
    others = replace(cover, chosen=chosen).keeping(whole[:-1])
    everyone = np.arange(job.graph.n, dtype=np.int32)
    cover = SoftCover.side_by_side([(everyone, others), *camps], job.graph.n)
    cover = cover.keeping(cover.memberships.sizes >= min(job.least_size, MIN_SIZE))
    return Found(cover, Basis.PARTITION if undivided else found.basis)


def _camps(graph: Graph, job: Job) -> tuple[Indices, int]:
    """Return labels that keep friends together and foes apart, and their number.

    That is 1 if chance explains the signs.
    """
    one = np.zeros(graph.n, np.int32), 1
    if find_noise(graph).nodes.mean() > 0.5:
        return one  # independent series that happen to lean the same way would pass for camps
    if graph.n <= LEAST_NODES:
        # Louvain's method unites only friends. Where foes are the rule, strangers count as such.
        weights = graph.matrix().toarray()
        weights -= min(weights.mean(), 0) * (1 - np.eye(graph.n))
        lifted = Graph.from_matrix(sp.csr_array(weights))
        labels, count = louvain(lifted, np.zeros(graph.n), job.rng, job.workers)
        return (labels, count) if _beyond_chance(lifted, labels) else one
    _, count = spectral_partition(graph, 0, job.rng)  # counts only what chance does not explain
    if count < 2:
        return one
    parts = multilevel(graph.for_cut(), count, job.rng, job.workers)
    return parts.labels(), count


def _beyond_chance(graph: Graph, labels: Indices) -> bool:
    """Say whether a partition agrees with the signs better than the best one would by chance.

    Among random signs, the score of one partition is about normal, so it reaches z standard
    deviations with a chance of exp(−z²/2). The search has had its pick of all partitions.
    """
    weight, together = graph.edge_weight, graph.by_entry(labels) == labels[graph.indices]
    sizes = np.bincount(labels)
    chance = np.sum((sizes / graph.n) ** 2)  # that two nodes are together
    score = np.sum(weight * (together - chance)) / 2  # each edge has two entries
    variance = np.sum(weight**2) / 2 * chance * (1 - chance)
    log_partitions = gammaln(graph.n + 1) - gammaln(sizes + 1).sum()  # that have these sizes
    return bool(score > np.sqrt(2 * variance * (log_partitions - np.log(SIGNIFICANCE))))
