from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._model.model import Model, Singles

def flip_gains(model: Model, node: int) -> dict[int, float]: ...
def sweep_block(
    model: Model, greedy: bool, doubt: Singles, seed: int, start: int, stop: int
) -> tuple[Offsets, Indices, Floats]: ...
