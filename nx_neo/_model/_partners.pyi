from nx_neo._core.typing import Indices, Offsets
from nx_neo._model.community_moves import Changes
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation

def find_partners(
    model: Model, expectation: Expectation, wanted: Indices, least: float, start: int, stop: int
) -> Indices: ...
def compatible(changes: Changes, order: Offsets, partners: Indices, k: int) -> Offsets: ...
