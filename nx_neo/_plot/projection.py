"""Rows of any width as points in the plane, with titles that say what the axes are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import aslinearoperator, svds

from nx_neo._core.typing import Floats
from nx_neo._plot.ranking import largest
from nx_neo._plot.text import short

_NAMED_COLUMNS = 3
_NAME_LENGTH = 16
_NARROW = 50  # rows or columns, up to which a full decomposition is cheap


def project(X: Floats | csr_array, names: Sequence[object] | None) -> tuple[Floats, list[object]]:
    """Return two columns as they are, and of more their first two principal components."""
    if X.shape[1] == 2:
        return X.toarray() if isinstance(X, csr_array) else X, [] if names is None else list(names)
    if isinstance(X, csr_array):  # empty columns must cost nothing
        used, columns = np.unique(X.indices, return_inverse=True)
        X = csr_array((X.data, columns, X.indptr), shape=(X.shape[0], max(len(used), 1)))
    else:
        used = np.arange(X.shape[1])
    unit = abs(X).max() or 1  # so that squares neither overflow nor vanish
    xy, directions, shares = _principal_components(X / unit)

    titles: list[object] = []
    for axis, (direction, share) in enumerate(zip(directions, shares, strict=True), 1):
        heaviest = largest(abs(direction).round(2), _NAMED_COLUMNS)
        terms = [f"{direction[j]:+.2f} × {_name(used[j], names)}" for j in heaviest]
        terms += ["…"] * bool(np.delete(direction, heaviest).round(2).any())
        title = f"principal component {axis} ({share:.0%} of the variance)"
        titles.append(f"{title}\n{'  '.join(terms)}".strip())
    return xy * unit, titles


def _name(column: int, names: Sequence[object] | None) -> str:
    return f"column {column}" if names is None else short(names[column], _NAME_LENGTH)


def _principal_components(X: Floats | csr_array) -> tuple[Floats, Floats, Floats]:
    """Return the n×2 scores, the two directions, and their shares of the variance."""
    narrow, mean = min(X.shape) <= _NARROW, X.mean(axis=0)
    if isinstance(X, csr_array) and not narrow:  # centring the matrix itself would fill it
        ones = aslinearoperator(np.ones((X.shape[0], 1)))
        centred = aslinearoperator(X) - ones @ aslinearoperator(mean[None])
        total = X.data @ X.data - X.shape[0] * mean @ mean
    else:
        centred = (X.toarray() if isinstance(X, csr_array) else X) - mean
        total = np.vdot(centred, centred)
    directions = np.zeros((2, X.shape[1]))
    if not (X.max(axis=0) - X.min(axis=0)).sum():  # all rows are equal
        return np.zeros((X.shape[0], 2)), directions, np.zeros(2)
    if narrow:
        _, spread, found = np.linalg.svd(centred, full_matrices=False)
    else:
        _, spread, found = svds(centred, 2, v0=np.random.default_rng(0).normal(size=min(X.shape)))
    best = largest(spread * (spread > 1e-7 * spread.max()), 2)  # the rest is rounding
    directions[: len(best)] = found[best]
    directions *= np.sign(directions[[0, 1], abs(directions).argmax(axis=1)])[:, None]
    xy = centred @ directions.T
    return xy, directions, (xy**2).sum(axis=0) / total
