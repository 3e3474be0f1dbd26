from nx_neo._graph.level import Level
from nx_neo._graph.start import Scoring
from nx_neo._typing import Floats, Indices, Offsets

def raise_modularity(
    level: Level, labels: Indices, order: Offsets, resolution: float, fewest: int
) -> None: ...
def raise_score(
    level: Level, labels: Indices, order: Offsets, inner: Floats, scoring: Scoring
) -> Floats: ...
