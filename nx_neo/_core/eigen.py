"""A few eigenvectors of a large symmetric matrix, the same from the same seed."""

import inspect
from typing import Any

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from nx_neo._core.typing import Floats

_RESTARTS = 200  # eigenvalues that take more are too close together to tell anything apart
# From SciPy 1.17, ARPACK draws from system entropy unless it gets a generator.
_TAKES_RNG = "rng" in inspect.signature(eigsh).parameters


def leading_eigenvectors(
    matrix: Any, count: int, tol: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the `count` greatest eigenvalues and their vectors, or those that converge."""
    start = rng.random(matrix.shape[0])
    seeded = {"rng": np.random.default_rng(rng.integers(1 << 63))} if _TAKES_RNG else {}
    try:
        values, vectors = eigsh(
            matrix, count, which="LA", v0=start, tol=tol, maxiter=_RESTARTS, **seeded
        )
    except ArpackNoConvergence as partial:
        values, vectors = partial.eigenvalues, partial.eigenvectors
    return values, vectors
