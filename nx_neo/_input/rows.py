"""The arguments of `neo_kmeans` that describe its rows and its start."""

from collections.abc import Callable, Sequence, Set, ValuesView
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Reals
from nx_neo._core.warnings import warn
from nx_neo._input.arguments import Request, real_number
from nx_neo._input.communities import is_cover, read_start
from nx_neo._input.memory import check_fits
from nx_neo._input.vectors import check_kernel_fits, read_kernel, read_vectors, read_weights

Kernel: TypeAlias = str | Callable[[Any, Any], Any]

_VECTOR_KERNELS = ("linear", "cosine")  # these need no n×n matrix, and have centres
_INSPECTED_ROWS = 200  # their eigenvalues take a few milliseconds


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked input. `X` is a precomputed kernel, or the vectors: for "cosine", of length 1."""

    X: Any
    sample_weight: Floats
    kernel: str
    gamma: float | None
    labels: Any  # the index of a DataFrame, or None

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.sample_weight)


def read_rows(X: Any, sample_weight: Any, kernel: Kernel, gamma: object, name: str = "X") -> Rows:
    """Refuse bad input, and a kernel too large to build. A callable becomes its matrix."""
    if not callable(kernel) and not (
        isinstance(kernel, str) and kernel in (*_VECTOR_KERNELS, "rbf", "precomputed")
    ):
        raise (ValueError if isinstance(kernel, str) else TypeError)(
            'kernel must be "linear", "cosine", "rbf", "precomputed" (with the matrix as X) or a '
            f"function kernel(X, X), not {kernel!r}"
        )
    if gamma is not None:
        if kernel != "rbf":
            raise ValueError(f'gamma={gamma!r} has no effect unless kernel="rbf": leave it out')
        if (gamma := real_number("gamma", gamma)) <= 0:
            raise ValueError(f"gamma must be a positive number or None, not {gamma!r}")
    matrix = read_kernel(X, name) if kernel == "precomputed" else read_vectors(X, name)
    n = matrix.shape[0]
    weights = read_weights(sample_weight, n)
    if kernel not in _VECTOR_KERNELS and not (kernel == "precomputed" and sp.issparse(matrix)):
        check_kernel_fits(n, 0 if weights.all() else int(np.count_nonzero(weights)))
    if callable(kernel):
        matrix, kernel, name = _call(kernel, matrix.copy()), "precomputed", "kernel(X, X)"
    if kernel == "precomputed" and _holds_distances(matrix):
        warn(
            f"{name} looks like a distance matrix, but a kernel holds similarities, so the rows "
            "that are farthest apart would be put together. For distances D, pass -D**2 / 2"
        )
    if kernel == "cosine":
        matrix = _unit_rows(matrix)
        weights = weights * (_largest(matrix) > 0)  # a row of zeros has no direction
        if not weights.any():
            raise ValueError('kernel="cosine" needs a row of positive weight that is not all zero')
    labels = X.index.copy() if hasattr(X, "iloc") else None
    return Rows(matrix, weights, kernel, gamma, labels)


def _holds_distances(K: Any) -> bool:
    """Tell distances from the similarities that also have a zero diagonal, as a graph's do.

    Both have no negative entry. But distances have few zeros, and once they are centred their
    large eigenvalues are the negative ones.
    """
    rows = np.arange(0, K.shape[0], K.shape[0] // _INSPECTED_ROWS + 1)
    part = K[rows][:, rows].toarray() if sp.issparse(K) else K[np.ix_(rows, rows)]
    part = part / (np.abs(part).max() or 1)
    rounding = np.sqrt(np.finfo(np.float32).eps)  # in a distance computed from inner products
    if max(part.diagonal().max(), -part.min()) > rounding or 3 * np.count_nonzero(part) < part.size:
        return False
    centered = part - part.mean(axis=0)
    eigenvalues = np.linalg.eigvalsh(centered - centered.mean(axis=1, keepdims=True))
    return bool(-eigenvalues[0] > 2 * eigenvalues[-1])


def _largest(X: Any) -> Reals:
    """Return the largest magnitude in each row."""
    if sp.issparse(X):
        return np.asarray(abs(X).max(axis=1).toarray().ravel())
    return np.asarray(np.maximum(X.max(axis=1), -X.min(axis=1)))


def _unit_rows(X: Any) -> Any:
    """Return a copy with rows of length 1 or 0. Dividing twice keeps the squares in range."""
    largest, X = _largest(X), X.copy()
    largest[largest == 0] = 1
    if sp.issparse(X):
        X.data /= np.repeat(largest, np.diff(X.indptr))
        X.data /= np.repeat(np.sqrt(X.power(2).sum(axis=1)), np.diff(X.indptr))
    else:
        X /= largest[:, None]
        X /= np.sqrt(np.maximum(np.einsum("ij,ij->i", X, X), 1))[:, None]
    return X


def _call(kernel: Callable[[Any, Any], Any], X: Any) -> Floats | sp.csr_array:
    n = X.shape[0]
    K = kernel(X, X)
    if np.shape(K) != (n, n):
        raise ValueError(
            f"kernel(X, X) must return the {n}×{n} matrix of all pairs of rows, "
            f"but its shape is {np.shape(K)}"
        )
    return read_kernel(K, "kernel(X, X)")


def check_clusters(rows: Rows, k: int, *, estimating: bool) -> None:
    """Refuse a `k` whose means cannot fit in memory, and warn if some of them must coincide."""
    if estimating:  # from a table of the distances between means
        check_fits(24 * k * k, f"an estimate for k={k:,}", "give alpha and beta, or lower k")
    if rows.kernel in _VECTOR_KERNELS:
        d = rows.X.shape[1]
        check_fits(32 * k * d, f"k={k:,} centres of {d:,} features", "lower k or drop features")
    seen = set()
    for row in np.flatnonzero(rows.sample_weight):
        seen.add(hash(_bytes_of(rows.X, int(row))))
        if len(seen) == k:
            return
    which = "" if rows.sample_weight.all() else " of positive weight"
    warn(
        f"X has only {len(seen)} distinct row{'s' * (len(seen) > 1)}{which}, so some of the "
        f"k={k} clusters are copies or arbitrary: lower k"
    )


def _bytes_of(X: Any, row: int) -> bytes:
    if sp.issparse(X):
        span = slice(*X.indptr[row : row + 2])
        return bytes(X.indices[span].tobytes() + X.data[span].tobytes())
    return bytes((X[row] + 0).tobytes())  # adding 0 turns -0.0 into 0.0


def read_init(
    init: Any, rows: Rows, request: Request
) -> tuple[Memberships | Reals | None, Request]:
    """Return the clusters or the centres that `init` gives, if any, and the request with its k."""
    given = _read_init(init, rows, request.k)
    if given is not None:
        k = given.k if isinstance(given, Memberships) else len(given)
        alpha, beta = (
            "auto" if value is None else value for value in (request.alpha, request.beta)
        )
        request = Request.checked(rows.n, k, alpha, beta)
    check_clusters(rows, request.k or 1, estimating=request.needs_estimate)
    return given, request


def _read_init(init: Any, rows: Rows, k: int | None) -> Memberships | Reals | None:
    if isinstance(init, str) and init in ("lrsdp", "k-means++"):
        return None
    if is_cover(init) or (
        isinstance(init, Sequence | ValuesView) and any(isinstance(item, Set) for item in init)
    ):
        return read_start(init, range(rows.n), k, f"the rows 0 to {rows.n - 1} of X")
    if isinstance(init, str) or not (isinstance(init, Sequence) or hasattr(init, "shape")):
        raise (ValueError if isinstance(init, str) else TypeError)(
            'init must be "lrsdp", "k-means++", a list of k sets of rows, or k centres, '
            f"not {brief(init)}"
        )
    return _read_centers(init, rows, k)


def _read_centers(init: Any, rows: Rows, k: int | None) -> Reals:
    if rows.kernel not in _VECTOR_KERNELS:
        raise ValueError(
            'init can be centres only with kernel="linear" or "cosine": pass k sets of rows'
        )
    centers: Any = read_vectors(init, "init")
    shape = k or centers.shape[0], rows.X.shape[1]
    if centers.shape != shape:
        raise ValueError(
            f"init must be k centres, of shape {shape}, or a list of k sets of rows, "
            f"but its shape is {centers.shape}"
        )
    centers = _unit_rows(centers) if rows.kernel == "cosine" else centers
    return np.asarray(centers.toarray() if sp.issparse(centers) else centers)
