import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Indices, Offsets
from nx_neo._model.edges import Edges

def copy_rows(
    graph: Graph, old_marks: NDArray[np.uint8], number: Indices, edges: Edges, start: int, stop: int
) -> None: ...
def inner_entries(
    edges: Edges, offsets: Offsets, members: Indices, start: int, stop: int
) -> Indices: ...
