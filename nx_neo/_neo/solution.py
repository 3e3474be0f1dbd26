"""From a refinement of the points that carry weight to memberships of all points."""

from dataclasses import dataclass
from typing import Generic

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.iteration import Fit, State


@dataclass(frozen=True)
class Solution(Generic[State]):
    """The best run, or None if all points are idle, with k, alpha and beta as used.

    The run has fewer than `k` clusters when there are too few memberships for it to fill them.
    """

    run: Fit[State] | None
    k: int
    alpha: float
    beta: float

    def strengths(self, active: Floats, idle: Mask, homes: Indices) -> sp.csr_array:
        """Return the n×k memberships of all points, with their strengths as stored values.

        `active` holds the strengths of the run's pairs. Idle points have strength 0, and take
        what is left of the budget: first the clusters that the run left out, then their `homes`,
        then the clusters after those.
        """
        n, k = len(idle), self.k
        points, clusters = np.empty(0, np.intp), np.empty(0, np.int32)
        filled = 0
        if self.run:
            found = self.run.state.memberships
            if not idle.any():
                return found.matrix(active)
            points, clusters, filled = np.flatnonzero(~idle)[found.points], found.clusters, found.k

        left = Budget.of(n, k, self.alpha, self.beta).total - len(points)
        lap, turn = np.divmod(np.arange(left), len(homes))
        homes = np.concatenate([np.arange(filled, k), homes[k - filled :]])
        pairs = np.concatenate(
            [pack(points, clusters), pack(np.flatnonzero(idle)[turn], (homes[turn] + lap) % k)]
        )
        values = np.concatenate([active, np.zeros(left)])
        return Memberships.from_pairs(pairs, n, k).matrix(values[np.argsort(pairs)])
