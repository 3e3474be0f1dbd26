"""From a refinement of the points that carry weight to memberships of all points."""

from dataclasses import dataclass
from typing import Generic

import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._core.zero_weight import put_back
from nx_neo._neo.iteration import State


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
        found = self.run.state.memberships if self.run else Memberships.empty()
        budget = Budget.of(len(idle), self.k, self.alpha, self.beta)
        return put_back(found, active, idle, homes, budget)
