from nx_neo._core.typing import Indices, Offsets
from nx_neo._model.edges import Edges
from nx_neo._model.model import Singles

def unexplained_rows(
    edges: Edges, shares: Singles, start: int, stop: int
) -> tuple[Offsets, Indices]: ...
def grow_seeds(
    indptr: Offsets, indices: Indices, order: Offsets, largest: int, tie: float
) -> tuple[Offsets, Indices]: ...
