"""Communities within the caller's bounds on size."""

import numpy as np

from nx_neo._core.soft_cover import SoftCover
from nx_neo._pipeline.job import Job
from nx_neo._tree.scales import parts_of, tree_below


def within_sizes(job: Job, found: SoftCover) -> SoftCover:
    """Divide the communities that are too large, and dissolve those that are too small."""
    too_large = found.memberships.sizes >= job.sizes.stop
    if too_large.any():
        cover = found.memberships.keeping(too_large)
        tree = tree_below(job.backbone, cover, job.rng, job.workers)
        parts = parts_of(cover, tree.partition(tree.total(tree.size) < job.sizes.stop))
        found = found.keeping(~too_large).beside(SoftCover.certain(parts))
    return found.keeping(np.asarray(found.memberships.sizes >= (job.options.min_size or 0)))
