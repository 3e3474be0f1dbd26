"""Each row's nearest other rows, in time and memory that are linear in the rows."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.distances import ROUNDING, Geometry
from nx_neo._vectors._neighbours import keep_nearest

NEIGHBOURS = 15  # of each row; with 10, mean F1 on generated mixtures is within 0.01
_CELL = 256  # rows that are compared with one another; their products fit in the cache
_MOST_PIVOTS = 128  # at a time; 1,024 find no more true neighbours, and 64 a few less


def nearest_neighbours(
    geometry: Geometry[Any], count: int, rounds: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Return `count` near neighbours of each row and the distances to them, the nearest first.

    Each round deals the rows into new cells of similar rows, and compares the rows of each cell.
    If comparing all pairs costs no more than that, the result is exact.
    """
    n = len(geometry.weights)
    rows = np.arange(n, dtype=np.int32)
    neighbours, squared = np.repeat(rows[:, None], count, axis=1), np.full((n, count), np.inf)

    def search(order: Indices, first: int, last: int) -> None:
        cell = order[first:last]
        part = geometry.subset(cell) if len(cell) < n else geometry
        distances = part.to_points(rows[: len(cell)])
        for start, stop in distances.blocks:
            norms = distances.norms[start:stop], distances.center_norms
            products = distances.products(start, stop)
            keep_nearest(products, *norms, cell[start:stop], cell, neighbours, squared)

    if n <= 2 * rounds * _CELL:
        search(rows, 0, n)
    else:
        cells = list(pairwise(np.linspace(0, n, n // _CELL + 1, dtype=np.int64).tolist()))
        for _ in range(rounds):
            geometry.workers.map(partial(search, _similar_together(geometry, rng)), cells)
    squared[squared <= ROUNDING * np.abs(geometry.norms)[:, None]] = 0
    return neighbours, np.sqrt(squared, out=squared)


def _similar_together(geometry: Geometry[Any], rng: np.random.Generator) -> Indices:
    """Return the rows, sorted by the nearest of some random rows, which are the pivots.

    If there are fewer pivots than cells, the rows of each pivot are sorted again in the same way.
    """
    n = len(geometry.weights)
    order = rng.permutation(n).astype(np.int32)
    pivots = order[: min(n // _CELL, _MOST_PIVOTS)]
    nearest = geometry.to_points(pivots).nearest(geometry.workers)[0]
    order = order[np.argsort(nearest[order], kind="stable")]
    if len(pivots) < n // _CELL:
        for rows in np.split(order, np.bincount(nearest).cumsum()):
            if 2 * _CELL <= len(rows) < n:  # equal rows would never come apart
                rows[:] = rows[_similar_together(geometry.subset(rows), rng)]
    return order
