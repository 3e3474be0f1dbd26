from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._neo.sparse import SparseClustering

def list_candidates(
    state: SparseClustering, spreads: Floats, ceiling: float, nodes: Indices, start: int, stop: int
) -> tuple[Offsets, Indices, Floats, Floats]: ...
