"""What vectors and kernels do at each stage of the pipeline."""

from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Reals
from nx_neo._neo.assignment import Prices
from nx_neo._neo.euclidean import Euclidean
from nx_neo._neo.iteration import Fit, iterate
from nx_neo._vectors.estimates import Estimate
from nx_neo._vectors.relaxing import relax
from nx_neo._vectors.seeding import kmeans_plus_plus
from nx_neo._vectors.space import Space

# Most steps of a run only creep, so many short trials cost less than a few whole runs.
_TRIAL_TOL = 0.001


@dataclass
class VectorMethod:
    """Plain NEO-K-Means from the `given` start, or else the best of `runs` from k-means++."""

    space: Space
    given: Memberships | Reals | None
    runs: int
    stopping: Stopping
    rng: np.random.Generator
    counting: Estimate
    _k: int = 0
    _seeds: list[Memberships] = field(default_factory=list)

    def start(self, least: int, most: int) -> int:
        """Draw the seeds of all runs now, so that no later stage can change them."""
        self._k = least
        if self.given is None:
            geometry = self.space.geometry
            self._seeds = [kmeans_plus_plus(geometry, least, self.rng) for _ in range(self.runs)]
        return least

    def estimate(self) -> tuple[int, int]:
        """Run k-means, and count the memberships beyond each point's first and the outliers."""
        partition = self.iterate(Budget.of(len(self.space.active), self._k, 0, 0))
        return self.counting.count(self.space.geometry, partition.state)

    def iterate(self, budget: Budget) -> Fit[Any]:
        """Refine the given start, or the seeds that do best in a short run."""
        if self.given is not None:
            return self.refine(self._given_start(self.given, budget.k), budget)
        if self.runs == 1:
            return self.refine(self._seeds[0], budget)
        geometry, brief = self.space.geometry, replace(self.stopping, tol=_TRIAL_TOL)
        trials = (iterate(geometry.fit, s, budget, brief, geometry.workers) for s in self._seeds)
        return self.refine(min(trials, key=attrgetter("objective")).state.memberships, budget)

    def relax(self, run: Fit[Any], budget: Budget) -> Memberships:
        """Solve the low-rank relaxation from `run`, and round it."""
        return relax(self.space.geometry, run.state, budget, self.rng)

    def refine(self, start: Memberships | Prices, budget: Budget) -> Fit[Any]:
        """Iterate from any start."""
        geometry = self.space.geometry
        return iterate(geometry.fit, start, budget, self.stopping, geometry.workers)

    def prefers(self, challenger: Fit[Any], holder: Fit[Any]) -> bool:
        """Tell whether `challenger` has the lower objective."""
        return challenger.objective < holder.objective

    def _given_start(self, given: Memberships | Reals, k: int) -> Memberships | Prices:
        geometry = self.space.geometry
        if isinstance(given, Memberships):
            return Memberships.from_matrix(given.matrix()[self.space.active])
        assert isinstance(geometry, Euclidean)
        return geometry.to_centers(given[:k]).prices(geometry.weights)
