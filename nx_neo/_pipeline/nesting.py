"""The levels of a hierarchy, fitted around the default cover so that each lies in the one above."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.order import largest_first
from nx_neo._core.typing import Indices
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.objective import cut_kernel
from nx_neo._pipeline.draft import Draft
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.settle import Outcome, record, refine
from nx_neo._result.record import Record
from nx_neo._tree import choose
from nx_neo._tree.deepen import deepened
from nx_neo._tree.levels import GROWTH, coarser_levels, finer_levels
from nx_neo._tree.tree import Tree


class _Level(NamedTuple):
    cover: Memberships
    labels: Indices  # the community of each pair of the leaves, or −1


def nest(job: Job, tree: Tree, draft: Draft) -> list[Record]:
    """Return the levels from coarse to fine."""
    outcome = refine(job, draft)
    default, cover = record(job, outcome), outcome.fit.state.memberships
    if cover.k < 2 or cover.k != choose.default_k(tree):
        return [default]
    with job.bar.extra_phase("levels"):
        middle = _Level(cover, choose.by_default(tree)[tree.tip[tree.leaves.chosen]])
        levels = [*reversed(list(_coarser(job, tree, middle))), middle, *_finer(job, tree, middle)]
        records = [default if level is middle else _measured(job, level.cover) for level in levels]
    orders = [largest_first(level.cover.matrix()) for level in levels]
    for depth in range(1, len(levels)):
        coarse, fine = levels[depth - 1 : depth + 1]
        kept = fine.labels >= 0
        parents = of_groups(fine.labels[kept], coarse.labels[kept], fine.cover.k)[orders[depth]]
        places = np.argsort(orders[depth - 1])
        records[depth] = replace(records[depth], parents=tuple(places[parents].tolist()))
    return records


def _coarser(job: Job, tree: Tree, level: _Level) -> Iterator[_Level]:
    """Yield ever coarser levels. The tree gives their k, and the cut beats its greedy merges."""
    if not (cuts := coarser_levels(tree)):
        return
    graph, cover, labels = tree.graph, level.cover, level.labels
    # Outliers go with their nearest community, which they may be all that links to another.
    nearest = graph.nearest(cover.labels(np.ones(cover.total)), cover.k)
    cover = cover.union(Memberships.from_labels(nearest, cover.k))
    sizes = sum_by(cover.clusters, 1 / cover.counts[cover.points], cover.k)
    units = replace(graph.quotient(cover, job.workers), sizes=sizes)
    for cut in cuts:
        k = int(cut.max()) + 1
        if GROWTH * (k + (cut < 0).any()) > cover.k:
            continue
        groups = multilevel(units, k, job.rng, job.workers)
        # The small components that it leaves out are gathered in one community.
        parents, k = renumber(groups.labels(np.ones(groups.total)) + 1)
        if GROWTH * k <= cover.k:
            cover, labels = cover.relabelled(parents[cover.clusters], k), parents[labels]
            units = units.contract(parents, k, job.workers)
            yield _Level(cover, labels)


def _finer(job: Job, tree: Tree, level: _Level) -> Iterator[_Level]:
    """Yield ever finer levels. A member that NEO-K-Means has moved is in none of them."""
    tree = deepened(tree, tree.size[: tree.leaves.k] >= 2 * job.sizes.start, job.rng, job.workers)
    leaves, tips = tree.leaves.memberships, tree.tip[tree.leaves.chosen]
    stayed = level.cover.holds(leaves.points, level.labels)
    for labels in finer_levels(tree):
        labels = np.where(stayed, labels[tips], -1)
        cover = leaves.relabelled(labels, int(labels.max()) + 1)
        kept = cover.sizes >= job.sizes.start
        if np.count_nonzero(kept) >= GROWTH * level.cover.k:
            numbers = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
            level = _Level(cover.keeping(kept), numbers[labels])
            stayed &= level.labels >= 0
            yield level


def _measured(job: Job, level: Memberships) -> Record:
    """Return a level with its strengths, its cut, and the alpha and beta that it has."""
    state = cut_kernel(job.graph, job.workers).fit(level)
    budget = Budget(len(job.nodes), level.k, level.total, int(np.count_nonzero(level.counts)))
    fit = Fit(state, [state.objective], converged=True)
    return record(job, Outcome(fit, level.k, budget.alpha, budget.beta))
