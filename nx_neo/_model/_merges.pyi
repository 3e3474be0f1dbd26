from nx_neo._core.typing import Floats, Indices
from nx_neo._model.model import Division, Model

def fill_gains(
    model: Model, division: Division, pairs: Indices, gains: Floats, start: int, stop: int
) -> None: ...
