"""The levels of a hierarchy, from coarse to fine, each of which lies in the one above."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import MIN_SIZE, Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.communities import CoverLike, WarmStart
from nx_neo._pipeline.finish import Outcome, record
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.sizes import with_earlier_members, without_large
from nx_neo._pipeline.warm import resumed
from nx_neo._result.record import Record
from nx_neo._tree.default import TINY
from nx_neo._tree.levels import levels_within
from nx_neo._tree.scales import parts_of

GROWTH = 1.5  # of k from a level to the next, at least; any less would look the same


def levels_around(job: Job, default: Memberships) -> list[Memberships]:
    """Return unions of the `default` communities, those communities, and parts of them."""
    with job.bar.extra_phase("levels"):
        owner = default.owners
        inside = job.backbone.induced(default, job.workers)
        labels = levels_within(inside, owner, MIN_SIZE, job.rng, job.workers)
        finer = [parts_of(default, part) for part in labels]
        parts, part = (finer[0], labels[0]) if labels else (default, owner)
        coarser = _unions(job, parts, of_groups(part, owner))
        finer = [level.keeping(level.originals) for level in finer]
    return [*coarser[::-1], default, *(level for level in finer if level.k >= GROWTH * default.k)]


def _unions(job: Job, parts: Memberships, owner: Indices) -> list[Memberships]:
    """Return ever coarser unions of the communities that own these `parts`.

    Some communities may be whole types while others are subtypes. Their parts are more alike, so
    those are grouped, and each community follows most of its members.
    """
    if (k := int(owner.max(initial=0)) + 1) < 3:
        return []
    parts = job.backbone.with_outliers(parts)  # they may be all that links two communities
    units = replace(job.backbone.quotient(parts, job.workers), sizes=parts.sizes.astype(float))
    component = units.components()[0]
    volume = np.bincount(component, units.degree)
    # Tiny components are gathered in one community, or their number would hide every level.
    tiny = (volume < TINY * volume.max())[component]
    units = units.within(np.where(tiny, -1 - np.arange(units.n, dtype=np.int32), component))
    levels = []
    for group in [component, *levels_within(units, component, 1, job.rng, job.workers)][::-1]:
        choice = _greatest(sp.csr_array((units.sizes, (owner, group))))[owner]
        linked = units.within(choice).contract(owner, k, job.workers).components()[0]
        union, count = renumber(np.where(tiny, 0, 1 + linked[owner]))
        # A level with a giant would look like the whole graph.
        sizes = np.bincount(union, units.sizes)
        if GROWTH * count <= k and GROWTH * sizes.max() <= sizes.sum():
            owner, k = union, count
            levels.append(parts.relabelled(owner[parts.clusters], k))
    return levels


def resumed_levels(job: Job, earlier: list[CoverLike], max_size: int | None) -> list[Memberships]:
    """Bring each `earlier` level up to date. Return none if a fresh search is due."""
    levels: list[Memberships] = []
    for cover in earlier[::-1]:
        warm = WarmStart.read(cover, job.nodes, None).without(job.isolated)
        with job.bar.extra_phase("search"):
            if not (found := resumed(job, warm)):
                return []
        if levels:
            levels.append(_holding(found.cover.memberships, levels[-1]))
        elif max_size:
            levels.append(_bounded(job, with_earlier_members(job, found.cover, warm), max_size))
        else:
            levels.append(found.cover.memberships)
    if levels and levels[-1].k > warm.cover.k:  # a graph that grows may need a new top
        levels += _unions(job, levels[-1], np.arange(levels[-1].k, dtype=np.int32))
    return levels[::-1]


def _bounded(job: Job, level: SoftCover, max_size: int) -> Memberships:
    return without_large(job, level, range(min(MIN_SIZE, max_size), max_size + 1)).memberships


def _holding(coarse: Memberships, fine: Memberships) -> Memberships:
    """Let each `fine` community lie in a `coarse` one, or be one itself if it touches none."""
    parents = _parents(fine, coarse)
    coarse = coarse.union(fine.relabelled(parents[fine.clusters], coarse.k))
    coarse = coarse.beside(fine.keeping(parents < 0))
    return coarse.keeping(coarse.originals)


def nested(
    job: Job, levels: list[Memberships], default: Outcome | None, max_size: int | None
) -> list[Record]:
    """Bound the finest level, and return the levels that differ enough, with their parents."""
    if max_size and levels[-1].sizes.max(initial=0) > max_size:
        pieces = _bounded(job, SoftCover.certain(levels[-1]), max_size)
        if GROWTH * levels[0].k > pieces.k:  # they replace the only level, so look for one above
            levels = _unions(job, pieces, np.arange(pieces.k, dtype=np.int32))[::-1]
        levels = [*levels, pieces]
    records: list[Record] = []
    for level in levels[::-1]:
        if records and GROWTH * level.k > records[-1].memberships.k:
            continue
        if default and level is default.fit.state.memberships:
            records.append(record(job, default))
        else:
            records.append(record(job, _measured(job, level)))
    for depth, (fine, coarse) in enumerate(pairwise(records)):
        parents = _parents(fine.memberships, coarse.memberships)
        records[depth] = replace(fine, parents=tuple(parents.tolist()))
    return records[::-1]


def _parents(fine: Memberships, coarse: Memberships) -> Indices:
    """Return for each community the smallest `coarse` one that holds most of it, or −1."""
    shared = sp.csr_array(fine.matrix().T @ coarse.matrix())
    shared.data += 1 / (1 + coarse.sizes[shared.indices])
    return _greatest(shared)


def _greatest(matrix: sp.csr_array) -> Indices:
    """Return the column of each row's greatest entry, or −1 if it has none."""
    matrix.sort_indices()
    return Memberships.from_matrix(matrix).labels(matrix.data)


def _measured(job: Job, level: Memberships) -> Outcome:
    """Return a level with its cut, and the alpha and beta that it has."""
    state = cut_kernel(job.graph, job.workers).fit(level)
    budget = Budget(len(job.nodes), level.k, level.total, int(np.count_nonzero(level.counts)))
    return Outcome(
        Fit(state, [state.objective], converged=True), level.k, budget.alpha, budget.beta
    )
