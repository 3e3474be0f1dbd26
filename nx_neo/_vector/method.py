"""What vectors and kernels do at each stage of the pipeline."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np

from nx_neo._engine.budget import Budget
from nx_neo._engine.iteration import Run, Stopping, iterate
from nx_neo._engine.memberships import Memberships
from nx_neo._engine.selection import Prices
from nx_neo._geometry.euclidean import Euclidean
from nx_neo._typing import Reals
from nx_neo._vector.estimates import Estimate
from nx_neo._vector.relaxing import relax
from nx_neo._vector.seeding import kmeans_plus_plus
from nx_neo._vector.space import Space


@dataclass
class VectorMethod:
    """Plain NEO-K-Means from the `given` start, or else the best of `runs` from k-means++."""

    space: Space
    given: Memberships | Reals | None
    runs: int
    stopping: Stopping
    rng: np.random.Generator
    counting: Estimate = field(default_factory=Estimate)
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

    def iterate(self, budget: Budget) -> Run[Any]:
        """Refine each start, and keep the best."""
        starts = self._seeds if self.given is None else [self._given_start(budget.k)]
        return min((self.refine(start, budget) for start in starts), key=attrgetter("objective"))

    def relax(self, run: Run[Any], budget: Budget) -> Memberships:
        """Solve the low-rank relaxation from `run`, and round it."""
        return relax(self.space.geometry, run.state, budget, self.rng)

    def refine(self, start: Memberships | Prices, budget: Budget) -> Run[Any]:
        """Iterate from any start."""
        geometry = self.space.geometry
        return iterate(geometry.fit, start, budget, self.stopping, geometry.workers)

    def prefers(self, challenger: Run[Any], holder: Run[Any]) -> bool:
        """Tell whether `challenger` has the lower objective."""
        return challenger.objective < holder.objective

    def _given_start(self, k: int) -> Memberships | Prices:
        geometry, given = self.space.geometry, self.given
        if isinstance(given, Memberships):
            return Memberships.from_matrix(given.matrix()[self.space.active])
        assert given is not None
        assert isinstance(geometry, Euclidean)
        return geometry.to_centers(given[:k]).prices(geometry.weights)
