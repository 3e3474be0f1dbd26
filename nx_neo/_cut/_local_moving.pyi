from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._cut.levels import Scoring

def raise_score(
    level: Graph, labels: Indices, order: Offsets, inner: Floats, scoring: Scoring
) -> Floats: ...
