from nx_neo._core.typing import Indices, Offsets

def grow_seeds(
    indptr: Offsets, indices: Indices, order: Offsets, tie: float
) -> tuple[Offsets, Indices]: ...
