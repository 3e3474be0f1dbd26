import numpy as np
from numpy.typing import NDArray

from nx_neo._core.typing import Floats, Indices, Offsets

def split_degrees(
    indptr: Offsets,
    indices: Indices,
    weights: Floats,
    degree: Floats,
    offsets: Offsets,
    members: Indices,
    is_member: NDArray[np.uint8],
    inside: Floats,
    outside: Floats,
) -> None: ...
