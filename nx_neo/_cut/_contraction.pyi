from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut.multilevel import Scoring

def contract_rows(
    level: Graph,
    labels: Indices,
    offsets: Offsets,
    members: Indices,
    entries: Offsets,
    start: int,
    stop: int,
) -> tuple[Offsets, Indices, Floats, Floats]: ...
def best_partners(level: Graph, scoring: Scoring) -> tuple[Indices, Floats]: ...
def merge_partners(choosers: Offsets, partners: Indices, volumes: Floats) -> Indices: ...
