from nx_neo._geometry.sparse import SparseKernel
from nx_neo._typing import Floats, Indices, Offsets

class Restriction:
    def __init__(
        self, kernel: SparseKernel, starts: Offsets, points: Indices, unit: float, uniform: bool
    ) -> None: ...
    def multiply(self, u: Floats, out: Floats) -> None: ...
