from nx_neo._engine.memberships import Memberships
from nx_neo._graph.level import Level
from nx_neo._typing import Indices

def find_twins(memberships: Memberships, similarity: float) -> Indices: ...
def name_pieces(
    graph: Level, memberships: Memberships, enough: float, pieces: Indices, start: int, stop: int
) -> None: ...
