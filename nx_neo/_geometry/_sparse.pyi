from nx_neo._engine._selection import Sheet
from nx_neo._engine.memberships import Memberships
from nx_neo._geometry.sparse import SparseClustering, SparseKernel
from nx_neo._typing import Floats, Indices

def fill_links(
    kernel: SparseKernel,
    memberships: Memberships,
    pairs: Memberships,
    out: Floats,
    start: int,
    stop: int,
) -> None: ...
def post_prices(
    clustering: SparseClustering,
    spreads: Floats,
    by_spread: Indices,
    start: int,
    stop: int,
    sheet: Sheet,
) -> None: ...
