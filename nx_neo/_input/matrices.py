"""Any matrix as canonical CSR, checked before compiled code sees it and never changed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from nx_neo._core.typing import Indices, Offsets
from nx_neo._input import _csr

_INT32_MAX = np.iinfo(np.int32).max
_BLOCK = 1 << 20  # entries handled at a time, which bounds scratch memory and the wait for Ctrl-C


class Csr(NamedTuple):
    """Compressed rows. The arrays may be the caller's own, so they must not be written to."""

    indptr: Offsets
    indices: Indices
    data: NDArray[Any]
    shape: tuple[int, int]

    def matrix(self) -> sparse.csr_array:
        """Return a SciPy array over the same indices and data."""
        # SciPy wants one index type, and narrowing the offsets is the cheap way to get it.
        indptr = self.indptr.astype(np.int32) if len(self.data) <= _INT32_MAX else self.indptr
        return sparse.csr_array((self.data, self.indices, indptr), shape=self.shape)

    def rows(self) -> Indices:
        """Return the row of every entry."""
        return np.repeat(np.arange(self.shape[0], dtype=np.int32), np.diff(self.indptr))

    def transposed(self) -> "Csr":
        """Return the transpose in new arrays. Its rows are sorted even if these are not."""
        height, width = self.shape
        return Csr(*_csr.group(self.indices, self.rows(), self.data, width), (width, height))

    def describe(self, entry: int, name: str) -> str:
        """Name a stored entry and its value, for an error message."""
        row = np.searchsorted(self.indptr, entry, side="right") - 1
        return f"{name}[{row}, {self.indices[entry]}] is {self.data[entry]}"


def canonical_csr(matrix: Any, name: str, dtype: DTypeLike = np.float64) -> Csr:
    """Return a SciPy sparse or NumPy matrix with sorted rows of finite, non-zero entries.

    `name` is the argument's name in errors, and `dtype` is float32 or float64. Arrays that are
    already in this form are shared, not copied.
    """
    if len(matrix.shape) != 2 or max(matrix.shape) > _INT32_MAX:
        raise ValueError(
            f"{name} must have two dimensions, each below 2**31, but its shape is {matrix.shape}"
        )
    if matrix.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold real numbers, not {matrix.dtype}: convert it with .astype(float)"
        )
    with np.errstate(over="ignore", under="ignore"):  # an overflow is refused below, by place
        if sparse.issparse(matrix):
            csr = _from_sparse(matrix, name, dtype)
        else:
            csr = _from_dense(np.asarray(np.ma.filled(matrix, 0)), dtype)
    if matrix.dtype.kind == "b":
        csr = csr._replace(data=np.ones_like(csr.data))  # duplicates of True add up to True
    if not (np.isfinite(csr.data.min(initial=0)) and np.isfinite(csr.data.max(initial=0))):
        place = csr.describe(int(np.isfinite(csr.data).argmin()), name)
        raise ValueError(f"{place}, but every entry must be finite: replace or remove it")
    return csr


def symmetric_csr(matrix: Any, name: str) -> Csr:
    """Return `canonical_csr` of a square matrix, exactly symmetric.

    Mirrored entries that differ only by rounding both become the larger of the two, which
    unlike their mean can neither overflow nor underflow.
    """
    csr = canonical_csr(matrix, name)
    if csr.shape[0] != csr.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {csr.shape}")
    if _csr.is_symmetric(csr.indptr, csr.indices, csr.data):
        return csr
    given, mirrored = csr.matrix(), csr.transposed().matrix()
    gaps = (given - mirrored).tocoo()
    # The rounding error of a computed similarity goes with the size of its two rows.
    root_size = np.sqrt(abs(given).max(axis=1).toarray().ravel())
    allowed = rounding_tolerance(matrix.dtype) * root_size[gaps.row] * root_size[gaps.col]
    too_wide = np.abs(gaps.data) > allowed
    if too_wide.any():
        i, j = gaps.row[too_wide.argmax()], gaps.col[too_wide.argmax()]
        raise ValueError(
            f"{name} must be symmetric, but {name}[{i}, {j}] is {given[i, j]} and "
            f"{name}[{j}, {i}] is {given[j, i]}: pass ({name} + {name}.T) / 2 to use both"
        )
    return canonical_csr(given.maximum(mirrored), name)


def rounding_tolerance(dtype: np.dtype[Any]) -> float:
    """Return the relative gap put down to rounding: the last third of a float's digits."""
    return float(np.finfo(dtype).eps) ** (2 / 3) if dtype.kind == "f" else 0.0


def from_entries(
    rows: Indices, columns: Indices, values: NDArray[Any], shape: tuple[int, int]
) -> Csr:
    """Return the canonical form of in-range entries. Their order does not affect their sums."""
    height, width = shape
    return _from_columns(Csr(*_csr.group(columns, rows, values, width), (width, height)))


