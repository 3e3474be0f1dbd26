"""Near copies. With much overlap to spend, the lowest objective repeats the tightest cluster."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.memberships import NEAR_COPY, Memberships
from nx_neo._core.typing import Indices, Reals
from nx_neo._core.warnings import warn
from nx_neo._neo.assignment import Prices, select
from nx_neo._neo.distances import Geometry
from nx_neo._neo.iteration import descend

# Clusters that are heading for one place are parted at this. At 0.9 they end as all but copies, and
# at 0.5 fair overlaps are barred too.
_ALIKE = 0.7


def near_copies(memberships: Memberships, limit: float = NEAR_COPY) -> sp.csr_array:
    """Return a k×k matrix with an entry for each two clusters that are nearly the same."""
    met = memberships.similarities(memberships)
    alike = (met.data > limit) & (met.row != met.col)
    return sp.csr_array((alike[alike], (met.row[alike], met.col[alike])), met.shape)


def warn_of_copies(memberships: Memberships, k: int, alpha: float, beta: float) -> None:
    """Warn if some clusters are near copies, in the words used for graphs."""
    if count := np.count_nonzero(np.diff(near_copies(memberships).indptr)):
        warn(
            f"with k={k}, alpha={alpha:.4g} and beta={beta:.4g}, some communities ({count:,}) are "
            "near copies of others: lower alpha or k"
        )


def refine_apart(
    geometry: Geometry[Any], partition: Any, budget: Budget, stopping: Stopping
) -> Fit[Any]:
    """Run NEO-K-Means from a partition, and keep its clusters from becoming near copies.

    Two that grow alike are barred from the rows that are nearest to each other's first mean. A step
    that this does not mend ends the run.
    """
    if partition.memberships.k != budget.k:  # there were fewer rows than clusters
        partition = geometry.fit(partition.memberships.resized(budget.k))
    homes, _ = geometry.to_means(partition).nearest(geometry.workers)
    barred = sp.csr_array((budget.k, budget.k), dtype=bool)

    def assign(state: Any) -> tuple[Any, bool]:
        nonlocal barred
        while True:
            chosen = select(_prices(geometry, state, barred, homes), budget, geometry.workers)
            copies = near_copies(chosen, _ALIKE)
            if not (copies > barred).nnz:
                return geometry.fit(chosen), not near_copies(chosen).nnz
            barred = barred + copies

    def step(state: Any) -> Any:
        moved, distinct = assign(state)
        return moved if distinct else state

    return descend(assign(partition)[0], step, stopping)


def _prices(geometry: Geometry[Any], state: Any, barred: sp.csr_array, homes: Indices) -> Prices:
    """Price the barred pairs above all others, for a budget that cannot do without them."""
    distances = geometry.to_means(state)

    def products(start: int, stop: int) -> Reals:
        table = distances.products(start, stop).copy()
        table[barred[homes[start:stop]].nonzero()] = np.finfo(table.dtype).min / 8
        return table

    return replace(distances, products=products).prices(geometry.weights)
