"""The geometry of Euclidean vectors, dense or sparse."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Block, Workers, even_blocks, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Reals
from nx_neo._core.warnings import warn
from nx_neo._neo._assignment import CostBuffer
from nx_neo._neo._euclidean import first_members, measure_members, sum_offsets
from nx_neo._neo._screening import post_screened
from nx_neo._neo.assignment import Prices
from nx_neo._neo.distances import Distances, mean_operator, prices_by_block

_BLOCK_CELLS = 1 << 19
_HORIZON = 2.0**60  # centres are clipped here: all points are equally far, and nothing overflows
# Vectors are scaled so that the largest entry is about 1. The square of a typical entry then keeps
# its digits if that entry is at most this many powers of two smaller.
_FLOAT32_RANGE, _FLOAT64_RANGE = 40, 400
_MEANS_AT_ONCE = 256  # all at once could keep Ctrl-C waiting
_OFFSET = 100  # a column this many spreads away from 0 costs distances four of their 16 digits
_ORIGIN_ROWS = 256  # the origin only has to lie among the points
_ROWS_PER_SUM = 16  # so that the sums of all blocks take an eighth of the memory of X at most


def euclidean(
    X: Any, weights: Floats, workers: Workers, centers: Reals | None = None
) -> "Euclidean":
    """Return the geometry of a copy of vectors from `read_vectors`.

    Fitted `centers` help to set the scale and the origin, so that no stray row of `X` does.
    """
    exponent = binary_exponent(X, workers)
    weighty = np.flatnonzero(weights)
    landmarks = X[weighty[:: len(weighty) // _ORIGIN_ROWS + 1]] if centers is None else centers
    if centers is not None:
        exponent = max(exponent, binary_exponent(centers, workers))
    sizes = np.abs(landmarks.data if sp.issparse(landmarks) else landmarks[landmarks != 0])
    usual = math.frexp(np.sort(sizes)[len(sizes) * 3 // 4])[1] if sizes.any() else exponent
    if exponent - usual > _FLOAT32_RANGE:
        X = X.astype(np.float64, copy=False)
    if exponent - usual > _FLOAT64_RANGE:
        exponent = usual + _FLOAT64_RANGE
        X, landmarks = _clipped(X, 2.0**exponent), _clipped(landmarks, 2.0**exponent)
        warn(
            f"X has entries so large that the others would vanish beside them. They count as "
            f"±{2.0**exponent:.0e}, so a cluster that holds one has a wrong mean: remove them"
        )
    kind = SparseEuclidean if sp.issparse(X) else DenseEuclidean
    return kind.of(X, weights, workers, exponent, landmarks)


def _clipped(X: Any, most: float) -> Any:
    if sp.issparse(X):
        return sp.csr_array((_clipped(X.data, most), X.indices, X.indptr), X.shape)
    return np.clip(X, -most, most, dtype=np.float64)


def binary_exponent(X: Reals | sp.csr_array, workers: Workers) -> int:
    """Return the power of two that brings the largest magnitude in a matrix into [½, 1)."""
    rows = X.data[:, None] if isinstance(X, sp.csr_array) else X
    largest = workers.map(lambda start, stop: np.abs(rows[start:stop]).max(), _row_blocks(rows))
    return math.frexp(max(largest, default=0))[1]


def scaled(X: Any, exponent: int) -> Any:
    """Return a dense or sparse matrix times 2^exponent, in float64. Indices are shared."""
    if sp.issparse(X):
        return sp.csr_array((scaled(X.data, exponent), X.indices, X.indptr), X.shape)
    return np.ldexp(X, exponent, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Euclidean(ABC):
    """Weighted vectors, held as X = given / 2^exponent − origin.

    The scale keeps squares from overflowing, and the origin keeps distances from cancelling.
    """

    X: Any
    norms: Floats
    weights: Floats
    workers: Workers
    exponent: int
    origin: Reals

    @classmethod
    @abstractmethod
    def of(
        cls, given: Any, weights: Floats, workers: Workers, exponent: int, landmarks: Any
    ) -> Self:
        """Copy the vectors, with an origin among `landmarks`."""

    @abstractmethod
    def fit(self, memberships: Memberships) -> "EuclideanClustering":
        """Sum up the clusters, none of which may be empty."""

    @abstractmethod
    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them."""

    @abstractmethod
    def to_own_means(self, state: "EuclideanClustering") -> Floats:
        """Return the squared distance of each membership."""

    def subset(self, rows: Indices) -> Self:
        """Return the geometry of some points alone."""
        return replace(self, X=self.X[rows], norms=self.norms[rows], weights=self.weights[rows])

    def recentered(self) -> "Euclidean":
        """Return these points in double precision about an origin of their own, at this scale."""
        X = self.X.astype(np.float64, copy=False)
        return type(self).of(X, self.weights, self.workers, 0, X)

    def to_means(self, state: "EuclideanClustering") -> Distances:
        """Measure all points against the means of the clusters."""
        return self._to_vectors(state.means)

    def prices(self, state: "EuclideanClustering") -> Prices:
        """Price all pairs."""
        return self.to_means(state).prices(self.weights)

    def to_centers(self, centers: Reals) -> Distances:
        """Measure all points against centres in the caller's coordinates."""
        return self._to_vectors(self._in_range(centers) - self.origin)

    def mean_products(self, state: "EuclideanClustering") -> Floats:
        """Return the inner products of the means."""
        means = state.means
        blocks = even_blocks(len(means), _MEANS_AT_ONCE)
        return np.concatenate([means[start:stop] @ means.T for start, stop in blocks])

    def centers(self, state: "EuclideanClustering") -> Floats:
        """Return the means in the caller's coordinates."""
        return np.ldexp(state.means + self.origin, self.exponent)

    @cached_property
    def diagonal(self) -> Floats:
        """w_i·K_ii of each point, where K = XXᵀ."""
        return self.weights * self.norms

    def multiply(self, V: Floats) -> Floats:
        """Return W^½·K·W^½·V without forming K."""
        roots = np.sqrt(self.weights)[:, None]
        weighted = (roots * V).astype(self.X.dtype, copy=False)
        product: Floats = roots * (self.X @ (self.X.T @ weighted))
        return product

    def _in_range(self, given: Reals) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.clip(scaled(given, -self.exponent), -_HORIZON, _HORIZON))

    def _to_vectors(self, vectors: Reals) -> Distances:
        columns = np.ascontiguousarray(vectors.T, self.X.dtype)
        norms = np.einsum("ij,ij->j", columns, columns, dtype=np.float64)
        return Distances(self.norms, norms, lambda start, stop: self.X[start:stop] @ columns)


