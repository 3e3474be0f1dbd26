from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._neo.sparse import SparseClustering

def grow_communities(
    graph: Graph,
    state: SparseClustering,
    barred: Mask,
    slots: Offsets,
    joiners: Indices,
    gains: Floats,
    start: int,
    stop: int,
) -> None: ...
