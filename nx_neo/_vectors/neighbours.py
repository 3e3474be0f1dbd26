"""Each row's nearest other rows, in time and memory that are linear in the rows."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.distances import ROUNDING, Geometry

NEIGHBOURS = 15  # of each row; with 10, mean F1 on generated mixtures is within 0.01
_CELL = 256  # rows that are compared with one another; their products fit in the cache
_MOST_PIVOTS = 1024  # which keeps the time linear


def nearest_neighbours(
    geometry: Geometry[Any], count: int, rounds: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Return `count` near neighbours of each row and the distances to them, the nearest first.

    Each round deals the rows into new cells of similar rows, and compares the rows of each cell.
    If comparing all pairs costs no more than that, the result is exact.
    """
    n = len(geometry.weights)
    neighbours, squared = np.zeros((n, count), np.int32), np.full((n, count), np.inf)
    cell_of = np.zeros(n, np.int32)

    def search(order: Indices, first: int, last: int) -> None:
        cell = order[first:last]
        part = geometry.subset(cell) if len(cell) < n else geometry
        distances = part.to_points(np.arange(len(cell), dtype=np.int32))
        for start, stop in distances.blocks:
            rows, table = cell[start:stop], distances.squared(start, stop)
            np.fill_diagonal(table[:, start:stop], np.inf)
            best = _least(table, count)
            # A neighbour from an earlier round that is in this cell must not be listed twice.
            earlier = np.where(cell_of[neighbours[rows]] == cell_of[cell[0]], np.inf, squared[rows])
            candidates = np.hstack([neighbours[rows], cell[best]])
            lengths = np.hstack([earlier, np.take_along_axis(table, best, 1)])
            best = np.argsort(lengths, axis=1, kind="stable")[:, :count]
            neighbours[rows] = np.take_along_axis(candidates, best, 1)
            squared[rows] = np.take_along_axis(lengths, best, 1)

    if n <= 2 * rounds * _CELL:
        search(np.arange(n, dtype=np.int32), 0, n)
    else:
        for order in _orders(geometry, rounds, rng):
            cells = list(pairwise(np.linspace(0, n, n // _CELL + 1, dtype=np.int64).tolist()))
            cell_of[order] = np.repeat(np.arange(len(cells)), np.diff(cells)[:, 0])
            geometry.workers.map(partial(search, order), cells)
    squared[squared <= ROUNDING * np.abs(geometry.norms)[:, None]] = 0
    return neighbours, np.sqrt(squared)


def _least(table: Floats, count: int) -> Any:
    """Return the columns of the `count` least entries of each row."""
    if count == 1:  # many times faster
        return table.argmin(axis=1)[:, None]
    return np.argpartition(table, count - 1, axis=1)[:, :count]


def _orders(geometry: Geometry[Any], rounds: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Yield the rows sorted by the nearest of some random pivots, which puts like with like."""
    n = len(geometry.weights)
    for _ in range(rounds):
        order = rng.permutation(n).astype(np.int32)
        pivots = geometry.to_points(order[: min(n // _CELL, _MOST_PIVOTS)])
        yield order[np.argsort(pivots.nearest(geometry.workers)[0][order], kind="stable")]
