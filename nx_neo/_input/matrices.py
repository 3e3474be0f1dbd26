"""Any matrix as canonical CSR, checked before compiled code sees it and never changed."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from nx_neo._core.memberships import pack
from nx_neo._core.threads import SCRATCH_ENTRIES, even_blocks
from nx_neo._core.typing import Indices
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
        entry, entries = np.isfinite(csr.data).argmin(), csr.tocoo()
        place = [labels[i] if labels else int(i) for i in (entries.row[entry], entries.col[entry])]
        raise ValueError(
            f"{name}{place} is {csr.data[entry]}, but every entry must be finite: "
            "replace or remove it"
        )
    return csr


def from_entries(
    rows: Indices, columns: Indices, values: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return the canonical form of in-range entries. Their order does not affect their sums."""
    csr = sparse.csr_array((values, (rows, columns)), shape)
    # SciPy adds up duplicates in the order given, and that order affects the rounding of a sum of
    # three or more different numbers.
    if csr.nnz < len(values) - 1 and values.min() < values.max():
        order = np.lexsort((values, pack(rows, columns)))
        csr = sparse.csr_array((values[order], (rows[order], columns[order])), shape)
    csr.eliminate_zeros()
    return _sharing(csr.indptr, csr.indices, csr.data, shape)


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
    if matrix.format != "coo":
        rows = matrix.tocsr()
        data = np.require(rows.data, dtype, ["C", "A"])
        csr = _sharing(rows.indptr, rows.indices, data, rows.shape)
        if csr.has_canonical_format and data.all():
            return csr
    entries = matrix.tocoo()
    return from_entries(entries.row, entries.col, entries.data.astype(dtype), entries.shape)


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


def _sharing(
    indptr: NDArray[Any], indices: NDArray[Any], data: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a SciPy array with 32-bit indices where they suffice, as kernels can share those."""
    width = np.int32 if len(data) <= _INT32_MAX else np.int64
    indices, indptr = (np.require(a, width, ["C", "A"]) for a in (indices, indptr))
    return sparse.csr_array((data, indices, indptr), shape)
