import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Offsets

def sum_links(
    graph: Graph,
    cover: Memberships,
    wanted: NDArray[np.uint8],
    weighted: bool,
    least: Floats | None,
) -> tuple[Offsets, Indices, Floats]: ...
def spread_labels(graph: Graph, known: Indices, count: int) -> Indices: ...
def fill_pieces(
    graph: Graph, cover: Memberships, first: Indices, start: int, stop: int
) -> None: ...
