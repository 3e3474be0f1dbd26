"""Tells a matrix that is symmetric but for rounding from one that is not."""

from typing import Any

import numpy as np
from scipy import sparse

from nx_neo._core.threads import even_blocks, sparse_blocks
from nx_neo._input._symmetry import is_symmetric
from nx_neo._input.matrices import canonical_csr

_BAND = 64  # dense rows at a time, so that their mirror image stays in the cache


def symmetrized(csr: sparse.csr_array, given: Any) -> tuple[sparse.csr_array, bool]:
    """Return the canonical `csr` of a `given` square matrix, and whether that is symmetric.

    Mirrored entries that differ by rounding both become the larger, which unlike their mean cannot
    overflow.
    """
    indptr, indices = csr.indptr.astype(np.int64), csr.indices.astype(np.int32, copy=False)
    if is_symmetric(indptr, indices, csr.data):
        return csr, True
    matrix = csr if sparse.issparse(given) else np.asarray(np.ma.filled(given, 0))
    if given.dtype.kind != "f" or _first_asymmetry(matrix, given.dtype):
        return csr, False
    if sparse.issparse(given):
        return csr.maximum(csr.T), True
    del csr, indices  # a dense matrix is quicker to transpose, and its first copy is not needed
    return canonical_csr(np.maximum(matrix, matrix.T), "the matrix"), True


def require_symmetric(matrix: Any, name: str, dtype: np.dtype[Any]) -> None:
    """Refuse a dense or CSR matrix whose mirrored entries differ beyond rounding in `dtype`."""
    if place := _first_asymmetry(matrix, dtype):
        i, j = place
        raise ValueError(
            f"{name} must be symmetric, but {name}[{i}, {j}] is {matrix[i, j]} and "
            f"{name}[{j}, {i}] is {matrix[j, i]}: pass ({name} + {name}.T) / 2 to use both"
        )


def _first_asymmetry(matrix: Any, dtype: np.dtype[Any]) -> tuple[int, int] | None:
    """Return the first place whose mirror differs by more than rounding, if there is one.

    Rounding is measured against the largest entries of the two rows. It may be 4e-11 of those in
    double precision, and 2e-5 in single precision.
    """
    tolerance = float(np.finfo(dtype).eps) ** (2 / 3) if dtype.kind == "f" else 0.0
    if sparse.issparse(matrix):
        mirrored, blocks = matrix.T.tocsr(), sparse_blocks(matrix.indptr)
        sizes = [abs(matrix[start:stop]).max(axis=1).toarray().ravel() for start, stop in blocks]
    else:
        mirrored, blocks = matrix.T, even_blocks(len(matrix), _BAND)
        sizes = [abs(matrix[start:stop]).max(axis=1) for start, stop in blocks]
    root_size = np.sqrt(np.concatenate(sizes))
    always_allowed = tolerance * root_size.min() ** 2
    for start, stop in blocks:
        with np.errstate(over="ignore"):
            gaps = abs(matrix[start:stop, start:] - mirrored[start:stop, start:])
        if gaps.max() > always_allowed:
            rows, columns = (gaps > always_allowed).nonzero()
            allowed = tolerance * root_size[start + rows] * root_size[start + columns]
            if (too_wide := gaps[rows, columns] > allowed).any():
                return start + rows[too_wide.argmax()], start + columns[too_wide.argmax()]
    return None
