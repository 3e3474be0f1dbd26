from nx_neo._core.typing import Indices
from nx_neo._model.model import Model, Singles

def find_partners(model: Model, shares: Singles, start: int, stop: int) -> Indices: ...
