from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices

def count_crossings(graph: Graph, tip: Indices, children: Indices, tips: int) -> Floats: ...
