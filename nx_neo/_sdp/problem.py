"""The low-rank relaxation over a chosen set of (point, cluster) pairs.

The unknown is u = W⁻¹Y, as a flat vector over those pairs, ordered by cluster. With t the weighted
column sums of u, a pair's share of a membership is u_ij·t_j, and f adds those up by point. Weights
are divided by their mean, which changes neither the objective nor f.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import BLOCK_WORK, Workers, even_blocks, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.sparse import SparseKernel
from nx_neo._sdp._passes import Columns
from nx_neo._sdp._product import Restriction

# Building a block of the product costs a pass over all n points, so their number is bounded.
_MOST_BLOCKS = 32
# Keeps 1/w and its squares finite.
_LEAST_WEIGHT = 1e-100


class DenseOperator(Protocol):
    """A kernel K that can multiply a dense matrix."""

    @property
    def weights(self) -> Floats:
        """The positive weight of each point."""

    @property
    def diagonal(self) -> Floats:
        """w_i·K_ii."""

    def multiply(self, V: Floats, /) -> Floats:
        """Return W^½·K·W^½·V for an n×k matrix V."""


class Problem:
    """Minimise fᵀ·diagonal − ⟨u, multiply(u)⟩, where `multiply` applies KW to each column."""

    multiply: Callable[[Floats], Floats]

    def __init__(self, support: Memberships, weights: Floats, diagonal: Floats) -> None:
        self.support, self.diagonal = support, diagonal
        self.n, self.k = support.n, support.k
        self.weights = np.maximum(weights / weights.mean(), _LEAST_WEIGHT)
        by_cluster = support.matrix(np.arange(support.total)).tocsc()
        self.starts: Offsets = by_cluster.indptr.astype(np.int64)
        self.points: Indices = by_cluster.indices.astype(np.int32)
        self._places: Offsets = by_cluster.data
        self.columns = Columns(self.starts, self.points, self.weights[self.points])

    @classmethod
    def on_support(cls, kernel: SparseKernel, support: Memberships) -> Self:
        """Let u be non-zero only on `support`."""
        problem = cls(support, kernel.weights, kernel.diagonal)
        starts, points, workers = problem.starts, problem.points, kernel.workers
        work = np.concatenate([[0], np.cumsum(np.diff(kernel.indptr)[points] + 1)])[starts]
        blocks = sparse_blocks(work, max(work[-1] // _MOST_BLOCKS, 4 * BLOCK_WORK))
        values = kernel.values if len(kernel.values) else np.zeros(1)
        least, most = values.min(), values.max()
        unit = most if least == most else max(most, -least)
        parts = workers.map(
            lambda a, b: Restriction(kernel, starts[a : b + 1], points, unit, least == most), blocks
        )

        def multiply(u: Floats) -> Floats:
            out = np.empty_like(u)
            workers.map(lambda part, _: parts[part].multiply(u, out), even_blocks(len(parts), 1))
            return out

        problem.multiply = multiply
        return problem

    @classmethod
    def dense(cls, kernel: DenseOperator, k: int) -> Self:
        """Let all n×k entries of u vary."""
        n = len(kernel.weights)
        everything = Memberships(
            np.arange(n + 1, dtype=np.int64) * k, np.tile(np.arange(k, dtype=np.int32), n), k
        )
        problem = cls(everything, kernel.weights, kernel.diagonal)
        roots = np.sqrt(problem.weights)

        def multiply(u: Floats) -> Floats:
            V = np.ascontiguousarray((u.reshape(k, n) * roots).T)
            return np.ravel(kernel.multiply(V).T / roots)

        problem.multiply = multiply
        return problem

    @cached_property
    def _lengths(self) -> Offsets:
        return np.diff(self.starts)

    def by_pair(self, by_cluster: Floats) -> Floats:
        """Repeat one value a cluster for each of its pairs."""
        return np.repeat(by_cluster, self._lengths)

    def embed(self, memberships: Memberships) -> Floats:
        """Return the u of a clustering within the support."""
        u = memberships.among(self.support)[self._places].astype(np.float64)
        return u / self.by_pair(np.sqrt(self.columns.inner(u, u)))

    def price_level(self, u: Floats, product: Floats) -> tuple[float, float]:
        """Return the price of the last pair that a clustering affords, and how far prices stray.

        Unlike the objective, the second is the same for K + σW⁻¹ and for data moved off the origin.
        """
        t = self.columns.inner(u, np.ones_like(u))
        spreads = self.by_pair(self.columns.inner(u, product) / (t * t))
        distances = spreads - product * self.by_pair(2 / t)
        prices = self.diagonal[self.points] + self.weights[self.points] * distances
        last = np.count_nonzero(u) - 1
        marginal = np.partition(prices, last)[last]
        return float(marginal), float(np.abs(prices - marginal).mean()) or 1.0

    def round(self, u: Floats, budget: Budget, workers: Workers) -> Memberships:
        """Give the budget to the pairs with the largest shares, in the two steps of the method."""
        prices = np.empty_like(u)
        prices[self._places] = -u * self.by_pair(self.columns.inner(u, np.ones_like(u)))
        return select(listed_prices(self.support, prices), budget, workers)
