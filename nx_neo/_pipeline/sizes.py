"""Communities within the caller's bounds on size, and as many as the budget needs."""

import heapq
import math
from dataclasses import replace

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._cut.rules import no_room
from nx_neo._input.communities import WarmStart
from nx_neo._pipeline.job import Job
from nx_neo._tree.bounds import divided, united


def within_sizes(job: Job, soft: SoftCover) -> SoftCover:
    """Unite the communities that are too small, and then divide those that are too large."""
    options, sizes = job.options, range(job.least_size, job.greatest_size + 1)
    if not (options.min_size or options.max_size):
        return soft
    if job.warm and options.max_size:
        soft = with_earlier_members(job, soft, job.warm)
    if options.min_size:
        soft = _without_small(job, soft, options.min_size)
    cover = soft.memberships
    if np.count_nonzero(cover.counts) < min(_budget(job, cover).covered, cover.n):
        # The outliers that beta forces in are placed now, while their neighbours have room.
        soft = soft.choosing(job.backbone.with_outliers(cover))

    bounded = without_large(job, soft, sizes)
    total, most = _budget(job, bounded.memberships).total, sizes.stop - 1
    if bounded.k * most < total:
        # Each piece leaves room for its share of the memberships that alpha adds.
        room = max(most * soft.memberships.total // total, sizes.start)
        bounded = without_large(job, soft, range(sizes.start, room + 1))
    # If the budget cannot fill them all, the smallest go, and the refiner places their members.
    rank = np.argsort(np.argsort(-bounded.memberships.sizes, kind="stable"))
    return bounded.keeping(rank < k_range(job, bounded.memberships)[1])


def without_large(job: Job, soft: SoftCover, sizes: range) -> SoftCover:
    """Divide the communities above `sizes`. A member is as likely in a piece as in the whole."""
    if not (too_large := soft.memberships.sizes >= sizes.stop).any():
        return soft
    large = soft.keeping(too_large)
    cover = large.memberships
    inside = job.backbone.induced(cover, job.workers)
    pieces = divided(inside, cover.owners, sizes, job.rng, job.workers)
    probability = large.probability[large.chosen][np.argsort(cover.clusters, kind="stable")]
    of_members = SoftCover(pieces, probability[pieces.points], np.ones(pieces.total, bool))
    # The points of `pieces` are the nodes of `inside`, and go back to those of the whole graph.
    of_nodes = SoftCover.side_by_side([(cover.by_cluster[1], of_members)], cover.n)
    soft = soft.keeping(~too_large).beside(of_nodes)
    enough = soft.memberships.sizes >= (job.options.min_size or 0)
    return soft.keeping(soft.memberships.originals & enough)


def with_earlier_members(job: Job, soft: SoftCover, warm: WarmStart) -> SoftCover:
    """Put the members that a warm start has lost in their nearest community.

    It drops what the model does not bear out, but bounded pieces never rested on the model.
    """
    cover = soft.memberships
    members = (warm.cover.counts > 0) | (cover.counts > 0)
    return soft.choosing(job.backbone.within(members.astype(np.int32)).with_outliers(cover))


def _without_small(job: Job, soft: SoftCover, least: int) -> SoftCover:
    """Unite small communities with their neighbours, and dissolve those that have too few."""
    cover, graph = soft.memberships, job.backbone
    if (small := cover.sizes < least).any():
        # A shared member is split among its communities, so that no union seems larger than it is.
        shares = cover.sums(1 / np.maximum(cover.counts, 1))
        units = replace(graph.quotient(cover, job.workers), sizes=np.where(small, shares, least))
        label = united(units, least)
        soft = soft.relabelled(label[soft.pairs.clusters], int(label.max()) + 1)
        soft = soft.keeping((soft.memberships.sizes >= least) & soft.memberships.originals)
    # A component that is large enough, but has lost all its communities, becomes one.
    component, count = graph.components()
    components = Memberships.from_labels(component, count)
    empty = sum_by(component, soft.memberships.counts, count) == 0
    return soft.beside(SoftCover.certain(components.keeping(empty & (components.sizes >= least))))


def k_range(job: Job, cover: Memberships) -> tuple[int, int]:
    """Return the least and the greatest k whose sizes can add up to the request's memberships."""
    request, options = job.request, job.options
    if not cover.k and (options.min_size or 1) > 1 and request.alpha is request.beta is None:
        raise ValueError(f"no connected part of G has min_size={options.min_size} nodes: lower it")
    total, (fewest, most) = _budget(job, cover).total, request.k_range()
    fewest = max(fewest, math.ceil(total / job.greatest_size))
    if options.min_size and request.alpha is not None:  # an estimated alpha makes room
        most = min(most, total // options.min_size)
    if fewest > most:
        given = {"min_size": options.min_size, "max_size": options.max_size}
        arguments = {**given, "alpha": request.alpha, "beta": request.beta}.items()
        named = ", ".join(f"{name}={value}" for name, value in arguments if value is not None)
        raise ValueError(
            f"{named} cannot be met: no number of communities of such sizes holds exactly "
            f"{total:,} memberships of {request.n:,} nodes. Widen the sizes, or change alpha"
        )
    return fewest, most


def hosts_of_isolated(job: Job, found: Memberships, budget: Budget) -> Indices:
    """Return a community for each isolated node: the largest, or with bounds the smallest."""
    hosts = np.full(budget.n - found.n, found.sizes.argmax() if found.k else 0, np.int32)
    if job.options.min_size or job.options.max_size:
        left, most = budget.total - found.total, job.greatest_size
        if left > len(hosts) and most < budget.n:
            raise no_room(budget.k, most, budget.total)
        sizes = np.bincount(found.clusters, minlength=budget.k).tolist()
        heap = sorted((size, j) for j, size in enumerate(sizes))
        for turn in range(min(left, len(hosts))):
            hosts[turn] = heapq.heapreplace(heap, (heap[0][0] + 1, heap[0][1]))[1]
    return hosts


def _budget(job: Job, cover: Memberships) -> Budget:
    """Return the budget that the request has, if this cover gives its estimates."""
    request, covered = job.request, int(np.count_nonzero(cover.counts))
    k = max(cover.k, request.k_range()[0])
    return Budget.of(request.n, k, *request.complete(k, cover.total - covered, request.n - covered))