class DenseEuclidean(Euclidean):
    """Vectors in a C-contiguous array of float32 or float64."""

    @classmethod
    def of(
        cls, given: Reals, weights: Floats, workers: Workers, exponent: int, landmarks: Reals
    ) -> Self:
        """Put the origin at a median of `landmarks`: unlike a mean, it ignores outliers."""
        median = np.sort(landmarks, axis=0)[len(landmarks) // 2]
        origin = np.ldexp(median, -exponent).astype(given.dtype)
        X, norms = np.empty(given.shape, given.dtype), np.empty(len(given))

        def copy(start: int, stop: int) -> None:
            rows = np.ldexp(given[start:stop], -exponent, out=X[start:stop])
            rows -= origin
            norms[start:stop] = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)

        workers.map(copy, _row_blocks(given))
        return cls(X, norms, weights, workers, exponent, origin)

    def fit(self, memberships: Memberships) -> "EuclideanClustering":
        """Sum up the clusters, none of which may be empty."""
        anchors = self.X[first_members(memberships)].astype(np.float64)
        task = partial(sum_offsets, self.X, self.weights, memberships, anchors)
        parts = self.workers.map(task, _row_blocks(self.X, _ROWS_PER_SUM * memberships.k))
        sums, squares, volumes = (reduce(np.add, part) for part in zip(*parts, strict=True))
        offsets = sums / volumes[:, None]
        scatters = np.maximum(squares - np.einsum("ij,ij->i", sums, offsets), 0)
        return EuclideanClustering(self, memberships, anchors + offsets, float(scatters.sum()))

    def prices(self, state: "EuclideanClustering") -> Prices:
        """Price all pairs. Products in single precision are enough to rule most of them out."""
        means = state.means
        rough, halves = means.astype(np.float32), np.einsum("ij,ij->i", means, means) / 2

        def post(start: int, stop: int, buffer: CostBuffer) -> None:
            estimates = rough @ self.X[start:stop].astype(np.float32, copy=False).T
            post_screened(self.X, self.norms, self.weights, means, halves, estimates, start, buffer)

        return prices_by_block(len(self.X), len(means), post)

    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them."""
        return self._to_vectors(self.X[points])

    def to_own_means(self, state: "EuclideanClustering") -> Floats:
        """Return the squared distance of each membership."""
        squared = np.empty(state.memberships.total)
        task = partial(measure_members, self.X, state.memberships, state.means, squared)
        self.workers.map(task, _row_blocks(self.X))
        return squared


@dataclass(frozen=True, eq=False)
class SparseEuclidean(Euclidean):
    """Vectors in a float64 CSR array. Of the `width` given, it holds only the `columns` in use."""

    columns: Indices
    width: int

    @classmethod
    def of(
        cls, given: sp.csr_array, weights: Floats, workers: Workers, exponent: int, landmarks: Any
    ) -> Self:
        """Move the origin to the median of `landmarks` in the columns that have a large offset.

        Those are mostly stored, so few zeros are filled.
        """
        landmarks = scaled(sp.csr_array(landmarks), -exponent)
        full, stored = np.unique(landmarks.indices, return_counts=True)
        full = full[2 * stored > landmarks.shape[0]]
        values = landmarks[:, full].toarray() if len(full) else np.empty((1, 0))
        median = np.sort(values, axis=0)[len(values) // 2]
        offset = np.abs(median) > _OFFSET * np.median(np.abs(values - median), axis=0)

        n, width = given.shape
        used = np.concatenate([given.indices, full[offset], [0]], dtype=given.indices.dtype)
        columns, places = _renumbered(used, width)
        entries = scaled(given.data, -exponent), places[: given.nnz], given.indptr
        X, origin = sp.csr_array(entries, (n, len(columns))), np.zeros(len(columns))
        if offset.any():
            origin[places[given.nnz : -1]] = median[offset]
            X = X - sp.csr_array(np.ones((n, 1))) @ sp.csr_array(origin[None])
        return cls(X, X.power(2).sum(axis=1), weights, workers, exponent, origin, columns, width)

    def to_centers(self, centers: Reals) -> Distances:
        """Measure all points against centres in the caller's coordinates."""
        distances = super().to_centers(centers[:, self.columns])
        rows, columns = np.nonzero(centers)
        unused = ~np.isin(columns, self.columns)
        rest = self._in_range(centers[rows[unused], columns[unused]])
        norms = distances.center_norms + np.bincount(rows[unused], rest * rest, len(centers))
        return replace(distances, center_norms=norms)

    def centers(self, state: "EuclideanClustering") -> Floats:
        """Return the means in the caller's coordinates."""
        centers = np.zeros((len(state.means), self.width))
        centers[:, self.columns] = super().centers(state)
        return centers

    def fit(self, memberships: Memberships) -> "EuclideanClustering":
        """Sum up the clusters, none of which may be empty."""
        shares, volumes = mean_operator(memberships, self.weights)
        averaging = shares.T.tocsr()
        # Left with wider indices than X, each product would start by widening those of X.
        if averaging.nnz <= np.iinfo(self.X.indices.dtype).max:
            averaging.indices = averaging.indices.astype(self.X.indices.dtype)
            averaging.indptr = averaging.indptr.astype(self.X.indices.dtype)
        rows = _BLOCK_CELLS * memberships.n // (self.X.nnz + memberships.n) + 1
        means = np.concatenate(
            self.workers.map(
                lambda start, stop: (averaging[start:stop] @ self.X).toarray(),
                sparse_blocks(averaging.indptr, rows),
            )
        )
        objective = (self.diagonal * memberships.counts).sum()
        objective -= np.einsum("i,ij,ij->", volumes, means, means)
        return EuclideanClustering(self, memberships, means, max(float(objective), 0.0))

    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them, which stay sparse too."""
        columns = self.X[points].T.tocsr()
        return Distances(
            self.norms,
            self.norms[points],
            lambda start, stop: (self.X[start:stop] @ columns).toarray(),
        )

    def to_own_means(self, state: "EuclideanClustering") -> Floats:
        """Return the squared distance of each membership."""
        return self.to_means(state).of_pairs(state.memberships, self.workers)


@dataclass(frozen=True, eq=False)
class EuclideanClustering:
    """Memberships with their k×d means, in the coordinates of the geometry."""

    geometry: Euclidean
    memberships: Memberships
    means: Floats
    objective: float

    def prices(self) -> Prices:
        """Price all pairs."""
        return self.geometry.prices(self)


def _renumbered(indices: Indices, width: int) -> tuple[Indices, Indices]:
    """Return the distinct `indices` and the place of each among them, without sorting many."""
    if width > len(indices):
        distinct, places = np.unique(indices, return_inverse=True)
        return distinct, places.astype(indices.dtype)
    used = np.zeros(width, bool)
    used[indices] = True
    return np.flatnonzero(used).astype(indices.dtype), used.cumsum(dtype=indices.dtype)[indices] - 1


def _row_blocks(X: Reals, least: int = 1) -> list[Block]:
    return even_blocks(len(X), max(_BLOCK_CELLS // X.shape[1], least))
