"""One random generator from any seed that networkx accepts, or from a SeedSequence."""

import random
from numbers import Integral

import numpy as np
from networkx.utils import PythonRandomInterface

from nx_neo._core.typing import Seed


def generator(seed: Seed) -> np.random.Generator:
    """Return a private generator. One that the caller passed advances by a single draw."""
    source: object = random if seed is None else seed
    if isinstance(source, Integral) and not isinstance(source, bool):
        # The sign is dropped, as `random.Random` does for networkx.
        entropy = abs(int(source))
    elif source is random or isinstance(source, random.Random):
        entropy = source.getrandbits(64)
    elif source is np.random or isinstance(source, np.random.RandomState | np.random.Generator):
        entropy = int.from_bytes(source.bytes(8))
    elif isinstance(source, np.random.SeedSequence):
        # A generator made straight from it would change it by spawning children.
        entropy = int(source.generate_state(1, np.uint64)[0])
    elif isinstance(source, PythonRandomInterface):  # what py_random_state makes of a RandomState
        entropy = int(source.random() * 2**53)
    else:
        raise TypeError(
            "seed must be None, an integer, a random.Random, or a NumPy RandomState, Generator "
            f"or SeedSequence, not {seed!r}"
        )
    return np.random.default_rng(entropy)
