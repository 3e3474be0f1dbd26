import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Offsets

def unexplained_rows(
    graph: Graph, odds: NDArray[np.float32], reach: Floats, start: int, stop: int
) -> tuple[Offsets, Indices]: ...
def grow_seeds(
    indptr: Offsets, indices: Indices, order: Offsets, largest: int, tie: float
) -> tuple[Offsets, Indices]: ...
