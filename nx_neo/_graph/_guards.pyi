from nx_neo._engine.memberships import Memberships
from nx_neo._graph.level import Level
from nx_neo._typing import Indices

def name_twins(
    memberships: Memberships, similarity: float, twins: Indices, start: int, stop: int
) -> None: ...
def name_pieces(
    graph: Level, memberships: Memberships, enough: float, pieces: Indices, start: int, stop: int
) -> None: ...
