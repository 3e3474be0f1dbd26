"""The caller's rows as a geometry, with the rows of weight 0 set aside."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Reals
from nx_neo._core.warnings import warn
from nx_neo._input.arguments import real_number
from nx_neo._input.memory import check_fits
from nx_neo._input.vectors import check_kernel_fits, read_kernel, read_vectors, read_weights
from nx_neo._neo.distances import Geometry, mean_operator, member_distances
from nx_neo._neo.euclidean import Euclidean, binary_exponent, euclidean
from nx_neo._neo.kernel import kernel_geometry
from nx_neo._neo.solution import Solution
from nx_neo.cover import Cover

Kernel: TypeAlias = str | Callable[[Any, Any], Any]

_PLAIN_EXPONENT = 100  # scaling takes a copy, so a kernel within 2^±100 is left as it is


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked input. `X` is the kernel matrix if that is precomputed, and otherwise the vectors."""

    X: Any
    weights: Floats
    kernel: Kernel
    gamma: float | None

    @classmethod
    def checked(cls, X: Any, sample_weight: Any, kernel: Kernel, gamma: object) -> Self:
        """Refuse bad input, and a kernel too large to build."""
        if not callable(kernel) and not (
            isinstance(kernel, str) and kernel in ("linear", "rbf", "precomputed")
        ):
            raise (ValueError if isinstance(kernel, str) else TypeError)(
                'kernel must be "linear", "rbf", "precomputed" (with the matrix as X) or a '
                f"function kernel(X, X), not {kernel!r}"
            )
        if gamma is not None:
            if kernel != "rbf":
                raise ValueError(f'gamma={gamma!r} has no effect unless kernel="rbf": leave it out')
            if (gamma := real_number("gamma", gamma)) <= 0:
                raise ValueError(f"gamma must be a positive number or None, not {gamma!r}")
        matrix = read_kernel(X, "X") if kernel == "precomputed" else read_vectors(X, "X")
        n = matrix.shape[0]
        weights = read_weights(sample_weight, n)
        if kernel != "linear" and not (kernel == "precomputed" and sp.issparse(matrix)):
            check_kernel_fits(n, 0 if weights.all() else int(np.count_nonzero(weights)))
        return cls(matrix, weights, kernel, gamma)

    def check_clusters(self, k: int) -> None:
        """Refuse `k` centres that cannot fit in memory, and warn if some must coincide."""
        if self.kernel == "linear":
            d = self.X.shape[1]
            check_fits(32 * k * d, f"k={k:,} centres of {d:,} features", "lower k or drop features")
        seen = set()
        for row in np.flatnonzero(self.weights):
            seen.add(hash(self._bytes_of(int(row))))
            if len(seen) == k:
                return
        which = "" if self.weights.all() else " of positive weight"
        warn(
            f"X has only {len(seen)} distinct row{'s' * (len(seen) > 1)}{which}, so some of the "
            f"k={k} clusters are copies or arbitrary: lower k"
        )

    def space(self, workers: Workers) -> "Space":
        """Build the geometry, scaled by powers of two so that no product overflows."""
        exponent = binary_exponent(self.weights[:, None], workers)
        weights = np.ldexp(self.weights, -exponent)
        if self.kernel == "linear":
            vectors = euclidean(self.X, weights, workers)
            return Space(self, vectors, exponent + 2 * vectors.exponent)
        if callable(self.kernel):
            K = self._called(self.kernel)
        elif self.kernel == "rbf":
            K = _gaussian(euclidean(self.X, weights, workers), self.gamma)
        else:
            K = self.X
        if abs(size := binary_exponent(K, workers)) > _PLAIN_EXPONENT:
            exponent += size
            K = (
                sp.csr_array((np.ldexp(K.data, -size), K.indices, K.indptr), K.shape)
                if isinstance(K, sp.csr_array)
                else np.ldexp(K, -size)
            )
        return Space(self, kernel_geometry(K, weights, workers), exponent)

    def _bytes_of(self, row: int) -> bytes:
        if isinstance(self.X, sp.csr_array):
            span = slice(*self.X.indptr[row : row + 2])
            return self.X.indices[span].tobytes() + self.X.data[span].tobytes()
        return bytes((self.X[row] + 0).tobytes())  # adding 0 turns -0.0 into 0.0

    def _called(self, kernel: Callable[[Any, Any], Any]) -> Floats | sp.csr_array:
        X = self.X.copy()
        n = X.shape[0]
        K = kernel(X, X)
        if np.shape(K) != (n, n):
            raise ValueError(
                f"kernel(X, X) must return the {n}×{n} matrix of all pairs of rows, "
                f"but its shape is {np.shape(K)}"
            )
        return read_kernel(K, "kernel(X, X)")


