"""The geometry of any kernel matrix that a caller passes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.dense import DenseKernel
from nx_neo._neo.distances import Distances, mean_operator
from nx_neo._neo.sparse import SparseClustering, SparseKernel


def kernel_geometry(
    K: Floats | sp.csr_array, weights: Floats, workers: Workers
) -> "DenseKernel | MeasuredSparseKernel":
    """Return the geometry of a kernel from `read_kernel`. Only positive weights can be priced."""
    if isinstance(K, sp.csr_array):
        return MeasuredSparseKernel.of(K, weights, workers)
    return DenseKernel(K, weights, workers)


@dataclass(frozen=True, eq=False)
class MeasuredSparseKernel(SparseKernel):
    """A sparse kernel that keeps K beside WKW, to measure distances whatever a point weighs."""

    matrix: sp.csr_array = field(kw_only=True)

    @classmethod
    def of(cls, K: sp.csr_array, weights: Floats, workers: Workers) -> "MeasuredSparseKernel":
        """Weigh a symmetric matrix."""
        indptr, indices = K.indptr.astype(np.int64), K.indices.astype(np.int32, copy=False)
        values = np.repeat(weights, np.diff(K.indptr)) * weights[indices] * K.data
        return cls(indptr, indices, values, weights, weights * K.diagonal(), workers, matrix=K)

    @cached_property
    def norms(self) -> Floats:
        """K_ii of each point."""
        return np.asarray(self.matrix.diagonal())

    def multiply(self, V: Floats) -> Floats:
        """Return W^½·K·W^½·V."""
        roots = np.sqrt(self.weights)[:, None]
        return np.asarray(roots * (self.matrix @ (roots * V)))

    def subset(self, rows: Indices) -> "MeasuredSparseKernel":
        """Return the kernel of some points alone."""
        K = self.matrix[rows][:, rows].sorted_indices()
        return self.of(K, self.weights[rows], self.workers)

    def to_points(self, points: Indices) -> Distances:
        """Measure all points against some of them."""
        return self._distances(self.matrix[points].T.tocsr(), self.norms[points])

    def to_means(self, state: SparseClustering) -> Distances:
        """Measure all points against the means of the clusters."""
        shares, volumes = mean_operator(state.memberships, self.weights)
        return self._distances(self.matrix @ shares, state.inner / volumes / volumes)

    def to_own_means(self, state: SparseClustering) -> Floats:
        """Return the squared distance of each membership."""
        points, clusters = state.memberships.points, state.memberships.clusters
        products = state.links / self.weights[points] / state.volumes[clusters]
        mean_norms = state.inner / state.volumes / state.volumes
        return self.norms[points] - 2 * products + mean_norms[clusters]

    def mean_products(self, state: SparseClustering) -> Floats:
        """Return the inner products of the means."""
        shares, _ = mean_operator(state.memberships, self.weights)
        return np.asarray((shares.T @ self.matrix @ shares).toarray())

    def _distances(self, products: sp.csr_array, center_norms: Floats) -> Distances:
        return Distances(
            self.norms, center_norms, lambda start, stop: products[start:stop].toarray()
        )
