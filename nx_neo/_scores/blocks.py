"""Work in pieces, which bounds scratch memory and the wait for Ctrl-C."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 1 << 20  # entries


def row_blocks(work: NDArray[Any]) -> list[slice]:
    """Split rows into runs of bounded work, given the entries that each row touches."""
    starts = np.flatnonzero(np.diff(work.cumsum() // _BLOCK, prepend=-1))
    return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(work)])]
