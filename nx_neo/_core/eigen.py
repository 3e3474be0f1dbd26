"""A few eigenvectors of a large symmetric matrix, the same from the same seed."""

import inspect
from typing import Any

import numpy as np
from scipy.linalg import polar, qr
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from nx_neo._core.graph import renumber
from nx_neo._core.typing import Floats, Indices

# Eigenvalues that need more restarts of ARPACK are too close together to show any groups.
_RESTARTS = 200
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


def partition_by(vectors: Floats, trivial: Floats, most: int) -> tuple[Indices, int]:
    """Partition the rows of orthonormal `vectors` into as many groups as there are columns.

    `trivial` is the eigenvector that tells no two rows apart, such as the roots of the degrees. If
    most of it lies outside the columns' span, it is appended, and the last `most` columns are kept.
    """
    trivial = trivial / np.linalg.norm(trivial)
    rest = trivial - vectors @ (vectors.T @ trivial)
    if rest @ rest > 0.5:
        vectors = np.column_stack([vectors, rest / np.linalg.norm(rest)])[:, -most:]
    # Rotate rows that are far apart onto the axes (Damle, Minden and Ying 2019).
    pivots = qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    return renumber((vectors @ polar(vectors[pivots].T)[0]).argmax(axis=1))
