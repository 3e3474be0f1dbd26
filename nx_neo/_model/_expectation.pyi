import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Offsets
from nx_neo._model.model import Model

def lower_ends(graph: Graph) -> Offsets: ...
def divide_edges(
    model: Model,
    by_node: Floats,
    by_pair: Floats,
    odds: NDArray[np.float32] | None,
    start: int,
    stop: int,
) -> None: ...
def add_up(model: Model, by_node: Floats, by_pair: Floats) -> tuple[Floats, Floats]: ...