def _gaussian(vectors: Euclidean, gamma: float | None) -> Floats:
    """Return exp(−gamma·‖x − y‖²) for all pairs; by default gamma is 1 over the total variance."""
    n = len(vectors.weights)
    if gamma is None:
        scatter = vectors.fit(
            Memberships.from_labels(np.where(vectors.weights, 0, -1), 1)
        ).objective
        rate = float(vectors.weights.sum()) / scatter if scatter else 1.0
    else:
        with np.errstate(over="ignore"):
            rate = float(np.ldexp(gamma, 2 * vectors.exponent))
    rate = min(rate, 1e290)  # as good as infinite, and still 0 at distance 0
    K, distances = np.empty((n, n)), vectors.to_points(np.arange(n, dtype=np.int32))

    def fill(start: int, stop: int) -> None:
        np.exp(-rate * np.maximum(distances.squared(start, stop), 0), out=K[start:stop])

    vectors.workers.map(fill, distances.blocks)
    np.fill_diagonal(K, 1)
    return K


@dataclass(frozen=True, eq=False)
class Space:
    """The geometry of all rows. Its objectives times 2^exponent are the caller's."""

    rows: Rows
    whole: Geometry[Any]
    exponent: int

    @cached_property
    def active(self) -> Indices:
        """The rows that carry weight."""
        return np.flatnonzero(self.whole.weights).astype(np.int32)

    @property
    def idle(self) -> int:
        """The number of rows of weight 0."""
        return len(self.whole.weights) - len(self.active)

    @cached_property
    def geometry(self) -> Geometry[Any]:
        """The geometry of the rows that carry weight."""
        return self.whole.subset(self.active) if self.idle else self.whole

    def cover(self, solution: Solution[Any]) -> Cover:
        """Place the idle rows, and return to the caller's units."""
        run, n = solution.run, len(self.whole.weights)
        assert run, "some row has weight"
        idle = self.whole.weights == 0
        strength = solution.strengths(
            self._strengths(run.state), idle, self._homes(run.state)[idle]
        )
        with np.errstate(over="ignore"):
            history = np.ldexp(run.history, self.exponent).tolist()
        return Cover._build(
            range(n),
            strength,
            history=history,
            converged=run.converged,
            alpha=solution.alpha,
            beta=solution.beta,
            centers=self._centers(run.state, strength),
        )

    def _strengths(self, state: Any) -> Floats:
        memberships = state.memberships
        squared = member_distances(self.geometry, state)
        shares, _ = mean_operator(memberships, self.geometry.weights)
        typical = np.bincount(memberships.clusters, shares.data * squared)[memberships.clusters]
        strengths = np.ones_like(squared)
        np.divide(typical, typical + squared, out=strengths, where=squared > 0)
        return strengths

    def _homes(self, state: Any) -> Indices:
        """Return the nearest mean of each idle row, at its place among all rows."""
        n, found = len(self.whole.weights), state.memberships
        if not self.idle:
            return np.zeros(n, np.int32)
        spread = Memberships.from_pairs(pack(self.active[found.points], found.clusters), n, found.k)
        return self.whole.to_means(self.whole.fit(spread)).nearest(self.whole.workers)

    def _centers(self, state: Any, strength: Any) -> Reals | None:
        if not isinstance(self.whole, Euclidean):
            return None
        centers = self.whole.centers(state)
        if len(centers) < strength.shape[1]:  # clusters of idle rows alone get their plain mean
            placed = Memberships.from_matrix(strength)
            plain = replace(self.whole, weights=np.ones(placed.n)).fit(placed)
            centers = np.concatenate([centers, self.whole.centers(plain)[len(centers) :]])
        X = self.rows.X
        return centers.astype(X.dtype)
