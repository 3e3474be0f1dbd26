"""A few eigenvectors of a large symmetric matrix, the same from the same seed."""

import inspect
from typing import Any

import numpy as np
from scipy.linalg import polar, qr
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from nx_neo._core.graph import renumber
from nx_neo._core.typing import Floats, Indices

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


def partition_by(vectors: Floats, level: Floats, most: int) -> tuple[Indices, int]:
    """Partition the rows of orthonormal columns into at most `most` groups; the last count most.

    Each group needs a column. `level` is one that tells no two rows apart, and is added if absent.
    """
    level = level / np.linalg.norm(level)
    rest = level - vectors @ (vectors.T @ level)
    if rest @ rest > 0.5:
        vectors = np.column_stack([vectors, rest / np.linalg.norm(rest)])[:, -most:]
    # Rotate rows that are far apart onto the axes (Damle, Minden and Ying 2019).
    pivots = qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    return renumber((vectors @ polar(vectors[pivots].T)[0]).argmax(axis=1))
