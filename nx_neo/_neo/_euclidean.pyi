from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Reals

def first_members(memberships: Memberships) -> Indices: ...
def sum_offsets(
    X: Reals, weights: Floats, memberships: Memberships, anchors: Floats, start: int, stop: int
) -> tuple[Floats, Floats, Floats]: ...
def measure_members(
    X: Reals, memberships: Memberships, means: Floats, out: Floats, start: int, stop: int
) -> None: ...
