from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices

def name_twins(
    memberships: Memberships, similarity: float, twins: Indices, start: int, stop: int
) -> None: ...
def name_pieces(
    graph: Graph, memberships: Memberships, enough: float, pieces: Indices, start: int, stop: int
) -> None: ...
