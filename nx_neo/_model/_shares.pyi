from nx_neo._core.typing import Floats
from nx_neo._model.model import Model, Singles

def fill_shares(
    model: Model, shares: Singles, moments: Floats, start: int, stop: int
) -> Floats: ...
