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
from nx_neo._input.arguments import real_number
from nx_neo._input.communities import is_cover, read_start
from nx_neo._input.memory import check_fits
from nx_neo._input.vectors import check_kernel_fits, read_kernel, read_vectors, read_weights

Kernel: TypeAlias = str | Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False)
class Rows:
    """Checked input. `X` is the kernel matrix if that is precomputed, and otherwise the vectors."""

    X: Any
    sample_weight: Floats
    kernel: str
    gamma: float | None

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.sample_weight)


def read_rows(X: Any, sample_weight: Any, kernel: Kernel, gamma: object, name: str = "X") -> Rows:
    """Refuse bad input, and a kernel too large to build. A callable becomes its matrix."""
    if not callable(kernel) and not (
        isinstance(kernel, str) and kernel in ("linear", "rbf", "precomputed")
    ):
        raise (ValueError if isinstance(kernel, str) else TypeError)(
            'kernel must be "linear", "rbf", "precomputed" (with the matrix as X) or a '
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
    if kernel != "linear" and not (kernel == "precomputed" and sp.issparse(matrix)):
        check_kernel_fits(n, 0 if weights.all() else int(np.count_nonzero(weights)))
    if callable(kernel):
        matrix, kernel = _call(kernel, matrix.copy()), "precomputed"
    return Rows(matrix, weights, kernel, gamma)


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
    if rows.kernel == "linear":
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


def read_init(init: Any, rows: Rows, k: int | None) -> tuple[Memberships | Reals | None, int]:
    """Return the clusters or the centres that `init` gives, if any, and k."""
    if isinstance(init, str) and init in ("lrsdp", "k-means++"):
        if k is None:
            raise ValueError('k must be an integer, not "auto", unless init is sets or centres')
        return None, k
    if is_cover(init) or (
        isinstance(init, Sequence | ValuesView) and any(isinstance(item, Set) for item in init)
    ):
        clusters = read_start(init, range(rows.n), k, f"the rows 0 to {rows.n - 1} of X")
        return clusters, clusters.k
    if isinstance(init, str) or not (isinstance(init, Sequence) or hasattr(init, "shape")):
        raise (ValueError if isinstance(init, str) else TypeError)(
            'init must be "lrsdp", "k-means++", a list of k sets of rows, or k centres, '
            f"not {brief(init)}"
        )
    centers = _read_centers(init, rows, k)
    return centers, len(centers)


def _read_centers(init: Any, rows: Rows, k: int | None) -> Reals:
    if rows.kernel != "linear":
        raise ValueError(
            'init can be centres only with kernel="linear": pass a list of k sets of rows'
        )
    centers: Any = read_vectors(init, "init")
    shape = k or centers.shape[0], rows.X.shape[1]
    if centers.shape != shape:
        raise ValueError(
            f"init must be k centres, of shape {shape}, or a list of k sets of rows, "
            f"but its shape is {centers.shape}"
        )
    return np.asarray(centers.toarray() if sp.issparse(centers) else centers)
