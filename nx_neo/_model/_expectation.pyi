import numpy as np
from numpy.typing import NDArray

from nx_neo._core.typing import Offsets
from nx_neo._model.model import Model
from nx_neo._model.objective import Expectation

def node_table(model: Model, starts: Offsets) -> NDArray[np.uint8]: ...
def fill_expectation(
    model: Model, table: NDArray[np.uint8], out: Expectation, start: int, stop: int
) -> None: ...
