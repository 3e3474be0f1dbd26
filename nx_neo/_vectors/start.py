"""The `init` and `n_init` of `neo_kmeans`."""

from collections.abc import Sequence, Set, ValuesView
from reprlib import repr as brief
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Reals
from nx_neo._input.arguments import is_auto, whole_number
from nx_neo._input.communities import read_start
from nx_neo._input.vectors import read_vectors
from nx_neo._vectors.space import Rows
from nx_neo.cover import Cover

_FEWEST_RUNS, _MOST_RUNS = 3, 30
_PRODUCTS_IN_ALL_RUNS = 1 << 29  # in one step of each
_PRODUCTS_PER_KERNEL_ENTRY = 8  # a pass over a kernel waits for memory
_PRODUCTS_PER_PRICE = 32  # what choosing among prices costs, beside making them


def read_init(init: Any, rows: Rows, k: int | None) -> tuple[Memberships | Reals | None, int]:
    """Return the clusters or the centres that `init` gives, if any, and k."""
    if isinstance(init, str) and init in ("lrsdp", "k-means++"):
        if k is None:
            raise ValueError('k must be an integer, not "auto", unless init is sets or centres')
        return None, k
    if isinstance(init, Cover) or (
        isinstance(init, Sequence | ValuesView) and any(isinstance(item, Set) for item in init)
    ):
        n = len(rows.weights)
        clusters = read_start(init, range(n), k, f"the rows 0 to {n - 1} of X")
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
            f'init can be centres only with kernel="linear", not {rows.kernel!r}: '
            "pass a list of k sets of rows"
        )
    centers = read_vectors(init, "init")
    shape = k or centers.shape[0], rows.X.shape[1]
    if centers.shape != shape:
        raise ValueError(
            f"init must be k centres, of shape {shape}, or a list of k sets of rows, "
            f"but its shape is {centers.shape}"
        )
    return np.asarray(centers.toarray()) if isinstance(centers, sp.csr_array) else centers


def count_runs(n_init: object, rows: Rows, k: int) -> int:
    """Return the number of k-means++ starts: unless given, as many as are cheap."""
    if not is_auto(n_init):
        return whole_number("n_init", n_init, 1, alternative=' or "auto"')
    n = len(rows.weights)
    entries = int(rows.X.size)
    if rows.kernel == "linear":
        products = k * entries
    else:
        products = _PRODUCTS_PER_KERNEL_ENTRY * (entries if rows.kernel == "precomputed" else n * n)
    runs = _PRODUCTS_IN_ALL_RUNS // (products + _PRODUCTS_PER_PRICE * n * k)
    return min(max(runs, _FEWEST_RUNS), _MOST_RUNS)
