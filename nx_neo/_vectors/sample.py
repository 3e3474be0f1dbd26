"""Small operations on the rows of any geometry: sampling, weighting, and finding copies."""

from dataclasses import replace
from typing import Any

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import ROUNDING, Geometry
from nx_neo._neo.euclidean import Euclidean
from nx_neo._neo.kernel import kernel_geometry


def marked(mask: Mask) -> Indices:
    """Return the rows that are marked."""
    return np.flatnonzero(mask).astype(np.int32)


def sample_of(rows: Indices, rng: np.random.Generator, most: int) -> Indices:
    """Return the `rows`, or `most` of them, in order."""
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def reweighted(geometry: Any, weights: Floats) -> Geometry[Any]:
    """Return the same rows with other weights."""
    if isinstance(geometry, Euclidean):
        return replace(geometry, weights=weights)
    return kernel_geometry(geometry.matrix, weights, geometry.workers)


def unweighted(geometry: Geometry[Any]) -> Geometry[Any]:
    """Return the same rows with weight 1."""
    return reweighted(geometry, np.ones(len(geometry.weights)))


def to_means_of(geometry: Geometry[Any], state: Any, pairs: Memberships) -> Floats:
    """Return the squared distance from the row of each of `pairs` to its cluster's mean."""
    if isinstance(geometry, Euclidean):  # at a cost that the number of clusters does not affect
        return geometry.to_own_means(replace(state, memberships=pairs))
    return geometry.to_means(state).of_pairs(pairs, geometry.workers)


def distinct_rows(geometry: Geometry[Any], rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Return one of each set of equal rows, and for every row the place of its set among those.

    Rows are told apart by their position along a random direction, which any kernel can give. The
    rows must have weight 1.
    """
    lengths = np.sqrt(np.abs(geometry.norms))
    # No far row may decide the direction alone, or the others could all lie across it.
    direction = rng.normal(size=len(lengths)) / (lengths + (np.median(lengths) or 1))
    positions = geometry.multiply(direction[:, None])[:, 0]
    order = np.argsort(positions, kind="stable")
    rounding = ROUNDING * (np.abs(positions[order]) + np.median(np.abs(positions)))
    sets = np.cumsum(np.diff(positions[order], prepend=-np.inf) > rounding)[np.argsort(order)]
    _, firsts, sets = np.unique(sets, return_index=True, return_inverse=True)
    rows, places = np.unique(firsts[sets], return_inverse=True)
    return rows.astype(np.int32), places.astype(np.int32)
