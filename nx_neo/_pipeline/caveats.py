"""Says when a result keeps the contract, but is probably not what the caller wanted."""

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.warnings import warn
from nx_neo._cut.diagnostics import warn_of_degeneracy, warn_of_placed_isolates
from nx_neo._neo.sparse import SparseClustering
from nx_neo._pipeline.draft import Draft
from nx_neo._pipeline.job import Job
from nx_neo._search.found import Basis


def warn_of_caveats(job: Job, draft: Draft | None, state: SparseClustering, budget: Budget) -> None:
    """Warn of the gravest doubt about the communities, and of limits that were not kept."""
    warn_of_placed_isolates(state, budget)
    linked = budget.without(budget.n - job.graph.n)
    if draft and job.request.k is None and (doubt := _chance(job, draft, budget.k)):
        warn(doubt)
    elif draft and (lost := _left_out(job, draft, state)):
        warn(
            f"k={budget.k} is too low for the components of G, so {lost:,} members of communities "
            "are left out: raise k, or give alpha=0 and beta=0 to keep them"
        )
    elif not (draft and job.guided and draft.as_found and linked.kept_by(draft.cover.memberships)):
        warn_of_degeneracy(job.graph, state, budget)
    if count := np.count_nonzero(state.memberships.sizes < (job.options.min_size or 0)):
        warn(
            f"some communities ({count:,}) are below min_size={job.options.min_size}: "
            + ", or ".join(_remedies_for_small(job))
        )


def _remedies_for_small(job: Job) -> list[str]:
    """Name each argument that was given and can outweigh `min_size`."""
    request, options = job.request, job.options
    given = {
        "each set in fixed needs a community of its own, so give fewer sets": job.fixed.k,
        'leave alpha at "auto"': request.alpha is not None,
        'leave beta at "auto"': request.beta is not None,
        'leave guided at "auto"': options.guided is False,
        "raise max_size": options.max_size,
        "lower min_size": True,
    }
    return [remedy for remedy, applies in given.items() if applies]


def _left_out(job: Job, draft: Draft, state: SparseClustering) -> int:
    """Count the members that a given k has made outliers, if that is most of them."""
    placed = draft.default.cover.memberships.counts > 0
    if draft.as_found or job.request.beta is not None:
        return 0
    lost = int(np.count_nonzero(placed & (draft.cover.memberships.counts == 0)))
    return lost if 2 * lost > placed.sum() and state.memberships.total < placed.sum() / 2 else 0


def _chance(job: Job, draft: Draft, k: int) -> str | None:
    """Say so if chance could have made most of what was found."""
    default = draft.default
    if default.basis is Basis.BOTTLENECKS:
        return (
            "G is so sparse that chance would make bottlenecks like these: its communities are "
            "well separated, but no evidence of groups"
        )
    if default.basis is not Basis.NOTHING:
        return None
    outcome = f"it is returned as the {k} that the arguments call for"
    if k == 1:
        outcome = "it is returned as one community"
    elif k == default.cover.k:
        outcome = "each component is returned as one community"
    return (
        f"found no communities in G that chance does not explain, so {outcome}: "
        "give k to divide it anyway"
    )
