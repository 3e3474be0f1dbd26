from nx_neo._model.community_moves import Changes
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation

def fill_gains(
    model: Model, expectation: Expectation, changes: Changes, start: int, stop: int
) -> None: ...
