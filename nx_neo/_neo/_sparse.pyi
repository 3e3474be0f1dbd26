from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo._assignment import CostBuffer
from nx_neo._neo.sparse import SparseClustering, SparseKernel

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
    buffer: CostBuffer,
) -> None: ...
