from nx_neo._core.typing import Indices, Offsets
from nx_neo._model._state import State

def keep_unexplained(
    state: State, kept: Indices, ends: Offsets, most_edges: float, start: int, stop: int
) -> None: ...
def grow_seeds(
    indptr: Offsets, ends: Offsets, indices: Indices, order: Offsets, tie: float
) -> tuple[Offsets, Indices]: ...
