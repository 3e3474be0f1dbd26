from nx_neo._core.typing import Floats, Reals
from nx_neo._neo._assignment import CostBuffer

def post_prices(
    products: Reals, norms: Floats, halves: Floats, weights: Floats, start: int, buffer: CostBuffer
) -> None: ...
def sum_nearer(
    products: Reals,
    norms: Floats,
    center_norms: Floats,
    weights: Floats,
    nearest: Floats,
    nearer: Floats,
    start: int,
) -> Floats: ...
