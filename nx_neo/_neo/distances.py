"""Squared distances from all points to a few centres, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Block, Workers, even_blocks
from nx_neo._core.typing import Floats, Indices, Reals
from nx_neo._neo._assignment import CostBuffer
from nx_neo._neo._distances import post_prices
from nx_neo._neo.assignment import Prices
from nx_neo._neo.iteration import State

_CACHED_CELLS = 1 << 16  # half a megabyte of products is still in the cache when it is read
ROUNDING = 2.0**-44  # of ‖x‖², in a distance that was computed from inner products
_LEAST_ROWS = 64  # BLAS is slow on fewer
_BLOCKS_PER_BUFFER = 8  # setting up a buffer costs a fifth of what pricing a block does


@dataclass(frozen=True, eq=False)
class Distances:
    """‖x_i − c_j‖² as ‖x_i‖² + ‖c_j‖² − 2⟨x_i, c_j⟩, never held for all pairs at once.

    `products(start, stop)` returns the C-contiguous inner products of a block of points.
    """

    norms: Floats
    center_norms: Floats
    products: Callable[[int, int], Reals]

    @property
    def blocks(self) -> list[Block]:
        """The runs of points to ask for."""
        return even_blocks(len(self.norms), _block_rows(len(self.center_norms)))

    def squared(self, start: int, stop: int) -> Floats:
        """Return the squared distances of a block. An indefinite kernel's can be negative."""
        return self.center_norms - 2 * self.products(start, stop) + self.norms[start:stop, None]

    def of_pairs(self, pairs: Memberships, workers: Workers) -> Floats:
        """Return the squared distance of each of `pairs`."""

        def pick(start: int, stop: int) -> Floats:
            span = slice(pairs.indptr[start], pairs.indptr[stop])
            return self.squared(start, stop)[pairs.points[span] - start, pairs.clusters[span]]

        return np.concatenate(workers.map(pick, self.blocks))

    def nearest(self, workers: Workers) -> tuple[Indices, Floats]:
        """Return each point's nearest centre, and the squared distance to it."""

        def find(start: int, stop: int) -> tuple[Indices, Floats]:
            squared = self.squared(start, stop)
            centers = squared.argmin(axis=1).astype(np.int32)
            return centers, squared[np.arange(stop - start), centers]

        centers, least = zip(*workers.map(find, self.blocks), strict=True)
        return np.concatenate(centers), np.concatenate(least)

    def prices(self, weights: Floats) -> Prices:
        """Price every pair at the point's weight times its squared distance."""
        halves = self.center_norms / 2

        def post(start: int, stop: int, buffer: CostBuffer) -> None:
            post_prices(self.products(start, stop), self.norms, halves, weights, start, buffer)

        return prices_by_block(len(weights), len(halves), post)


def prices_by_block(n: int, k: int, post: Callable[[int, int, CostBuffer], None]) -> Prices:
    """Have `post` price the n points in blocks whose products with k centres fit the cache."""
    rows = _block_rows(k)

    def post_blocks(start: int, stop: int, buffer: CostBuffer) -> None:
        for first in range(start, stop, rows):
            post(first, min(first + rows, stop), buffer)

    return Prices(even_blocks(n, _BLOCKS_PER_BUFFER * rows), post_blocks)


def _block_rows(k: int) -> int:
    # Few centres count as 16, or a block of long rows would keep Ctrl-C waiting.
    return max(_CACHED_CELLS // max(k, 16), _LEAST_ROWS)


class Geometry(Protocol[State]):
    """Weighted points that can be clustered, and measured against points and means.

    Points of weight 0 can be measured, but not priced.
    """

    @property
    def weights(self) -> Floats:
        """The weight of each point."""

    @property
    def workers(self) -> Workers:
        """The threads of the call."""

    @property
    def norms(self) -> Floats:
        """K_ii of each point."""

    @property
    def diagonal(self) -> Floats:
        """w_i·K_ii of each point."""

    def multiply(self, V: Floats, /) -> Floats:
        """Return W^½·K·W^½·V."""

    def fit(self, memberships: Memberships) -> State:
        """Sum up the clusters, none of which may be empty."""

    def subset(self, rows: Indices) -> Self:
        """Return the geometry of some points alone."""

    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them."""

    def to_means(self, state: State) -> Distances:
        """Measure all points against the means of the clusters."""

    def to_own_means(self, state: State) -> Floats:
        """Return the squared distance of each membership."""

    def mean_products(self, state: State) -> Floats:
        """Return the inner products of the means."""


def member_distances(geometry: Geometry[State], state: State) -> Floats:
    """Return the squared distance of each membership, as 0 if it is negative or mere rounding."""
    squared = geometry.to_own_means(state)
    squared[squared <= ROUNDING * np.abs(geometry.norms)[state.memberships.points]] = 0
    return squared


def between_means(geometry: Geometry[State], state: State) -> Floats:
    """Return the k×k squared distances between the means, as 0 if they are mere rounding."""
    products = geometry.mean_products(state)
    norms = products.diagonal()
    squared: Floats = norms[:, None] + norms - 2 * products
    squared[np.abs(squared) <= ROUNDING * np.abs(norms)] = 0
    return squared


def mean_operator(memberships: Memberships, weights: Floats) -> tuple[sp.csr_array, Floats]:
    """Return the n×k matrix of each member's share of its cluster's weight, and those weights."""
    shares = weights[memberships.points]
    volumes = np.bincount(memberships.clusters, shares, memberships.k).astype(np.float64)
    return memberships.matrix(shares / volumes[memberships.clusters]), volumes
