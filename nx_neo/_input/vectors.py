"""Checks vectors, kernels and weights. What is returned may share the caller's memory."""

from numbers import Number
from reprlib import repr as brief
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core.threads import SCRATCH_ENTRIES, even_blocks
from nx_neo._core.typing import Floats, Reals
from nx_neo._input.matrices import canonical_csr
from nx_neo._input.memory import check_fits
from nx_neo._input.symmetry import require_symmetric, symmetrized
from nx_neo._input.tables import column_names


def read_vectors(X: Any, name: str) -> Reals | sp.csr_array:
    """Return a matrix of finite numbers, dense or sparse as given; float32 stays float32."""
    if sp.issparse(X):
        _check_shape(X.shape, name)
        return canonical_csr(X, name, np.float32 if X.dtype == np.float32 else np.float64)
    array = _as_array(X, name)
    _check_shape(array.shape, name)
    return _finite(array, name, column_names(X))


def read_kernel(K: Any, name: str) -> Floats | sp.csr_array:
    """Return a symmetric float64 matrix of finite numbers: C-contiguous, or CSR if given sparse.

    Mirrored entries of a dense matrix may still differ by rounding.
    """
    array: Any = K if sp.issparse(K) else _as_array(K, name)
    if array.ndim != 2 or not array.shape[0] == array.shape[1] > 0:
        raise ValueError(
            f"{name} must be a square matrix with at least one row, but its shape is {array.shape}"
        )
    if sp.issparse(K):
        csr, symmetric = symmetrized(canonical_csr(K, name), K)
        if not symmetric:
            require_symmetric(csr, name, K.dtype)
        return csr
    if array.dtype != np.float64 or not array.flags.forc:
        check_kernel_fits(len(array))
    array = _finite(array, name, column_names(K))
    require_symmetric(array, name, array.dtype)
    return np.require(array.T if array.flags.f_contiguous else array, np.float64, ["C", "A"])


def check_kernel_fits(n: int, copied: int = 0) -> None:
    """Refuse a dense kernel that memory cannot hold, with the kernel of `copied` of its rows."""
    check_fits(
        8 * (n * n + copied * copied),
        f"a dense kernel on {n:,} rows",
        'use fewer rows, a sparse precomputed kernel, or kernel="linear" on approximate features '
        "such as scikit-learn's Nystroem makes",
    )


def read_weights(sample_weight: Any, n: int) -> Floats:
    """Return `n` finite float64 weights, none negative and not all zero. None gives ones."""
    if sample_weight is None:
        return np.ones(n)
    array = _as_array(sample_weight, "sample_weight")
    if array.shape != (n,):
        raise ValueError(
            f"sample_weight must hold one number for each of the {n} rows, "
            f"but its shape is {array.shape}"
        )
    weights = _finite(array, "sample_weight").astype(np.float64)
    if (weights < 0).any():
        row = (weights < 0).argmax()
        raise ValueError(
            f"sample_weight[{row}] is {weights[row]}, but no weight may be negative: "
            "give the row weight 0 to set it aside"
        )
    if not weights.any():
        raise ValueError(
            "sample_weight is zero for all rows, but at least one weight must be positive"
        )
    return weights


def _as_array(values: Any, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        place = _place(name, np.argwhere(np.ma.getmaskarray(values))[0])
        raise ValueError(f"{place} is masked, but every entry must be a number: fill it in")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(
            f"{name} must have rows of equal length, but it is {brief(values)}"
        ) from error
    # NumPy turns the numbers beside a piece of text into text too, which would hide the culprit.
    return np.asarray(values, object) if array.dtype.kind in "SU" else array


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        hint = f": for one feature, pass np.reshape({name}, (-1, 1))" if len(shape) == 1 else ""
        raise ValueError(
            f"{name} must be a matrix with a row for each point, but its shape is {shape}{hint}"
        )
    if 0 in shape:
        raise ValueError(f"{name} must have at least one row and column, but its shape is {shape}")


def _finite(array: NDArray[Any], name: str, columns: Any = None) -> Reals:
    """Return `array` as floats, or name its first entry that is no finite real number."""
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}: convert it to floats")
    if array.dtype.kind == "O":
        refused = {kind for kind in set(map(type, array.flat)) if not _is_real(kind)}
        if refused:
            flat = next(i for i, value in enumerate(array.flat) if type(value) in refused)
            place = _place(name, np.unravel_index(flat, array.shape), columns)
            raise TypeError(
                f"{place} is {brief(array.flat[flat])}, but every entry must be a real number: "
                "encode, replace or remove it"
            )
    try:
        with np.errstate(over="ignore"):  # this overflow is refused below, by place
            floats: Reals = np.asarray(array, np.float32 if array.dtype == "f4" else np.float64)
    except OverflowError as error:
        raise ValueError(f"{name} holds a number too large for a float: scale it down") from error
    for start, stop in even_blocks(len(floats), max(SCRATCH_ENTRIES // floats[0].size, 1)):
        if not np.isfinite(floats[start:stop]).all():
            index = np.argwhere(~np.isfinite(floats[:stop]))[0]
            raise ValueError(
                f"{_place(name, index, columns)} is {floats[tuple(index)]}, but every entry must "
                "be finite: replace or remove it"
            )
    return floats


def _is_real(kind: type) -> bool:
    return issubclass(kind, Number | np.bool_) and not issubclass(
        kind, complex | np.complexfloating | np.timedelta64
    )


def _place(name: str, index: Any, columns: Any = None) -> str:
    label = "" if columns is None else f" (column {columns[index[-1]]!r})"
    return f"{name}[{', '.join(map(str, index))}]{label}"
