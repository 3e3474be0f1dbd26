"""A graph at one level of coarseness."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import BLOCK_WORK, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut._contraction import contract_rows
from nx_neo._input.matrices import Csr

_RUNS = 2048


@dataclass(frozen=True, eq=False)
class Graph:
    """A CSR adjacency matrix without empty rows, each of whose nodes stands for `sizes` real ones.

    `loops` is the diagonal and `degree` the row sums.
    """

    indptr: Offsets
    indices: Indices
    edge_weight: Floats
    loops: Floats
    degree: Floats
    sizes: Floats

    @property
    def n(self) -> int:
        """The number of nodes at this level."""
        return len(self.loops)

    def matrix(self) -> sp.csr_array:
        """Return a SciPy array over the same memory."""
        return Csr(self.indptr, self.indices, self.edge_weight, (self.n, self.n)).matrix()

    def shuffled(self, rng: np.random.Generator) -> Offsets:
        """Return the nodes in random order; on a large level in short runs, which caches like."""
        run = max(self.n // _RUNS, 1)
        order = (run * rng.permutation(-(-self.n // run))[:, None] + np.arange(run)).ravel()
        return order[order < self.n]

    def contract(self, labels: Indices, count: int, workers: Workers) -> Self:
        """Return the level whose nodes are the `count` groups that `labels` names."""
        offsets, members = Memberships(np.arange(self.n + 1), labels, count).by_cluster
        entries = np.concatenate([[0], np.cumsum(np.diff(self.indptr)[members])])[offsets]
        parts = workers.map(
            partial(contract_rows, self, labels, offsets, members, entries),
            sparse_blocks(entries, BLOCK_WORK + count),
        )
        lengths, indices, weights, loops = map(np.concatenate, zip(*parts, strict=True))
        return type(self)(
            np.concatenate([[0], np.cumsum(lengths)]),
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
