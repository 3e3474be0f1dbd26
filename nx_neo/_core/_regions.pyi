from nx_neo._core.graph import Graph
from nx_neo._core.typing import Indices

def find_regions(graph: Graph) -> Indices: ...
