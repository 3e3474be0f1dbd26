"""Tells a matrix that is symmetric but for rounding from one that is not."""

from typing import Any

import numpy as np
from scipy import sparse

from nx_neo._core.threads import even_blocks, sparse_blocks
from nx_neo._input._symmetry import is_symmetric

_BAND = 64  # dense rows at a time, so that their mirror image stays in the cache


def symmetrized(matrix: Any, dtype: np.dtype[Any]) -> tuple[Any, tuple[int, int] | None]:
    """Return a square matrix, and the first place whose mirror differs beyond rounding in `dtype`.

    If there is none, a canonical CSR array comes back exactly symmetric: mirrored entries both
    become the larger, which unlike their mean cannot overflow. A dense array is never copied.
    """
    if not sparse.issparse(matrix):
        return matrix, _first_asymmetry(matrix, matrix.T, even_blocks(len(matrix), _BAND), dtype)
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    if is_symmetric(indptr, indices, matrix.data):
        return matrix, None
    mirrored = matrix.T.tocsr()
    blocks = sparse_blocks(matrix.indptr)
    if _differ_by_rounding(matrix, mirrored, blocks, dtype):
        np.maximum(matrix.data, mirrored.data, out=mirrored.data)
        return mirrored, None
    place = _first_asymmetry(matrix, mirrored, blocks, dtype)
    return (matrix if place else matrix.maximum(mirrored)), place


def require_symmetric(matrix: Any, name: str, dtype: np.dtype[Any]) -> Any:
    """Return the `symmetrized` matrix, or say why there is none."""
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    matrix, place = symmetrized(matrix, dtype)
    if place:
        i, j = place
        raise ValueError(
            f"{name} must be symmetric, but {name}[{i}, {j}] is {matrix[i, j]} and "
            f"{name}[{j}, {i}] is {matrix[j, i]}: pass ({name} + {name}.T) / 2 to use both"
        )
    return matrix


def _tolerance(dtype: np.dtype[Any]) -> float:
    """Return the gap that is put down to rounding, as a share of the largest entries of two rows.

    It is 4e-11 in double precision, and 2e-5 in single precision.
    """
    return float(np.finfo(dtype).eps) ** (2 / 3) if dtype.kind == "f" else 0.0


def _differ_by_rounding(
    matrix: Any, mirrored: Any, blocks: list[tuple[int, int]], dtype: np.dtype[Any]
) -> bool:
    """Pass quickly what `np.corrcoef` gives: the same places, and gaps that any row allows."""
    indptr, ours, theirs = matrix.indptr, matrix.data, mirrored.data
    if (indptr != mirrored.indptr).any() or (matrix.indices != mirrored.indices).any():
        return False
    starts = indptr[:-1][np.diff(indptr) > 0]
    sizes = np.maximum(np.maximum.reduceat(ours, starts), -np.minimum.reduceat(ours, starts))
    allowed = _tolerance(dtype) * sizes.min()
    runs = (slice(indptr[start], indptr[stop]) for start, stop in blocks)
    return all((theirs[run] >= ours[run] - allowed).all() for run in runs)  # mirrors do the rest


def _first_asymmetry(
    matrix: Any, mirrored: Any, blocks: list[tuple[int, int]], dtype: np.dtype[Any]
) -> tuple[int, int] | None:
    tolerance = _tolerance(dtype)
    sizes = [abs(matrix[start:stop]).max(axis=1) for start, stop in blocks]
    if sparse.issparse(matrix):
        sizes = [size.toarray().ravel() for size in sizes]
    root_size = np.sqrt(np.concatenate(sizes))
    always_allowed = tolerance * root_size.min() ** 2
    for start, stop in blocks:
        gaps = abs(matrix[start:stop, start:] - mirrored[start:stop, start:])
        if gaps.max() > always_allowed:
            rows, columns = (gaps > always_allowed).nonzero()
            allowed = tolerance * root_size[start + rows] * root_size[start + columns]
            if (too_wide := gaps[rows, columns] > allowed).any():
                return start + rows[too_wide.argmax()], start + columns[too_wide.argmax()]
    return None
