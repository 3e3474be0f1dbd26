"""The two budgets of NEO-K-Means, as whole numbers."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from nx_neo._core.memberships import Memberships

SLACK = 1e-9  # so that 0.29 × 100 counts as 29


@dataclass(frozen=True)
class Budget:
    """Exactly `total` memberships in `k` non-empty clusters, on `covered` or more of `n` points."""

    n: int
    k: int
    total: int
    covered: int

    @classmethod
    def of(cls, n: int, k: int, alpha: float, beta: float) -> Self:
        """Allow ⌊βn⌋ outliers, and n + ⌊αn + ½⌋ memberships or one for each other point if more."""
        covered = n - math.floor(beta * n + SLACK)
        return cls(n, k, max(n + math.floor(alpha * n + 0.5 + SLACK), covered), covered)

    @property
    def alpha(self) -> float:
        """The overlap that gives exactly this budget."""
        return (self.total - self.n) / self.n

    @property
    def beta(self) -> float:
        """The share of outliers that gives exactly this budget."""
        return (self.n - self.covered) / self.n

    def kept_by(self, memberships: Memberships) -> bool:
        """Tell whether `memberships` is a valid result."""
        return bool(
            memberships.total == self.total
            and np.count_nonzero(memberships.counts) >= self.covered
            and memberships.sizes.all()
        )

    def without(self, idle: int) -> Self:
        """Return what is left for the others once `idle` points of weight 0 are set aside.

        Those are the first outliers. Beyond the room for outliers, each takes one membership.
        """
        n = self.n - idle
        placed = max(self.covered - n, 0)
        total = min(self.total - placed, n * self.k)
        return type(self)(n, min(self.k, total), total, min(self.covered, n))
