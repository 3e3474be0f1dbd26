from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices

def link_groups(
    graph: Graph, volumes: Floats, region: Indices, rooted: bool
) -> tuple[Indices, Floats, Floats, Indices]: ...
def add_upwards(children: Indices, values: Floats) -> None: ...
