from nx_neo._core.typing import Floats, Indices, Reals

def keep_nearest(
    products: Reals,
    norms: Floats,
    candidate_norms: Floats,
    rows: Indices,
    candidates: Indices,
    neighbours: Indices,
    squared: Floats,
) -> None: ...
