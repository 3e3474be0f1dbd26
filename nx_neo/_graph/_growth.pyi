from nx_neo._geometry.sparse import SparseClustering
from nx_neo._graph.level import Level
from nx_neo._typing import Floats, Indices, Offsets

def grow_communities(
    graph: Level,
    state: SparseClustering,
    slots: Offsets,
    joiners: Indices,
    gains: Floats,
    start: int,
    stop: int,
) -> None: ...
