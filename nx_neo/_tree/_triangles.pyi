from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Offsets

def surplus_triangles(inner: Graph, sizes: Offsets, seed: int) -> Floats: ...
