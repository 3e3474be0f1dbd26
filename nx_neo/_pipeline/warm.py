"""Warm starts, which change what has changed and nothing else.

Another seed would move many members. So a member leaves or joins only if its links say so plainly.
"""

from typing import NamedTuple

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Mask
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.communities import WarmStart
from nx_neo._pipeline.job import Job

FEW = 0.25  # of a member's even share of its edges; with fewer links it may leave
MANY = 0.75  # of a usual member's links; with more, and more than into its own, a node may join


class _Signs(NamedTuple):
    """Pairs, and those of them that the links speak against, or for."""

    pairs: Memberships
    weak: Mask
    strong: Mask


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
