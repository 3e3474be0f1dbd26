import numpy as np
from numpy.typing import NDArray

from nx_neo._engine.memberships import Memberships
from nx_neo._geometry.sparse import SparseClustering
from nx_neo._graph.guards import Limits
from nx_neo._typing import Floats, Offsets

class Board:
    @property
    def slack(self) -> int: ...
    def __init__(
        self,
        state: SparseClustering,
        candidates: Memberships,
        member: NDArray[np.uint8],
        links: Floats,
        counts: Offsets,
        loops: Floats,
        limits: Limits,
        slack: int,
    ) -> None: ...
    def relocate(self, worths: Floats) -> float: ...
    def exchange(self, entering: Offsets, leaving: Offsets) -> float: ...
    def toggle(self, pairs: Offsets, limit: int) -> int: ...
    def appraise(self, worths: Floats) -> None: ...
