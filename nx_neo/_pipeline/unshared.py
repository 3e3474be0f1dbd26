"""A partition in place of the cover, where the caller's `alpha` leaves little room for overlap.

To take a shared hub out of a community would strand its pendant nodes there. So the refiner starts
from a connected partition instead, and adds back the likeliest pairs, which strands nobody.
"""

import numpy as np

from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._cut.objective import cut_kernel
from nx_neo._pipeline.job import Job


def within_alpha(job: Job, soft: SoftCover) -> SoftCover:
    """Choose a partition if `alpha` has room for under half of the overlap in `soft`.

    Fixed sets and bounds on size could be broken here, so those calls are left to the refiner.
    """
    cover, request, options = soft.memberships, job.request, job.options
    if request.alpha is None or job.fixed.k or options.min_size or options.max_size:
        return soft
    placed = int(np.count_nonzero(cover.counts))
    alpha, beta = request.complete(cover.k, 0, request.n - placed)
    if 2 * (alpha + beta) * request.n >= cover.total - placed:
        return soft
    links = cut_kernel(job.graph, job.workers).links(cover, cover)
    homes = cover.subset(cover.best(soft.probability[soft.chosen] * links))
    homes = homes.subset(~job.backbone.cut_off(homes, job.workers))
    # A community that consists mostly of other communities' members goes, if k is free.
    kept = homes.sizes >= np.maximum(cover.sizes / 2, np.minimum(cover.sizes, MIN_SIZE))
    if request.k is None and np.count_nonzero(kept) >= request.k_range()[0]:
        soft, homes = soft.keeping(kept), homes.keeping(kept)
    labels = job.backbone.nearest(homes.labels(), homes.k)
    partition = Memberships.from_labels(np.where(cover.counts, labels, -1), homes.k)
    return soft.choosing(partition) if partition.sizes.all() else soft
