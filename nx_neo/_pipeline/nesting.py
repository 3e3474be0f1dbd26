"""The levels of a hierarchy, fitted around the default cover so that each lies in the one above."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Indices
from nx_neo._cut.objective import cut_kernel
from nx_neo._pipeline.finish import Outcome, record
from nx_neo._pipeline.job import MIN_SIZE, Job
from nx_neo._pipeline.sizes import without_large
from nx_neo._result.record import Record
from nx_neo._tree.default import TINY
from nx_neo._tree.levels import levels_within
from nx_neo._tree.scales import parts_of

GROWTH = 1.5  # of k from a level to the next, at least; any less would look the same


def nest(job: Job, outcome: Outcome) -> list[Record]:
    """Return the levels from coarse to fine."""
    default = outcome.fit.state.memberships
    with job.bar.extra_phase("levels"):
        levels = _spaced([default, *_coarser(job, default)])[::-1]
        levels += _spaced([default, *_finer(job, default)])[1:]
        records = [
            record(job, outcome) if level is default else _measured(job, level) for level in levels
        ]
    for depth, (coarse, fine) in enumerate(pairwise(records), 1):
        parents = _parents(fine.memberships, coarse.memberships)
        records[depth] = replace(fine, parents=tuple(parents.tolist()))
    return records


def _coarser(job: Job, cover: Memberships) -> list[Memberships]:
    """Return unions of the communities, from fine to coarse."""
    if cover.k < 3:
        return []
    units = job.backbone.of_communities(cover, job.workers)
    component = units.components()[0]
    volume = np.bincount(component, units.degree)
    # Tiny components are gathered in one community, or their number would hide every coarser level.
    tiny = (volume < TINY * volume.max())[component]
    block = renumber(np.where(tiny, 0, component + 1))[0]
    units = replace(units.keeping(~units.by_entry(tiny)), sizes=units.sizes)
    found = levels_within(units, block, MIN_SIZE, job.rng, job.workers)
    if volume.sum() >= GROWTH * volume.max():
        found.insert(0, block)
    cover = cover.union(
        Memberships.from_labels(
            job.backbone.nearest(cover.labels(np.ones(cover.total)), cover.k), cover.k
        )
    )
    return [
        cover.relabelled(labels[cover.clusters], int(labels.max()) + 1) for labels in found[::-1]
    ]


def _finer(job: Job, cover: Memberships) -> list[Memberships]:
    """Return parts of the communities, from coarse to fine."""
    inside = job.backbone.induced(cover, job.workers)
    owner = np.repeat(np.arange(cover.k, dtype=np.int32), cover.sizes)
    found = levels_within(inside, owner, MIN_SIZE, job.rng, job.workers)
    levels = [parts_of(cover, labels) for labels in found]
    return [level.keeping(level.originals) for level in levels]


def _spaced(levels: list[Memberships]) -> list[Memberships]:
    """Keep the first level, and each whose k differs enough from the last that was kept."""
    kept = levels[:1]
    for level in levels[1:]:
        if max(level.k, kept[-1].k) >= GROWTH * min(level.k, kept[-1].k):
            kept.append(level)
    return kept


def _parents(fine: Memberships, coarse: Memberships) -> Indices:
    """Return for each community the `coarse` one that holds most of it, or −1; of several, the least."""
    shared = (fine.matrix().T @ coarse.matrix()).tocsr().sorted_indices()
    pairs = Memberships.from_matrix(shared)
    return pairs.labels(shared.data + 1 / (1 + coarse.sizes[pairs.clusters]))


def _measured(job: Job, level: Memberships) -> Record:
    """Return a level with its strengths, its cut, and the alpha and beta that it has."""
    state = cut_kernel(job.graph, job.workers).fit(level)
    budget = Budget(len(job.nodes), level.k, level.total, int(np.count_nonzero(level.counts)))
    fit = Fit(state, [state.objective], converged=True)
    return record(job, Outcome(fit, level.k, budget.alpha, budget.beta))
