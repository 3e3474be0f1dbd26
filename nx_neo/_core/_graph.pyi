from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Offsets

def contract_rows(
    graph: Graph, cover: Memberships, entries: Offsets, is_partition: bool, start: int, stop: int
) -> tuple[Offsets, Indices, Floats]: ...
def induced_rows(
    graph: Graph, cover: Memberships, entries: Offsets, start: int, stop: int
) -> tuple[Offsets, Indices, Floats]: ...
def sum_rows(indptr: Offsets, indices: Indices, weights: Floats) -> tuple[Floats, Floats]: ...
