"""The largest few of many values. Among equals, the first wins."""

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.typing import Floats, Offsets


def largest(values: Floats | Offsets, count: int) -> Offsets:
    """Return where the `count` largest positive values are, in falling order."""
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]]


def strongest(matrix: csr_array, count: int) -> csr_array:
    """Keep the `count` largest positive entries of each row."""
    entries = matrix.sorted_indices().tocoo()
    order = np.lexsort((-entries.data, entries.row))
    rank = np.arange(matrix.nnz) - matrix.indptr[entries.row]
    kept = order[(rank < count) & (entries.data[order] > 0)]
    return csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), matrix.shape)
