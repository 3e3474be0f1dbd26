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
    matrix = matrix.sorted_indices()
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    starts = matrix.indptr[:-1][np.diff(matrix.indptr) > 0]
    left, kept = matrix.data.astype(float), np.zeros(matrix.nnz, bool)
    most = np.zeros(matrix.shape[0])
    for _ in range(min(count, np.diff(matrix.indptr).max(initial=0))):
        most[rows[starts]] = np.maximum.reduceat(left, starts)
        found = np.flatnonzero((left == most[rows]) & (left > 0))
        found = found[np.diff(rows[found], prepend=-1) > 0]
        kept[found], left[found] = True, 0
    return csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)
