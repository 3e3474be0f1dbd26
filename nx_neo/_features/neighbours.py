"""Approximate nearest neighbours by cosine, in time and memory that are linear in the points."""

import numpy as np

from nx_neo._core.threads import Workers, even_blocks
from nx_neo._core.typing import Offsets, Reals

_CELL = 256  # points that are compared with one another; their products fit in the cache
_PIVOTS = 1024  # at most, which keeps the time linear


def near_neighbours(points: Reals, rng: np.random.Generator, workers: Workers) -> Offsets:
    """Return for each of two or more unit vectors the nearest other one in its cell.

    The points are sorted by the nearest of some random pivots, and that order is cut into cells.
    """
    n, order = len(points), rng.permutation(len(points))
    count = -(-n // _CELL)
    pivots = points[order[: min(count, _PIVOTS)]].T

    def nearest_pivot(start: int, stop: int) -> Offsets:
        return np.asarray((points[start:stop] @ pivots).argmax(axis=1))

    pivot = np.concatenate(workers.map(nearest_pivot, even_blocks(n, _CELL)))
    order = order[np.argsort(pivot[order], kind="stable")]

    def nearest_in_cell(start: int, stop: int) -> Offsets:
        members = order[start:stop]
        cosines = points[members] @ points[members].T
        np.fill_diagonal(cosines, -np.inf)
        return np.asarray(members[cosines.argmax(axis=1)])

    cells = [(n * j // count, n * (j + 1) // count) for j in range(count)]
    nearest = np.empty(n, np.int64)
    nearest[order] = np.concatenate(workers.map(nearest_in_cell, cells))
    return nearest
