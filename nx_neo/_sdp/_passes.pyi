from nx_neo._core.typing import Floats, Indices, Offsets

class Columns:
    def __init__(self, starts: Offsets, points: Indices, weights: Floats) -> None: ...
    def inner(self, left: Floats, right: Floats) -> Floats: ...
    def move(
        self,
        u: Floats,
        previous: Floats,
        gradient: Floats,
        radial: Floats,
        strides: Floats,
        momentum: float,
    ) -> Floats: ...
    def rescale(self, u: Floats, factors: Floats, n: int) -> tuple[Floats, Floats]: ...
    def gradient(
        self, u: Floats, product: Floats, t: Floats, pull: Floats
    ) -> tuple[Floats, Floats]: ...
