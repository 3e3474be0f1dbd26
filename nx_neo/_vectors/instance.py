"""The checked input of the public solvers, and what a solution of it means for all rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._input.arguments import Request, real_number, whole_number
from nx_neo._input.communities import read_start
from nx_neo._input.vectors import read_kernel, read_weights
from nx_neo._vectors.space import Rows, Space

_SLACK = 1e-9  # so that rounding in (1 + α)n refuses nothing


@dataclass(frozen=True, eq=False)
class Instance:
    """A relaxation on the n rows of positive weight, with budgets that are not rounded.

    Solvers work on V = W^(−½)·Y, or on VVᵀ, which do not depend on the unit of the weights.
    """

    space: Space
    k: int
    alpha: float
    beta: float

    @classmethod
    def checked(cls, K: Any, k: object, alpha: object, beta: object, sample_weight: Any) -> Self:
        """Read the arguments, and refuse those that leave the relaxation without a solution."""
        k = whole_number("k", k, 1)
        alpha, beta = real_number("alpha", alpha), real_number("beta", beta, 0)
        matrix = read_kernel(K, "K")
        weights = read_weights(sample_weight, matrix.shape[0])
        Request.checked(len(weights), k, alpha, beta)
        instance = cls(Rows(matrix, weights, "precomputed", None).space(Workers()), k, alpha, beta)
        if k > instance.n:
            raise ValueError(
                f"k must be at most the number of rows of positive weight, {instance.n}, not {k}"
            )
        if instance.total < k - _SLACK:
            raise ValueError(
                f"alpha={alpha} leaves {instance.total:.6g} memberships, too few for k={k} "
                "clusters: raise alpha or lower k"
            )
        return instance

    @property
    def kernel(self) -> Any:
        """The dense or sparse kernel of the n rows."""
        return self.space.geometry

    @property
    def weights(self) -> Floats:
        """Their weights."""
        return self.space.geometry.weights

    @property
    def diagonal(self) -> Floats:
        """Their w_i·K_ii."""
        return np.asarray(self.kernel.diagonal)

    @property
    def n(self) -> int:
        """Their number."""
        return len(self.weights)

    @property
    def n_rows(self) -> int:
        """The number of all rows, idle ones included."""
        return self.n + self.space.idle

    @property
    def covered(self) -> float:
        """How many of the n rows must be covered. Idle rows are the first outliers."""
        return min((1 - self.beta) * self.n_rows, self.n)

    @property
    def total(self) -> float:
        """The memberships of the n rows, once each idle row that is no outlier has taken one."""
        return min(self.covered + (self.alpha + self.beta) * self.n_rows, self.n * self.k)

    @property
    def budget(self) -> Budget:
        """The budgets of a clustering of the n rows."""
        return Budget.of(self.n_rows, self.k, self.alpha, self.beta).without(self.space.idle)

    def read_start(self, init: Any) -> Memberships:
        """Return the caller's clusters on the n rows, with none left empty."""
        clusters = read_start(init, range(self.n_rows), self.k, "the rows of K").matrix()
        return Memberships.from_matrix(clusters[self.space.active]).resized(self.k)

    def multiply(self, V: Floats) -> Floats:
        """Return W^½·K·W^½·V."""
        roots = np.sqrt(self.weights)[:, None]
        return np.asarray(roots * (self.kernel.matrix @ (roots * V)))

    def counts(self, V: Floats) -> Floats:
        """Return f = W⁻¹YYᵀe."""
        roots = np.sqrt(self.weights)
        return np.asarray(V @ (roots @ V) / roots)

    def infeasibility(self, trace: float, f: Floats) -> float:
        """Return the largest violation of a constraint, with the sums of f and g taken per row."""
        violations = (
            abs(trace - self.k),
            abs(f.sum() - self.total) / self.n,
            (self.covered - np.minimum(f, 1).sum()) / self.n,
            f.max() - self.k,
        )
        return float(max(violations))

    def all_counts(self, f: Floats) -> Floats:
        """Return f for all rows: the idle ones share what is left of the budget."""
        left = max((1 + self.alpha) * self.n_rows - self.total, 0)
        counts = np.full(self.n_rows, left / max(self.space.idle, 1))
        counts[self.space.active] = f
        return counts
