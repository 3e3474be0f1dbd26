"""The levels of a hierarchy, fitted around the default cover so that each lies in the one above."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.memberships import Memberships
from nx_neo._core.order import largest_first
from nx_neo._core.typing import Indices
from nx_neo._cut.objective import cut_kernel
from nx_neo._pipeline.finish import Outcome, record
from nx_neo._pipeline.job import Job
from nx_neo._result.record import Record
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.evidence import saving
from nx_neo._tree.tree import Tree

GROWTH = 1.5  # of k from a level to the next, at least; any less would look the same


class _Step(NamedTuple):
    """A coarser level, and for each community of the finer one the community that holds it."""

    coarse: Memberships
    parents: Indices


def nest(job: Job, outcome: Outcome) -> list[Record]:
    """Return the levels from coarse to fine."""
    cover, records = outcome.fit.state.memberships, [record(job, outcome)]
    with job.bar.extra_phase("levels"):
        for coarse, parents in _coarser(job, cover):
            places = np.argsort(largest_first(coarse.matrix()))
            parents = places[parents[largest_first(cover.matrix())]]
            records[0] = replace(records[0], parents=tuple(parents.tolist()))
            records.insert(0, _measured(job, coarse))
            cover = coarse
    return records


def _coarser(job: Job, cover: Memberships) -> Iterator[_Step]:
    while cover.k > 2:
        units = job.backbone.of_communities(cover, job.workers)
        tree = Tree.agglomerate(units)
        values = branch_values(tree)
        values[: tree.tips] = 0
        parents = tree.partition(most_valuable(tree, values))
        k = int(parents.max()) + 1
        units = replace(units, edge_weight=units.edge_weight)
        if (
            GROWTH * k > cover.k
            or saving(units, parents, units.components()[0], job.workers).sum() <= 0
        ):
            return
        cover = cover.relabelled(parents[cover.clusters], k)
        yield _Step(cover, parents)


def _measured(job: Job, level: Memberships) -> Record:
    """Return a level with its strengths, its cut, and the alpha and beta that it has."""
    state = cut_kernel(job.graph, job.workers).fit(level)
    budget = Budget(len(job.nodes), level.k, level.total, int(np.count_nonzero(level.counts)))
    fit = Fit(state, [state.objective], converged=True)
    return record(job, Outcome(fit, level.k, budget.alpha, budget.beta))
