from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.typing import Floats, Indices, Offsets

def group(
    keys: Indices, others: Indices, values: NDArray[np.floating[Any]], n_keys: int
) -> tuple[Offsets, Indices, NDArray[Any]]: ...
def merge_duplicates(
    indptr: Offsets, indices: Indices, values: NDArray[np.floating[Any]]
) -> int: ...
def is_symmetric(indptr: Offsets, indices: Indices, values: Floats) -> bool: ...
