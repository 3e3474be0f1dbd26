"""The data of a cover."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core.memberships import Memberships
from nx_neo._core.order import largest_first
from nx_neo._core.typing import Floats, Indices, Offsets, Reals

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Record:
    """Everything that a cover holds, or None for what it cannot know.

    `strength` and `confidence` have one value for each pair of `memberships`.
    """

    nodes: Sequence[Hashable]
    memberships: Memberships
    alpha: float
    beta: float
    strength: Reals | None = None
    confidence: Reals | None = None
    history: tuple[float, ...] | None = None
    converged: bool | None = None
    centers: Reals | None = None
    parents: tuple[int, ...] | None = None
    row_labels: "pd.Index | None" = None
    # Each node's degree, in any unit. It ranks members, and tells a warm start what has changed.
    degree: Floats | None = None

    @classmethod
    def build(
        cls,
        nodes: Sequence[Hashable],
        strength: sp.csr_array,
        *,
        history: float | Sequence[float],
        converged: bool,
        alpha: float,
        beta: float,
        centers: Reals | None = None,
        confidence: Reals | None = None,
        degree: Floats | None = None,
        row_labels: "pd.Index | None" = None,
    ) -> Self:
        """Build a result, with the columns of `strength` put `largest_first`.

        `confidence` is in the order of `strength.data`, and `centers` go by column.
        """
        order = largest_first(strength)
        # Each entry carries its old position through the sort.
        places = np.arange(strength.nnz, dtype=np.int64)
        entries = places, np.argsort(order)[strength.indices], strength.indptr
        moved = sp.csr_array(entries, shape=strength.shape).sorted_indices()
        return cls(
            nodes,
            Memberships.from_matrix(moved),
            float(alpha),
            float(beta),
            strength=strength.data[moved.data].astype(np.float64, copy=False),
            confidence=None if confidence is None else confidence[moved.data].astype(np.float64),
            history=tuple(np.array(history, float, ndmin=1).tolist()),
            converged=bool(converged),
            centers=None if centers is None else centers[order],
            degree=degree,
            row_labels=None if row_labels is None else row_labels.copy(deep=True),
        )

    def in_order(self, rows: Offsets) -> Self:
        """Return the same cover, with the given rows of this one as its nodes."""
        pairs = self.memberships.matrix(np.arange(self.memberships.total))[rows]
        return replace(
            self,
            nodes=self.named(rows),
            memberships=Memberships.from_matrix(pairs),
            strength=None if self.strength is None else self.strength[pairs.data],
            confidence=None if self.confidence is None else self.confidence[pairs.data],
            degree=None if self.degree is None else self.degree[rows],
        )

    @classmethod
    def counted(cls, nodes: Sequence[Hashable], pairs: Memberships) -> Self:
        """Build from the memberships alone, with the overlap and the outliers that they have."""
        n, outliers = max(pairs.n, 1), int(np.count_nonzero(pairs.counts == 0))
        return cls(nodes, pairs, (pairs.total - pairs.n) / n, outliers / n)

    def among(self, rows: Offsets) -> Self:
        """Return the part in the given rows, without the communities that have no member there."""
        part = self.in_order(rows)
        kept = part.memberships.sizes > 0
        return replace(
            self.counted(part.nodes, part.memberships.keeping(kept)),
            strength=part.strength,
            confidence=part.confidence,
            degree=part.degree,
            centers=self.centers[kept] if self.centers is not None and kept.any() else None,
            row_labels=None if self.row_labels is None else self.row_labels[rows],
        )

    @cached_property
    def rows(self) -> dict[Hashable, int]:
        """The position of each node."""
        return {node: row for row, node in enumerate(self.nodes)}

    def members(self, community: int) -> Indices:
        """Return the rows in one community, in order."""
        offsets, rows = self.memberships.by_cluster
        return rows[offsets[community] : offsets[community + 1]]

    def named(self, rows: NDArray[np.integer[Any]]) -> list[Any]:
        """Return the nodes at these positions."""
        numbers: list[int] = rows.tolist()
        if self.nodes == range(len(self.nodes)):
            return numbers
        return list(map(self.nodes.__getitem__, numbers))

    def matrix(self, values: NDArray[Any]) -> sp.csr_array:
        """Return a new n×k matrix of values by pair, with indices that scikit-learn accepts."""
        pairs = self.memberships
        index_type = np.int32 if pairs.total < 2**31 else np.int64
        pattern = pairs.clusters.astype(index_type), pairs.indptr.astype(index_type)
        return sp.csr_array((values.copy(), *pattern), shape=(pairs.n, pairs.k))
