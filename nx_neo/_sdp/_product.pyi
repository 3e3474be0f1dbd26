from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._neo.sparse import SparseKernel

class Restriction:
    def __init__(
        self, kernel: SparseKernel, starts: Offsets, points: Indices, unit: float, uniform: bool
    ) -> None: ...
    def multiply(self, u: Floats, out: Floats) -> None: ...
