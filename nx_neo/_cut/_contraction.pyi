from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut.levels import Scoring

def best_partners(
    level: Graph, labels: Indices, count: int, scoring: Scoring
) -> tuple[Indices, Floats, Floats]: ...
def merge_partners(choosers: Offsets, partners: Indices, volumes: Floats) -> Indices: ...
