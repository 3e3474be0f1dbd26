from nx_neo._core.typing import Floats, Indices, Offsets

class Springs:
    def __init__(
        self,
        indptr: Offsets,
        indices: Indices,
        stiffness: Floats,
        anchor: Floats,
        grip: Floats,
        center: Floats,
        room: Floats,
    ) -> None: ...
    def step(self, position: Floats, heat: float) -> None: ...
