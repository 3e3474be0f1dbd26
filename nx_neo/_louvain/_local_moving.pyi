from nx_neo._core.graph import Graph
from nx_neo._core.typing import Indices, Offsets

def raise_modularity(
    level: Graph, labels: Indices, order: Offsets, resolution: float, fewest: int
) -> None: ...
