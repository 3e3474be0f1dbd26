"""Warm starts, which change what has changed and nothing else.

Another seed would move many members. So a member leaves or joins only if its links say so plainly.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_neo._core._regions import find_regions
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Mask
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.communities import WarmStart
from nx_neo._model import settings
from nx_neo._model.leaves import Leaves
from nx_neo._model.model import Model
from nx_neo._model.network import Network
from nx_neo._model.node_moves import settle
from nx_neo._model.resume import holding, resume
from nx_neo._model.sampling import sample
from nx_neo._pipeline.job import Job

FEW = 0.25  # of a member's even share of its edges; with fewer links it may leave
MANY = 0.75  # of a usual member's links; with more, and more than into its own, a node may join


class _Signs(NamedTuple):
    """Pairs, and those of them that the links speak against, or for."""

    pairs: Memberships
    weak: Mask
    strong: Mask


def resumed_leaves(job: Job, warm: WarmStart) -> Leaves | None:
    """Return the communities of `init` as they are now, or None if most of them have changed."""
    graph, rng, workers, k = job.backbone, job.rng, job.workers, job.request.k
    with job.bar.extra_phase("resume"):
        network = Network.of(graph, np.zeros(graph.n, np.int32) if k else find_regions(graph))
        start, touched = warm.cover, _touched(job, warm)
        if not k:
            start = SoftCover.certain(start).connected(network.graph, 2, workers).memberships
        pairs, weak, strong = _signs(graph, start, touched)
        free = sum_by(pairs.points[np.where(start.among(pairs), weak, strong)], None, graph.n) > 0
        sums = holding(
            network, start, free | warm.new | (start.counts < warm.cover.counts), workers
        )
        model: Model | None
        if k:  # then only nodes move
            model = settle(sums.model, rng, workers, sampled=True).model
            model = settle(model, rng, workers, sampled=True).model
        else:
            model = resume(sums, warm.new, touched, rng, workers) if start.k > 1 else None
        if model is None or not model.k:
            return None
        found = sample(replace(model, margin=np.zeros_like(model.margin)), rng, workers)
        found = steadied(job, warm, found.choosing(model.memberships))
        smallest = min(settings.MIN_SIZE, int(start.sizes.min()))
        return Leaves.around(graph, network, found, smallest, rng, workers, resumed=True)


def steadied(job: Job, warm: WarmStart, found: SoftCover) -> SoftCover:
    """Give each community that lives on its old members, but for those who plainly moved."""
    cover, start = found.memberships, warm.cover
    old = start.relabelled(start.matches(cover)[start.clusters], cover.k)
    born = (old.sizes == 0)[cover.clusters]
    pairs, weak, strong = _signs(job.backbone, old.union(cover.subset(born)), _touched(job, warm))
    stays = old.subset(~pairs.subset(weak & ~cover.among(pairs)).among(old))
    homeless = warm.new | (start.counts > 0) & (stays.counts == 0)
    joins = born | homeless[cover.points] | pairs.subset(strong).among(cover)
    return found.choosing(stays.union(cover.subset(joins)))


def _touched(job: Job, warm: WarmStart) -> Mask:
    """Mark the nodes whose edges may have changed, as far as an earlier result's strengths tell."""
    graph, cover = job.graph, warm.cover
    links = cut_kernel(graph, job.workers).links(cover, cover)
    strength = np.clip(links / graph.degree[cover.points], 0, 1)
    touched = ~np.isclose(sum_by(cover.points, strength, graph.n), warm.strength, 1e-9, 0)
    # Strengths say nothing of the edges inside a community that no edge leaves, or of an outlier's.
    closed = sum_by(cover.clusters, 1 - strength, cover.k) < 1e-9
    touched[cover.points[closed[cover.clusters]]] = True
    return np.asarray(touched | (cover.counts == 0) & (abs(graph.matrix()) @ touched > 0))


def _signs(graph: Graph, cover: Memberships, touched: Mask) -> _Signs:
    reached, weights = graph.links(cover, touched | (cover.counts > 0))
    pairs = cover.union(reached.subset(touched[reached.points]))
    links, held = reached.spread(weights, pairs), cover.among(pairs)
    weak = links * cover.counts[pairs.points] < FEW * graph.degree[pairs.points]
    usual = sum_by(cover.clusters, links[held], cover.k) / np.maximum(cover.sizes, 1)
    best = np.zeros(graph.n)
    np.maximum.at(best, cover.points, links[held])
    strong = (links > best[pairs.points]) & (links >= MANY * usual[pairs.clusters])
    return _Signs(pairs, weak & touched[pairs.points], strong)
