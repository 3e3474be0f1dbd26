"""LRSDP for vectors and kernels, on a part of the problem when all of it would cost too much."""

from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Indices
from nx_neo._neo._euclidean import first_members
from nx_neo._neo.assignment import select
from nx_neo._neo.iteration import Clustering
from nx_neo._neo.sparse import SparseKernel
from nx_neo._sdp.initialise import relax_densely, relax_on_support
from nx_neo._vectors.search import TRIAL_TOL, clearly_lower, refine, sample_size

_STEPS = 40  # of the solver; with more, the refined objective ended no lower
# Of more clusters, so many neighbouring ones are relaxed. That still lowers the objective by 0.6%
# on uniform rows with k = 100.
_MOST_CLUSTERS = 64
_MOST_CELLS = 1 << 18  # of Y: 64 rows for each of the most clusters
_SUPPORT_PER_MEMBERSHIP = 4  # the entries of Y that are kept for a sparse kernel, to bound the time


def relax(
    geometry: Any, state: Clustering, budget: Budget, rng: np.random.Generator
) -> Memberships | None:
    """Return a start for the iteration. It keeps the budget only if all rows took part.

    Refining all rows again is costly, so return None if a sample gains nothing.
    """
    start = state.memberships
    if isinstance(geometry, SparseKernel):  # a sample of it would have hardly any entries
        n, k = budget.n, budget.k
        roomy = Budget(n, k, min(_SUPPORT_PER_MEMBERSHIP * max(budget.total, n), n * k), n)
        support = start.union(select(state.prices(), roomy, geometry.workers))
        return relax_on_support(geometry, start, support, budget, _STEPS)
    most = min(sample_size(geometry, budget.k), _MOST_CELLS // min(budget.k, _MOST_CLUSTERS))
    if budget.k <= _MOST_CLUSTERS and budget.n <= most:
        return relax_densely(geometry, start, budget, _STEPS, geometry.workers)

    leaders = first_members(start)
    clusters = _neighbouring_clusters(geometry, leaders, rng)
    table = start.matrix()[:, clusters]
    pool = (
        np.arange(budget.n) if len(clusters) == budget.k else np.flatnonzero(np.diff(table.indptr))
    )
    sample = rng.choice(pool, min(most, len(pool)), replace=False)
    rows = np.union1d(sample, leaders[clusters])
    part = Memberships.from_matrix(table[rows])
    shared = Budget(part.n, part.k, part.total, int(np.count_nonzero(part.counts)))
    few, brief = geometry.subset(rows), Stopping(_STEPS, TRIAL_TOL)
    plain = refine(few, part, shared, brief)
    fit = refine(few, relax_densely(few, part, shared, _STEPS, geometry.workers), shared, brief)
    if not clearly_lower(fit, plain):
        return None
    part = fit.state.memberships
    untouched = start.pairs[~np.isin(start.clusters, clusters)]
    relaxed = pack(rows[part.points], clusters[part.clusters])
    return Memberships.from_pairs(np.concatenate([untouched, relaxed]), budget.n, budget.k)


def _neighbouring_clusters(geometry: Any, leaders: Indices, rng: np.random.Generator) -> Indices:
    """Return the clusters whose `leaders` are nearest to a random one of them, in order."""
    distances = geometry.to_points(rng.choice(leaders, 1))
    squared = np.concatenate(geometry.workers.map(distances.squared, distances.blocks))[leaders, 0]
    return np.sort(np.argsort(squared, kind="stable")[:_MOST_CLUSTERS]).astype(np.int32)
