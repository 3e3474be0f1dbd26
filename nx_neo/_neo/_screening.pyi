from nx_neo._core.typing import Floats, Reals
from nx_neo._neo._assignment import CostBuffer

def post_screened(
    X: Reals,
    norms: Floats,
    weights: Floats,
    centers: Floats,
    halves: Floats,
    estimates: Reals,
    start: int,
    buffer: CostBuffer,
) -> None: ...
