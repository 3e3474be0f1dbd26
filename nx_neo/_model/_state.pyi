from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats

COMMUNITY: np.dtype[Any]
MOST_COMMUNITIES_OF_A_NODE: int

class State:
    n: int
    k: int
    volume: float
    mean_degree: float
    communities: NDArray[Any]
    background: float
    background_mass: float
    inner_heaviness: float
    overlap_cost: float
    margin: memoryview
    odds: memoryview
    def __init__(self, graph: Graph, grades: NDArray[np.uint8], heaviness: Floats) -> None: ...
    @property
    def cover(self) -> Memberships: ...
    def load(self, cover: Memberships, communities: NDArray[Any]) -> None: ...
    def forget_cover(self) -> None: ...
