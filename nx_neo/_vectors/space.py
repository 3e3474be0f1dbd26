"""From the caller's rows to a geometry, and from a clustering of it back to all rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask, Reals
from nx_neo._core.zero_weight import put_back, set_aside
from nx_neo._neo.assignment import Prices
from nx_neo._neo.distances import Geometry, mean_operator, member_distances
from nx_neo._neo.euclidean import Euclidean, binary_exponent, euclidean, scaled
from nx_neo._neo.kernel import kernel_geometry
from nx_neo._vectors.sample import marked
from nx_neo._vectors.survey import survey

_PLAIN_EXPONENT = 100  # scaling takes a copy, so a kernel within 2^±100 is left as it is


def embed(
    X: Any, sample_weight: Floats, kernel: str, gamma: float | None, workers: Workers
) -> "Space":
    """Build the geometry, scaled by powers of two so that no product overflows."""
    exponent = binary_exponent(sample_weight[:, None], workers)
    weights = np.ldexp(sample_weight, -exponent)
    if kernel == "precomputed":
        return _of_kernel(X, weights, exponent, workers)
    vectors = euclidean(X, weights, workers)
    if kernel == "rbf":
        return Space(
            kernel_geometry(_gaussian(vectors, gamma), weights, workers), exponent, vectors
        )
    return Space(vectors, exponent + 2 * vectors.exponent)


def _of_kernel(K: Any, weights: Floats, exponent: int, workers: Workers) -> "Space":
    if abs(size := binary_exponent(K, workers)) > _PLAIN_EXPONENT:
        K, exponent = scaled(K, -size), exponent + size
    return Space(kernel_geometry(K, weights, workers), exponent)


def _gaussian(vectors: Euclidean, gamma: float | None) -> Floats:
    """Return exp(−gamma·‖x − y‖²) for all pairs; by default gamma is 1 over the total variance."""
    n = len(vectors.weights)
    if gamma is None:
        rate = 1 / (_variance(vectors) or 1)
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


def _variance(vectors: Euclidean) -> float:
    """Return the total variance without the stray rows, one of which could flatten the kernel."""
    vectors = vectors.subset(marked(vectors.weights > 0))
    labels = np.zeros(len(vectors.weights), np.int32)
    labels[survey(vectors, 1, np.random.default_rng(0)).strays] = -1
    scatter = vectors.fit(Memberships.from_labels(labels, 1)).objective
    return scatter / float(vectors.weights[labels == 0].sum())


@dataclass(frozen=True, eq=False)
class Space:
    """The geometry of all rows. Its objectives times 2^exponent are the caller's."""

    whole: Geometry[Any]
    exponent: int
    vectors: Euclidean | None = None  # those behind a Gaussian kernel
    far: Indices | None = None  # rows that count as if their weight were 0

    @cached_property
    def zero_weight(self) -> Mask:
        """The rows that stay out of the search."""
        zero_weight: Mask = np.equal(self.whole.weights, 0)
        if self.far is not None:
            zero_weight[self.far] = True
        return zero_weight

    def must_set_aside(self, outliers: Mask, budget: Budget) -> bool:
        """Tell whether weights could keep the `outliers` in, although `budget` has no use for them.

        The objective leaves out a heavy row that is near sooner than a light one that is far.
        """
        rest = budget.without(self.n_zero_weight + int(outliers.sum()))
        spared = rest.total == budget.total and rest.n >= budget.k
        return bool(spared and outliers.any() and np.ptp(self.geometry.weights))

    def without(self, outliers: Mask) -> "Space":
        """Keep the marked rows of `geometry` out of the search too, as the first outliers."""
        return replace(self, far=marked(~self.zero_weight)[outliers])

    @property
    def n_zero_weight(self) -> int:
        """Their number."""
        return int(np.count_nonzero(self.zero_weight))

    @cached_property
    def geometry(self) -> Geometry[Any]:
        """The geometry of the other rows."""
        if not self.n_zero_weight:
            return self.whole
        return self.whole.subset(marked(~self.zero_weight))

    @property
    def surveyed(self) -> Geometry[Any]:
        """Where gaps between those rows show. Under a Gaussian kernel no distance exceeds √2."""
        if self.vectors is None:
            return self.geometry
        return self.vectors.subset(marked(~self.zero_weight))

    def start_from(self, given: Memberships | Reals | None, k: int) -> Memberships | Prices | None:
        """Turn the caller's clusters or centres into a start for `k` clusters of `geometry`."""
        if given is None:
            return None
        if isinstance(given, Memberships):
            return set_aside(given, self.zero_weight)
        assert isinstance(self.geometry, Euclidean)
        return self.geometry.to_centers(given[:k]).prices(self.geometry.weights)

    def result(
        self, fit: Fit[Any], k: int, alpha: float, beta: float, dtype: DTypeLike
    ) -> dict[str, Any]:
        """Return what a `Cover` holds: all rows, in the caller's units and with `dtype` centres."""
        strength = self._strength(fit.state, Budget.of(len(self.zero_weight), k, alpha, beta))
        centers = self._centers(fit.state, strength)
        with np.errstate(over="ignore"):
            history = np.ldexp(fit.history, self.exponent).tolist()
        return {
            "strength": strength,
            "history": history,
            "converged": fit.converged,
            "alpha": alpha,
            "beta": beta,
            "centers": None if centers is None else centers.astype(dtype, copy=False),
        }

    def _strength(self, state: Any, budget: Budget) -> sp.csr_array:
        """Return the memberships of all rows, as `Cover.strength` describes them."""
        memberships = state.memberships
        squared = member_distances(self.geometry, state)
        shares, _ = mean_operator(memberships, self.geometry.weights)
        typical = np.bincount(memberships.clusters, shares.data * squared)[memberships.clusters]
        strength = np.ones_like(squared)
        np.divide(typical, typical + squared, out=strength, where=squared > 0)
        return put_back(memberships, strength, self.zero_weight, self._nearest(memberships), budget)

    def _centers(self, state: Any, strength: sp.csr_array) -> Floats | None:
        """Return the means of vectors. A cluster of rows of weight 0 gets their plain mean."""
        if not isinstance(self.whole, Euclidean):
            return None
        centers = self.whole.centers(state)
        if len(centers) == strength.shape[1]:
            return centers
        placed = Memberships.from_matrix(strength)
        plain = replace(self.whole, weights=np.ones(placed.n)).fit(placed)
        return np.concatenate([centers, self.whole.centers(plain)[len(centers) :]])

    def _nearest(self, found: Memberships) -> Indices:
        """Return the nearest mean of each row of weight 0."""
        if not self.n_zero_weight:
            return np.empty(0, np.int32)
        state = self.whole.fit(found.at_points(~self.zero_weight))
        return self.whole.to_means(state).nearest(self.whole.workers)[0][self.zero_weight]
