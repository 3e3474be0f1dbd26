"""A few rows to judge the data by, among which the copies of a row are known."""

from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import ROUNDING, Geometry
from nx_neo._neo.euclidean import Euclidean


def marked(mask: Mask) -> Indices:
    """Return the rows that are marked."""
    return np.flatnonzero(mask).astype(np.int32)


def sample_of(rows: Indices, rng: np.random.Generator, most: int) -> Indices:
    """Return the `rows`, or `most` of them, in order."""
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def close_up(geometry: Geometry[Any], rows: Indices) -> Geometry[Any]:
    """Return the geometry of a few rows, with as many digits as their distances can have."""
    part = geometry.subset(rows)
    return part.recentered() if isinstance(part, Euclidean) else part


def squared_distances(geometry: Geometry[Any]) -> Floats:
    """Return the table of all pairs, with 0 for mere rounding and for an indefinite kernel's."""
    n = len(geometry.weights)
    table, distances = np.empty((n, n)), geometry.to_points(np.arange(n, dtype=np.int32))
    rounding = ROUNDING * np.abs(geometry.norms)
    for start, stop in distances.blocks:
        squared = distances.squared(start, stop)
        np.multiply(squared, squared > rounding, out=table[start:stop])
    np.fill_diagonal(table, 0)
    return table


def originals(table: Floats) -> Indices:
    """Return for each row of a table of distances the first row that it is a copy of, or itself."""
    first: Indices = (table == 0).argmax(axis=1).astype(np.int32)
    while (first != first[first]).any():  # rounding can chain rows that are not quite equal
        first = first[first]
    return first
