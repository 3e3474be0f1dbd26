import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Offsets

def keep_unexplained(
    graph: Graph,
    odds: NDArray[np.float32],
    reach: Floats,
    kept: Indices,
    ends: Offsets,
    start: int,
    stop: int,
) -> None: ...
def grow_seeds(
    indptr: Offsets, ends: Offsets, indices: Indices, order: Offsets, largest: int, tie: float
) -> tuple[Offsets, Indices]: ...
