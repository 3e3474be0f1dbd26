"""Greedy k-means++, for any geometry."""

import math
from functools import reduce
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo._distances import sum_nearer
from nx_neo._neo.distances import Geometry, between_means, member_distances
from nx_neo._neo.kernel import kernel_geometry

_CANDIDATES = 7  # for a new seed, beside the costliest point
_MOST_TO_MERGE = 2048  # clusters, for a table of 34 MB
_PROBES = 32  # rows that `shifted` measures from; the shift need only be about right


def kmeans_plus_plus(
    geometry: Geometry[Any], k: int, rng: np.random.Generator, trimmed: int = 0
) -> Memberships:
    """Return `k` clusters of one point each, all different, as a start for `iterate`.

    Each seed is the best of a few points, drawn in proportion to their price at the seeds so far.
    That seeks out outliers, so the `trimmed` costliest are not drawn. A negative price, which only
    an indefinite kernel has, counts by its size.
    """
    n = len(geometry.weights)
    labels, prices = np.full(n, -1), np.full(n, np.inf)
    trials = 2 + int(math.log(k))  # as Arthur and Vassilvitskii did
    scratch = np.empty((trials, n))
    candidates = _draw(geometry.weights, 1, rng)
    for cluster in range(k):
        if cluster:
            cap = np.partition(prices, -trimmed - 1)[-trimmed - 1] if trimmed else 0
            odds = prices * (prices <= cap) if cap else prices
            # Once every point lies on a seed, any that is not one will do.
            candidates = _draw(odds if odds.any() else (labels < 0).astype(float), trials, rng)
        best = _totals(geometry, candidates, prices, scratch).argmin()
        labels[candidates[best]] = cluster
        prices[:] = scratch[best]
        prices[candidates[best]] = 0
    return Memberships.from_labels(labels, k)


def reseeded(geometry: Geometry[Any], state: Any, rng: np.random.Generator) -> Memberships | None:
    """Merge the two closest clusters, and seed the centre that this frees anew, if there are two.

    k-means++ tends to put two seeds in a large cluster and none in a small one. If no single row
    promises a lower objective, as none does in many dimensions, the costliest cluster is halved.
    """
    old: Memberships = state.memberships
    weights, prices = geometry.weights, np.where(old.counts > 0, np.inf, 0)
    costs = weights[old.points] * member_distances(geometry, state)
    np.minimum.at(prices, old.points, costs)
    if not (1 < old.k <= _MOST_TO_MERGE and prices.any()):
        return None
    volumes = np.bincount(old.clusters, weights[old.points])
    ward = between_means(geometry, state) / (1 / volumes + 1 / volumes[:, None])
    np.fill_diagonal(ward, np.inf)
    kept, freed = divmod(int(ward.argmin()), old.k)

    candidates = np.append(_draw(prices, _CANDIDATES, rng), np.int32(prices.argmax()))
    gains = prices.sum() - _totals(geometry, candidates, prices, np.empty((len(candidates), old.n)))
    seeds = candidates[[gains.argmax()]]
    if gains.max() <= ward[kept, freed]:
        costliest = old.points[old.clusters == np.bincount(old.clusters, costs).argmax()]
        seeds = _part_of(geometry, costliest, rng)
    merged = pack(old.points, np.where(old.clusters == freed, kept, old.clusters))
    pairs = np.union1d(merged[~np.isin(old.points, seeds)], pack(seeds, np.array([freed])))
    return Memberships.from_pairs(pairs, old.n, old.k)


def _part_of(geometry: Geometry[Any], rows: Indices, rng: np.random.Generator) -> Indices:
    """Return the `rows` that are no farther from a random one of them than from another."""
    ends = rng.integers(len(rows), size=2, dtype=np.int32)
    squared = geometry.subset(rows).to_points(ends).squared(0, len(rows))
    return rows[squared[:, 0] <= squared[:, 1]]


def shifted(kernel: Any, rng: np.random.Generator) -> Any:
    """Return K + σW⁻¹, with the least σ ≥ 0 at which no distance to some probes is negative.

    k-means++ draws by distance, which under a graph's unshifted kernel is 0 or less for all pairs.
    """
    inverses = 1 / kernel.weights
    probes = rng.integers(len(inverses), size=_PROBES, dtype=np.int32)
    squared = kernel.to_points(probes).squared(0, len(inverses))
    sigma = (-squared / (inverses[:, None] + inverses[probes])).max()
    if sigma <= 0:
        return kernel
    K = kernel.matrix + sp.diags_array(sigma * inverses, format="csr")
    return kernel_geometry(K, kernel.weights, kernel.workers)


def _draw(odds: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Draw points with replacement, and never one whose odds are 0."""
    ladder = np.cumsum(odds)
    heights = rng.random(count)
    return np.searchsorted(ladder / ladder[-1], heights, side="right").astype(np.int32)


def _totals(geometry: Geometry[Any], candidates: Indices, prices: Floats, out: Floats) -> Floats:
    """Write the prices with each candidate as one more seed, and return their sums."""
    weights = geometry.weights
    distances = geometry.to_points(candidates)

    def add(start: int, stop: int) -> Floats:
        products, norms = distances.products(start, stop), distances.norms
        return sum_nearer(products, norms, distances.center_norms, weights, prices, out, start)

    return reduce(np.add, geometry.workers.map(add, distances.blocks))
