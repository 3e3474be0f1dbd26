"""Serves `init`: measures what has changed since an earlier cover, and resumes from it."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.communities import WarmStart
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.signs import with_signed_splits
from nx_neo._search.found import Basis, Found
from nx_neo._warm.resume import resume


def resumed(job: Job, warm: WarmStart) -> Found | None:
    """Return the communities of `init` as they are now, or None if a fresh search is due."""
    change, free = measure_change(job.graph, warm, job.workers), job.request.k is None
    if free and warm.cover.k < 2:
        return None
    cover = resume(job.backbone, warm.cover, change, job.rng, job.workers, regroup=free)
    # One community says that there are none, which only a fresh search can tell.
    if cover is None or (free and cover.k < 2):
        return None
    # A member with only foes has no edge of the backbone. It stays if nothing has changed for it.
    if (aside := (job.backbone.degree == 0) & (change == 0) & (warm.cover.counts > 0)).any():
        successor = warm.cover.matches(cover.memberships)[warm.cover.clusters]
        staying = np.where(aside[warm.cover.points], successor, -1)
        cover = cover.with_certain(warm.cover.relabelled(staying, cover.k))
    found = Found(cover, Basis.PARTITION)
    return with_signed_splits(job, found) if free and job.graph.signed and change.any() else found


def measure_change(graph: Graph, warm: WarmStart, workers: Workers) -> Floats:
    """Estimate each node's change from its earlier degree and strength. If unknown, it is 1."""
    cover = warm.cover
    links = cut_kernel(graph, workers).links(cover, cover)
    strength = sum_by(cover.points, np.clip(links / graph.degree[cover.points], 0, 1), graph.n)
    # Weights are rescaled as they are read, so the usual ratio of degrees stands for no change.
    ratio = warm.degree / graph.degree
    ratio /= np.median(ratio[ratio > 0]) if (ratio > 0).any() else 1
    inside, outside = strength - ratio * warm.strength, 1 - strength - ratio * (1 - warm.strength)
    change = np.fmin(abs(inside) + abs(outside), 1)
    return np.where(change > 1e-9, change, 0)
