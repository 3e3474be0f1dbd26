"""The order in which a result lists its communities."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Offsets


def largest_first(membership: sp.csr_array) -> Offsets:
    """Return the columns of an n×k matrix by falling size, then by their members in row order.

    Stored entries are members, zeros too. Only equal columns keep the order that they came in.
    """
    columns = membership.tocsc()
    rows = columns.indices.astype(">u4")  # big-endian, so that bytes compare as the numbers do
    keys = [
        (start - stop, rows[start:stop].tobytes())
        for start, stop in pairwise(columns.indptr.tolist())
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
