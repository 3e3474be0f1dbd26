import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices, Offsets

def match_duplicates(
    memberships: Memberships, similarity: float, matches: Indices, start: int, stop: int
) -> None: ...
def label_components(
    graph: Graph,
    memberships: Memberships,
    chosen: NDArray[np.uint8],
    enough: float,
    labels: Indices | None,
    largest: Offsets,
    start: int,
    stop: int,
) -> None: ...
