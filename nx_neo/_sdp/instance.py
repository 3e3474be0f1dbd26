"""What the solvers that run to convergence are given."""

from dataclasses import dataclass

import numpy as np

from nx_neo._core.typing import Floats
from nx_neo._sdp.problem import DenseOperator


@dataclass(frozen=True, eq=False)
class Instance:
    """`total` memberships in `k` clusters, on `covered` points or more; neither is rounded.

    Solvers work on V = W^(−½)·Y, or on VVᵀ, which do not depend on the unit of the weights.
    """

    kernel: DenseOperator
    k: int
    total: float
    covered: float

    @property
    def n(self) -> int:
        """The number of points."""
        return len(self.kernel.weights)

    def counts(self, V: Floats) -> Floats:
        """Return f = W⁻¹YYᵀe."""
        roots = np.sqrt(self.kernel.weights)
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
