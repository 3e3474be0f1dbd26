"""The data of a cover."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices, Reals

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
        """Return a new n×k matrix of one value a pair, with indices that scikit-learn accepts."""
        pairs = self.memberships
        index_type = np.int32 if pairs.total < 2**31 else np.int64
        pattern = pairs.clusters.astype(index_type), pairs.indptr.astype(index_type)
        return sp.csr_array((values.copy(), *pattern), shape=(pairs.n, pairs.k))
