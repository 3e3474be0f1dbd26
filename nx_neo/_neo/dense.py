"""The geometry of a dense kernel matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Block, Workers, even_blocks
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.assignment import Prices
from nx_neo._neo.distances import Distances, mean_operator

_BLOCK_CELLS = 1 << 18
_LEAST_ROWS = 32  # a block is also read as columns, and a narrower one would waste cache lines


@dataclass(frozen=True, eq=False)
class DenseKernel:
    """A symmetric C-contiguous n×n matrix K with point weights."""

    matrix: Floats
    weights: Floats
    workers: Workers

    @cached_property
    def norms(self) -> Floats:
        """K_ii of each point."""
        return self.matrix.diagonal().copy()

    @cached_property
    def diagonal(self) -> Floats:
        """w_i·K_ii of each point."""
        return self.weights * self.norms

    @cached_property
    def blocks(self) -> list[Block]:
        """The runs of rows that threads share."""
        n = len(self.weights)
        return even_blocks(n, max(_BLOCK_CELLS // n, _LEAST_ROWS))

    def multiply(self, V: Floats) -> Floats:
        """Return W^½·K·W^½·V."""
        roots = np.sqrt(self.weights)[:, None]
        scaled = roots * V
        rows = self.workers.map(lambda start, stop: self.matrix[start:stop] @ scaled, self.blocks)
        return roots * np.concatenate(rows)

    def fit(self, memberships: Memberships) -> "DenseClustering":
        """Sum up the clusters, none of which may be empty, at a cost that does not depend on k."""
        shares, volumes = mean_operator(memberships, self.weights)
        averaging = shares.T
        products = np.empty(shares.shape)

        def average(start: int, stop: int) -> None:
            products[start:stop] = (averaging @ self.matrix[:, start:stop]).T

        self.workers.map(average, self.blocks)
        own = products[memberships.points, memberships.clusters]
        mean_norms = np.bincount(memberships.clusters, shares.data * own).astype(np.float64)
        objective = (self.diagonal * memberships.counts).sum() - (volumes * mean_norms).sum()
        distances = Distances(self.norms, mean_norms, lambda start, stop: products[start:stop])
        return DenseClustering(self, memberships, distances, float(objective))

    def subset(self, rows: Indices) -> Self:
        """Return the kernel of some points alone."""
        matrix = np.empty((len(rows), len(rows)))
        for new, old in enumerate(rows):
            matrix[new] = self.matrix[old, rows]
        return replace(self, matrix=matrix, weights=self.weights[rows])

    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them."""
        return Distances(
            self.norms,
            self.norms[points],
            lambda start, stop: np.ascontiguousarray(self.matrix[points, start:stop].T),
        )

    def to_means(self, state: "DenseClustering") -> Distances:
        """Measure all points against the means of the clusters."""
        return state.distances

    def to_own_means(self, state: "DenseClustering") -> Floats:
        """Return the squared distance of each membership."""
        return state.distances.of_pairs(state.memberships, self.workers)

    def mean_products(self, state: "DenseClustering") -> Floats:
        """Return the inner products of the means."""
        shares, _ = mean_operator(state.memberships, self.weights)
        return np.asarray(shares.T @ state.distances.products(0, len(self.weights)))


@dataclass(frozen=True, eq=False)
class DenseClustering:
    """Memberships with the distances from all points to their means."""

    kernel: DenseKernel
    memberships: Memberships
    distances: Distances
    objective: float

    def prices(self) -> Prices:
        """Price all pairs."""
        return self.distances.prices(self.kernel.weights)