def product_blocks(
    left: sparse.csr_array, right: sparse.csr_array, row_cost: int = 0
) -> Iterator[tuple[slice, sparse.coo_array]]:
    """Yield ``rows, left[rows] @ right`` in blocks of bounded size, for a product too big to hold.

    `row_cost` is the number of entries that the caller will add for each row.
    """
    for rows in row_blocks((left != 0) @ np.diff(right.indptr).astype(np.int64) + row_cost):
        yield rows, (left[rows] @ right).tocoo()


def row_blocks(work: NDArray[Any]) -> list[slice]:
    """Split rows into runs of bounded work, given the entries that each row touches."""
    starts = np.flatnonzero(np.diff(work.cumsum() // _BLOCK, prepend=-1))
    return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(work)])]


def _from_columns(columns: Csr) -> Csr:
    indptr, indices, data, shape = columns.transposed()
    kept = _csr.merge_duplicates(indptr, indices, data)
    return Csr(indptr, indices[:kept], data[:kept], shape)


def _from_dense(matrix: NDArray[Any], dtype: DTypeLike) -> Csr:
    height, width = matrix.shape
    step = max(1, _BLOCK // max(1, width))
    indptr = np.zeros(height + 1, np.int64)
    indices, data = [np.empty(0, np.int32)], [np.empty(0, dtype)]
    for start in range(0, height, step):
        block = matrix[start : start + step].astype(dtype, copy=False)
        stored = block != 0
        indptr[start + 1 : start + step + 1] = stored.sum(axis=1)
        indices.append(stored.nonzero()[1].astype(np.int32))
        data.append(block[stored])
    return Csr(indptr.cumsum(), np.concatenate(indices), np.concatenate(data), (height, width))


def _from_sparse(matrix: Any, name: str, dtype: DTypeLike) -> Csr:
    height, width = map(int, matrix.shape)
    if matrix.format not in ("csr", "csc", "coo"):
        _check_convertible(matrix, name)
        matrix = matrix.tocoo()
    data = np.require(matrix.data, dtype, ["C", "A"])
    _require_intact(data.ndim == 1, name, "data is not one-dimensional")
    if matrix.format == "coo":
        same_length = matrix.row.shape == matrix.col.shape == data.shape
        _require_intact(same_length, name, "row, col and data differ in length")
        rows, columns = _indices(matrix.row, height, name), _indices(matrix.col, width, name)
        return from_entries(rows, columns, data, (height, width))
    if matrix.format == "csc":
        return _from_columns(_compressed(matrix, data, (width, height), name))
    csr = _compressed(matrix, data, (height, width), name)
    if _csr.is_canonical(csr.indptr, csr.indices, csr.data):
        return csr
    return _from_columns(csr.transposed())


def _check_convertible(matrix: Any, name: str) -> None:
    """Check what SciPy's compiled conversions to COO take on trust."""
    if matrix.format == "bsr":
        _require_intact(matrix.data.ndim == 3, name, "data is not a stack of blocks")
        height, width = np.floor_divide(matrix.shape, matrix.blocksize)
        _compressed(matrix, matrix.data, (height, width), name)
    elif matrix.format == "dia":
        paired = matrix.data.ndim == 2 and matrix.offsets.shape == matrix.data.shape[:1]
        _require_intact(paired, name, "offsets and data differ in length")
    elif matrix.format == "lil":
        lengths = [len(row) for row in matrix.rows]
        paired = len(lengths) == matrix.shape[0] and lengths == [len(row) for row in matrix.data]
        _require_intact(paired, name, "rows and data differ in length")
        columns = [column for row in matrix.rows for column in row]
        _indices(np.array(columns), matrix.shape[1], name)


def _compressed(matrix: Any, data: NDArray[Any], shape: tuple[int, int], name: str) -> Csr:
    """Check `indptr` and `indices`, and return them as rows that may still be untidy."""
    indptr, indices = np.asarray(matrix.indptr), np.asarray(matrix.indices)
    _require_intact(indices.shape == data.shape[:1], name, "indices and data differ in length")
    _require_intact(
        indptr.dtype.kind in "iu"
        and indptr.shape == (shape[0] + 1,)
        and indptr[0] == 0
        and indptr[-1] <= len(indices)
        and bool((indptr[:-1] <= indptr[1:]).all()),
        name,
        f"indptr is not {shape[0] + 1} integers that rise from 0 to {len(indices)}",
    )
    stored = slice(indptr[-1])  # SciPy allows spare room after the last row
    indices = _indices(indices[stored], shape[1], name)
    return Csr(np.require(indptr, np.int64, ["C", "A"]), indices, data[stored], shape)


def _indices(indices: NDArray[Any], size: int, name: str) -> Indices:
    if indices.size:
        _require_intact(indices.dtype.kind in "iu", name, f"its indices are {indices.dtype}")
        for index in indices.min(), indices.max():
            _require_intact(0 <= index < size, name, f"index {index} is outside 0..{size - 1}")
    return np.require(indices, np.int32, ["C", "A"])


def _require_intact(holds: bool, name: str, fault: str) -> None:
    if not holds:
        raise ValueError(
            f"{name} has corrupt index arrays: {fault}. Build it again from its entries"
        )
