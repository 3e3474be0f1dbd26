from nx_neo._graph.level import Level
from nx_neo._graph.start import Scoring
from nx_neo._typing import Floats, Indices, Offsets

def contract_rows(
    level: Level,
    labels: Indices,
    offsets: Offsets,
    members: Indices,
    entries: Offsets,
    start: int,
    stop: int,
) -> tuple[Offsets, Indices, Floats, Floats]: ...
def best_partners(level: Level, scoring: Scoring) -> tuple[Indices, Floats]: ...
def merge_partners(choosers: Offsets, partners: Indices, volumes: Floats) -> Indices: ...
