from nx_neo._core.graph import Graph
from nx_neo._core.typing import Offsets

def count_triangles(graph: Graph, nodes: Offsets, most_paths: int) -> Offsets: ...
