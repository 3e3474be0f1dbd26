"""The one graph type."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core._graph import contract_rows
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets

_RUNS = 2048


@dataclass(frozen=True, eq=False)
class Graph:
    """A symmetric adjacency matrix in CSR arrays, which may be the caller's and are never changed.

    `loops` is the diagonal and `degree` the row sums. After a contraction, each node stands for
    `sizes` of the original ones.
    """

    indptr: Offsets
    indices: Indices
    edge_weight: Floats
    loops: Floats
    degree: Floats
    sizes: Floats

    @classmethod
    def from_csr(cls, indptr: Offsets, indices: Indices, edge_weight: Floats) -> Self:
        """Build from rows of distinct columns and positive weights, sharing their memory."""
        matrix = _csr_array(indptr, indices, edge_weight)
        ones = np.ones(len(indptr) - 1)
        return cls(indptr, indices, edge_weight, matrix.diagonal(), matrix @ ones, ones)

    @classmethod
    def from_matrix(cls, matrix: sp.csr_array) -> Self:
        """Build from a symmetric matrix with no stored zeros."""
        return cls.from_csr(matrix.indptr.astype("i8"), matrix.indices.astype("i4"), matrix.data)

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.loops)

    def matrix(self) -> sp.csr_array:
        """Return a SciPy array over the same memory."""
        return _csr_array(self.indptr, self.indices, self.edge_weight)

    def without_isolated(self) -> Self:
        """Return the graph of the nodes whose degree is not 0, in their order."""
        linked = self.degree > 0
        if linked.all():
            return self
        return type(self)(
            self.indptr[np.append(linked, True)],
            (np.cumsum(linked, dtype=np.int32) - np.int32(1))[self.indices],
            self.edge_weight,
            self.loops[linked],
            self.degree[linked],
            self.sizes[linked],
        )

    def without_unit(self) -> Self:
        """Rescale so that weights of 0.1, 0.2 and 0.3 act as 1, 2 and 3 do, ties included."""
        unit = 2 * math.frexp(self.edge_weight.min(initial=2))[0]
        if unit == 1:
            return self
        bits = (self.edge_weight / unit).view(np.int64)
        bits += 8
        bits &= ~15  # the last four bits are rounding errors
        return self.from_csr(self.indptr, self.indices, bits.view(np.float64))

    def shuffled(self, rng: np.random.Generator) -> Offsets:
        """Return the nodes in random order; on a large level in short runs, which caches like."""
        run = max(self.n // _RUNS, 1)
        starts = run * rng.permutation(-(-self.n // run))
        order = (starts[:, None] + np.arange(run, dtype=np.int64)).ravel()
        return order[order < self.n]

    def contract(self, labels: Indices, count: int, workers: Workers) -> Self:
        """Return the graph whose nodes are the `count` groups that `labels` names."""
        one_each = np.arange(self.n + 1, dtype=np.int64)
        offsets, members = Memberships(one_each, labels, count).by_cluster
        entries = np.concatenate([[0], np.cumsum(np.diff(self.indptr)[members])])[offsets]
        parts = workers.map(
            partial(contract_rows, self, labels, offsets, members, entries),
            sparse_blocks(entries, BLOCK_WORK + count),
        )
        lengths, indices, weights, loops = map(np.concatenate, zip(*parts, strict=True))
        return type(self)(
            np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]),
            indices,
            weights,
            loops,
            sum_by(labels, self.degree, count),
            sum_by(labels, self.sizes, count),
        )


def renumber(labels: NDArray[np.integer[Any]]) -> tuple[Indices, int]:
    """Close the gaps in `labels`, and return them with their number."""
    numbers = np.cumsum(np.bincount(labels) > 0, dtype=np.int32)
    return numbers[labels] - np.int32(1), int(numbers[-1])


def _csr_array(indptr: Offsets, indices: Indices, values: Floats) -> sp.csr_array:
    # SciPy wants one index type, and narrowing the offsets is the cheap way to get it.
    offsets = indptr.astype(np.int32) if len(values) <= np.iinfo(np.int32).max else indptr
    return sp.csr_array((values, indices, offsets), shape=(len(indptr) - 1,) * 2)
