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
from nx_neo._vectors.outliers import FEWEST_IN_A_GROUP

_CANDIDATES = 7  # for a new seed, beside the dearest point
_MOST_TO_MERGE = 2048  # clusters, for a table of 34 MB
_PROBES = 32  # the shift need only be about right


def kmeans_plus_plus(
    geometry: Geometry[Any],
    k: int,
    rng: np.random.Generator,
    far: Indices | None = None,
    trimmed: int = 0,
) -> Memberships:
    """Return `k` clusters of one point each, all different, as a start for `iterate`.

    Each seed is the best of a few points, drawn in proportion to their price at the seeds so far.
    That seeks out outliers, so the `far` points have no price, and at each step the `trimmed`
    dearest of the others are not drawn and count for no more than the next. A negative price,
    which only an indefinite kernel has, counts by its size.
    """
    weights = geometry.weights.copy()
    if far is not None:
        weights[far] = 0
    labels = np.full(len(weights), -1)
    prices, cap = np.full(len(weights), np.inf), math.inf
    trials = 2 + int(math.log(k))  # as Arthur and Vassilvitskii did
    scratch = np.empty((trials, len(weights)))
    candidates = _draw(weights, 1, rng)
    for cluster in range(k):
        if cluster:
            odds = prices
            if trimmed:
                cap = np.partition(prices, -trimmed - 1)[-trimmed - 1] or math.inf
                odds = prices * (prices <= cap)
            # Once every point lies on a seed, any that is not one will do.
            candidates = _draw(odds if odds.any() else (labels < 0).astype(float), trials, rng)
        best = _totals(geometry, candidates, weights, prices, cap, scratch).argmin()
        labels[candidates[best]] = cluster
        prices[:] = scratch[best]
        prices[candidates[best]] = 0
    return Memberships.from_labels(labels, k)


def reseeded(geometry: Geometry[Any], state: Any, rng: np.random.Generator) -> Memberships | None:
    """Free the centre of a stray row, or of one of the two closest clusters, and seed it anew.

    k-means++ tends to put two seeds in a large cluster and none in a small one. Return None if no
    move promises a lower objective.
    """
    old: Memberships = state.memberships
    weights, prices = geometry.weights, np.where(old.counts > 0, np.inf, 0)
    np.minimum.at(prices, old.points, weights[old.points] * member_distances(geometry, state))
    if not (1 < old.k <= _MOST_TO_MERGE and prices.any()):
        return None
    candidates = np.append(_draw(prices, _CANDIDATES, rng), np.int32(prices.argmax()))
    scratch = np.empty((len(candidates), old.n))
    gains = prices.sum() - _totals(geometry, candidates, weights, prices, math.inf, scratch)
    volumes = np.bincount(old.clusters, weights[old.points])
    ward = between_means(geometry, state) / (1 / volumes + 1 / volumes[:, None])
    np.fill_diagonal(ward, np.inf)
    kept, freed = divmod(int(ward.argmin()), old.k)
    if old.sizes.min() < FEWEST_IN_A_GROUP and not old.counts.all():
        freed = int(old.sizes.argmin())  # its rows can join the outliers
        merged = old.pairs[old.clusters != freed]
    elif gains.max() > ward[kept, freed]:
        merged = pack(old.points, np.where(old.clusters == freed, kept, old.clusters))
    else:
        return None
    seed = pack(candidates[[gains.argmax()]], np.array([freed]))
    return Memberships.from_pairs(np.union1d(merged, seed), old.n, old.k)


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


def _totals(
    geometry: Geometry[Any],
    candidates: Indices,
    weights: Floats,
    prices: Floats,
    cap: float,
    out: Floats,
) -> Floats:
    """Write the prices with each candidate as one more seed, and return their capped sums."""
    distances = geometry.to_points(candidates)

    def add(start: int, stop: int) -> Floats:
        products, norms = distances.products(start, stop), distances.norms
        return sum_nearer(products, norms, distances.center_norms, weights, prices, cap, out, start)

    return reduce(np.add, geometry.workers.map(add, distances.blocks))
