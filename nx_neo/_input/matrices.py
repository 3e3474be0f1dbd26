"""Any matrix as canonical CSR, checked before compiled code sees it and never changed."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from nx_neo._core.threads import SCRATCH_ENTRIES, even_blocks
from nx_neo._core.typing import Indices, Offsets
from nx_neo._input import _csr
from nx_neo._input.memory import BYTES_PER_MEMBERSHIP, check_fits

_INT32_MAX = np.iinfo(np.int32).max


def canonical_csr(
    matrix: Any, name: str, dtype: DTypeLike = np.float64, labels: Sequence[Hashable] = ()
) -> sparse.csr_array:
    """Return a SciPy sparse or NumPy matrix with sorted rows of finite, non-zero entries.

    `dtype` is float32 or float64. Errors call the matrix `name`, and its rows and columns by their
    `labels`, if any. Arrays that are already in this form are shared, not copied.
    """
    if len(matrix.shape) != 2 or max(matrix.shape) > _INT32_MAX:
        raise ValueError(
            f"{name} must have two dimensions, each below 2**31, but its shape is {matrix.shape}"
        )
    if matrix.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold real numbers, not {matrix.dtype}: convert it with .astype(float)"
        )
    check_fits(
        int(matrix.shape[0]) * BYTES_PER_MEMBERSHIP,
        f"the {matrix.shape[0]:,} rows of {name}",
        "if most are empty, number the others from 0, as np.unique(ids, return_inverse=True) does",
    )
    with np.errstate(over="ignore", under="ignore"):  # an overflow is refused below, by place
        if sparse.issparse(matrix):
            csr = _from_sparse(_intact(matrix, name), dtype)
        else:
            csr = _from_dense(np.asarray(np.ma.filled(matrix, 0)), dtype)
    if matrix.dtype.kind == "b":
        csr.data = np.ones_like(csr.data)  # duplicates of True add up to True
    if not np.isfinite([csr.data.min(initial=0), csr.data.max(initial=0)]).all():
        place = describe(csr, int(np.isfinite(csr.data).argmin()), name, labels)
        raise ValueError(f"{place}, but every entry must be finite: replace or remove it")
    return csr


def describe(csr: sparse.csr_array, entry: int, name: str, labels: Sequence[Hashable]) -> str:
    """Name a stored entry and its value, for an error message."""
    place = int(np.searchsorted(csr.indptr, entry, side="right")) - 1, int(csr.indices[entry])
    return f"{name}{[labels[i] if labels else i for i in place]} is {csr.data[entry]}"


def from_entries(
    rows: Indices, columns: Indices, values: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return the canonical form of in-range entries. Their order does not affect their sums."""
    indptr, columns, values = _csr.group(rows, columns, values, shape[0])
    return _merged(_sharing(indptr, columns, values, shape))


def csr_arrays(csr: sparse.csr_array) -> tuple[Offsets, Indices, NDArray[Any]]:
    """Return `indptr`, `indices` and `data` in the types that compiled code takes."""
    return csr.indptr.astype(np.int64), csr.indices.astype(np.int32, copy=False), csr.data


def _from_dense(matrix: NDArray[Any], dtype: DTypeLike) -> sparse.csr_array:
    """Convert in blocks, which is quicker than SciPy's way through COO, and takes less memory."""
    height, width = matrix.shape
    indptr, columns = np.zeros(height + 1, np.int64), np.arange(width, dtype=np.int32)
    most = np.count_nonzero(matrix)  # a narrower type may make some more entries 0
    indices, data = np.empty(most, np.int32), np.empty(most, dtype)
    for start, stop in even_blocks(height, SCRATCH_ENTRIES // (width + 1) + 1):
        block = matrix[start:stop].astype(dtype, copy=False)
        stored = block != 0
        indptr[start + 1 : stop + 1] = indptr[start] + stored.sum(axis=1).cumsum()
        entries = slice(indptr[start], indptr[stop])
        indices[entries] = np.broadcast_to(columns, block.shape)[stored]
        data[entries] = block[stored]
    return _sharing(indptr, indices[: indptr[-1]], data[: indptr[-1]], (height, width))


def _from_sparse(matrix: Any, dtype: DTypeLike) -> sparse.csr_array:
    data = np.require(matrix.data, dtype, ["C", "A"])
    if matrix.format == "coo":
        rows, columns = (np.require(a, np.int32, ["C", "A"]) for a in (matrix.row, matrix.col))
        return from_entries(rows, columns, data, matrix.shape)
    if matrix.format == "csc":
        return _merged(_sharing(matrix.indptr, matrix.indices, data, matrix.shape[::-1]).T.tocsr())
    csr = _sharing(matrix.indptr, matrix.indices, data, matrix.shape)
    return csr if csr.has_canonical_format and data.all() else _merged(csr.copy())


def _intact(matrix: Any, name: str) -> Any:
    """Return a checked CSR, CSC or COO array. Compiled code, SciPy's too, trusts its indices."""
    shape = matrix.shape
    try:
        if matrix.format == "coo":
            return sparse.coo_array((matrix.data, (matrix.row, matrix.col)), shape)
        if matrix.format in ("csr", "csc", "bsr"):
            if {matrix.indices.dtype.kind, matrix.indptr.dtype.kind} - set("iu"):
                raise ValueError("they must be integers")
            if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy skips this if nnz is 0
                raise ValueError("indptr must not fall")
            # A new object, as SciPy's check changes the one that it checks.
            matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), shape)
            matrix.check_format(full_check=True)
        elif matrix.format == "dia":
            matrix = sparse.dia_array((matrix.data, matrix.offsets), shape)
        elif matrix.format == "lil" and [*map(len, matrix.rows)] != [*map(len, matrix.data)]:
            raise ValueError("rows and data differ in length")
        return matrix if matrix.format in ("csr", "csc") else matrix.tocoo()
    except ValueError as error:
        raise ValueError(
            f"{name} has corrupt index arrays: {error}. Build it again from its entries"
        ) from error


def _merged(csr: sparse.csr_array) -> sparse.csr_array:
    """Sort the rows, sum their duplicates and drop their zeros. The arrays are overwritten."""
    csr.sort_indices()
    indptr, indices, data = csr_arrays(csr)
    kept = _csr.merge_duplicates(indptr, indices, data)
    return _sharing(indptr, indices[:kept], data[:kept], csr.shape)


def _sharing(
    indptr: NDArray[Any], indices: NDArray[Any], data: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a SciPy array with 32-bit indices where they suffice, as kernels can share those."""
    width = np.int32 if len(data) <= _INT32_MAX else np.int64
    indices, indptr = (np.require(a, width, ["C", "A"]) for a in (indices, indptr))
    return sparse.csr_array((data, indices, indptr), shape)
