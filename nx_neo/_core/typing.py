"""Type aliases shared across the package."""

import random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = NDArray[np.floating[Any]]  # float32 or float64
Indices: TypeAlias = NDArray[np.int32]
Offsets: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = (
    "int | np.integer[Any] | random.Random | np.random.RandomState | np.random.Generator"
    " | np.random.SeedSequence | None"
)
