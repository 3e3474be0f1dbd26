from nx_neo._engine._selection import Sheet
from nx_neo._typing import Floats, Reals

def post_prices(
    products: Reals, norms: Floats, halves: Floats, weights: Floats, start: int, sheet: Sheet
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
