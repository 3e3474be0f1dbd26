"""From a graph to the communities that NEO-K-Means starts from."""

from dataclasses import dataclass, replace

from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Mask
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.known import around_fixed
from nx_neo._pipeline.scale import at_resolution, with_number
from nx_neo._pipeline.signs import with_signed_splits
from nx_neo._pipeline.sizes import within_sizes
from nx_neo._pipeline.unshared import within_alpha
from nx_neo._pipeline.warm import resumed
from nx_neo._search.default import default_communities
from nx_neo._search.found import Basis, Found


@dataclass(frozen=True, eq=False)
class Draft:
    """Communities that keep no budget yet, and the `default` ones that they were made from.

    NEO-K-Means leaves the `frozen` nodes alone. `as_found` is False if k was forced on the graph.
    """

    cover: SoftCover
    default: Found
    frozen: Mask
    as_found: bool


def find_communities(job: Job) -> Found:
    """Return the communities that the graph has at its default scale, or at that of `init`."""
    with job.bar.extra_phase("search"):
        if job.noise.nodes.all():
            everyone = Memberships.everyone(job.graph.n)
            return Found(SoftCover.certain(everyone), Basis.NOTHING)
        if job.warm and (found := resumed(job, job.warm)):
            return found
        least = min(job.least_size, MIN_SIZE)  # a greater least size is met later, by unions
        found = default_communities(job.backbone, least, job.rng, job.workers)
        if found.basis is Basis.NOTHING and _backbone_shows_modules(job, found):
            found = replace(found, basis=Basis.PARTITION)
        if job.graph.signed:
            found = with_signed_splits(job, found)
        return found


def _backbone_shows_modules(job: Job, found: Found) -> bool:
    """Tell whether the backbone's components are a finding, although none has structure inside.

    They are if other nodes were dropped as noise, or if lighter edges join them in the graph.
    """
    if job.noise.nodes.any():
        return True
    _, components = job.graph.keeping(job.graph.edge_weight > 0).components()
    return found.cover.k > components


def as_requested(job: Job, found: Found) -> Draft:
    """Take the communities to the scale that was asked for, and add what the caller knows."""
    with job.bar.extra_phase("choose"):
        cover = within_sizes(job, at_resolution(job, found))
        least, most = job.request.k_range()
        k = min(max(cover.k, least), most, job.graph.n)
        if not (as_found := k == cover.k):
            cover = with_number(job, replace(found, cover=cover), k)
        cover = within_alpha(job, cover)
        if job.fixed.k:
            cover = around_fixed(job.backbone, cover, job.fixed, job.request.k)
        frozen = job.fixed.counts > 0
        if job.warm and as_found:
            frozen |= ~job.warm.new
        return Draft(cover, found, frozen, as_found)
