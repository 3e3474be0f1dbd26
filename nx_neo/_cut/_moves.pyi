import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Offsets
from nx_neo._cut.candidates import Candidates
from nx_neo._cut.rules import Rules

class MoveState:
    @property
    def slack(self) -> int: ...
    def __init__(
        self,
        graph: Graph,
        candidates: Candidates,
        member: NDArray[np.uint8],
        links: Floats,
        frozen: NDArray[np.uint8],
        pinned: NDArray[np.uint8],
        rules: Rules,
        *,
        majority: float,
    ) -> None: ...
    def force(self, pairs: Offsets) -> None: ...
    def association(self) -> float: ...
    def appraise(self, worths: Floats) -> None: ...
    def tradable(self, worths: Floats, outliers: bool) -> tuple[Offsets, Offsets]: ...
    def relocate(self, worths: Floats) -> float: ...
    def exchange(self, entering: Offsets, leaving: Offsets) -> float: ...
    def toggle(self, pairs: Offsets, limit: int) -> int: ...
