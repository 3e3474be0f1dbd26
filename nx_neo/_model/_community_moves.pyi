from nx_neo._core.typing import Floats, Indices
from nx_neo._model._state import State

def weigh_changes(state: State, changes: Indices, start: int, stop: int) -> Floats: ...
