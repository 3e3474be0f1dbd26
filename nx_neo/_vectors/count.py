"""How many clusters there are: cut the rows into many, and merge those with no valley between."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask, Reals
from nx_neo._neo.dense import DenseKernel
from nx_neo._neo.distances import Geometry, between_means
from nx_neo._neo.euclidean import Euclidean, euclidean
from nx_neo._vectors.outliers import FEWEST_IN_A_GROUP, LARGE
from nx_neo._vectors.search import refine
from nx_neo._vectors.seeding import kmeans_plus_plus

_SAMPLE = 4096  # 40 rows for each of 100 clusters, and a Gram matrix of 134 MB at most
_ROWS_PER_PIECE = 3  # fewer have no spread to judge a gap by
_FEWEST_LEVELS = 5  # a column with fewer values holds categories
_BRIEF = Stopping(max_iter=5, tol=0.01)  # the next round of merging carries on
_NEIGHBOURS = 3  # a cluster that is separate from so many is taken to be separate from all
_VALLEY_ERRORS = 2.5  # standard errors below both peaks; at 2, blobs split by chance twice as often
# The gap between two means over the sum of their standard deviations. The halves of a uniform
# distribution have √3, and those of a normal one 1.3. Few rows reach more by chance.
_GAP, _GAP_PER_ROW = 2.2, 8


def count_clusters(geometry: Geometry[Any], among: Mask, rng: np.random.Generator) -> int:
    """Return the number of clusters `among` some rows, such that no two are one mode."""
    sample = _unweighted(geometry, sample_of(among, rng, _SAMPLE), rng)
    n = len(sample.weights)
    most = max(n // _ROWS_PER_PIECE, min(n, 2))
    pieces = min(2 * math.isqrt(n), most)
    while True:
        k = _merge_down(sample, kmeans_plus_plus(sample, pieces, rng))
        # With under two pieces a cluster, some piece may well have held two clusters.
        if 2 * k <= pieces + 1 or pieces == most:
            return k
        pieces = min(2 * pieces, most)


def sample_of(among: Mask, rng: np.random.Generator, most: int) -> Indices:
    """Return the marked rows, or `most` of them, in order."""
    rows = np.flatnonzero(among).astype(np.int32)
    return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))


def _unweighted(geometry: Any, rows: Indices, rng: np.random.Generator) -> Geometry[Any]:
    """Return a few rows with equal weights, as vectors or as a Gram matrix: the smaller form."""
    part, weights = geometry.subset(rows), np.ones(len(rows))
    if isinstance(part, Euclidean) and part.X.shape[1] <= len(rows):
        X = part.X.toarray() if sp.issparse(part.X) else part.X
        return euclidean(_dithered(X, rng), weights, part.workers)
    gram = part.to_points(np.arange(len(rows), dtype=np.int32)).products(0, len(rows))
    return DenseKernel(gram.astype(np.float64, copy=False), weights, part.workers)


def _dithered(X: Reals, rng: np.random.Generator) -> Floats:
    """Spread rounded values over their step, or each of them would be a mode."""
    rises = np.diff(np.sort(X, axis=0), axis=0)
    levels = 1 + np.count_nonzero(rises, axis=0)
    rounded = (levels >= _FEWEST_LEVELS) & (_ROWS_PER_PIECE * levels <= len(X))
    steps = np.where(rounded, rises.min(axis=0, where=rises > 0, initial=np.inf), 0)
    return np.asarray(X + steps * rng.random(X.shape))


def _merge_down(geometry: Geometry[Any], start: Memberships) -> int:
    """Alternate k-means with rounds of merging, and return the clearest k on the way.

    That is mostly the last. But merged clusters are wider, and on real data they can go on to
    swallow all others, so each cluster that stands apart counts for a k, and any other against it.
    """
    best, clearest = start.k, -math.inf
    while True:
        state = refine(geometry, start, Budget.of(start.n, start.k, 0, 0), _BRIEF).state
        pairs = _inseparable_pairs(geometry, state)
        if (clarity := start.k - 2 * len(np.unique(pairs))) >= clearest:
            sizes = state.memberships.sizes  # a stray row or two are no cluster
            best = int(np.count_nonzero(sizes >= min(FEWEST_IN_A_GROUP, LARGE * sizes.mean())))
            clearest = clarity
        if not pairs:
            return best
        joins, merged = np.arange(start.k), set[int]()
        for a, b in pairs:
            if merged.isdisjoint((a, b)):
                joins[b] = a
                merged |= {a, b}
        kept, renamed = np.unique(joins, return_inverse=True)
        start = Memberships.from_labels(renamed[state.memberships.clusters], len(kept))


def _inseparable_pairs(geometry: Geometry[Any], state: Any) -> list[tuple[int, int]]:
    """List the neighbouring clusters that are not separate, cheapest first by Ward's cost."""
    clusters: Memberships = state.memberships
    apart, sizes, k = between_means(geometry, state), clusters.sizes, clusters.k
    np.fill_diagonal(apart, np.inf)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, : min(_NEIGHBOURS, k - 1)].tolist()
    pairs = {(min(a, b), max(a, b)) for a in range(k) for b in nearest[a]}
    costs = apart * sizes * sizes[:, None] / (sizes + sizes[:, None])
    squared = _held_out_distances(geometry, state)
    of = [squared[clusters.clusters == cluster] for cluster in range(k)]
    return [
        (a, b)
        for a, b in sorted(pairs, key=lambda pair: (costs[pair], pair))
        if not _are_separate(of[a][:, a] - of[a][:, b], of[b][:, a] - of[b][:, b])
    ]


def _held_out_distances(geometry: Geometry[Any], state: Any) -> Floats:
    """Return the n×k squared distances, with each point left out of its own mean.

    In many dimensions a point pulls its mean so far that any two halves of noise look separate.
    """
    clusters: Memberships = state.memberships
    squared = geometry.to_means(state).squared(0, clusters.n)
    stretch = (clusters.sizes / np.maximum(clusters.sizes - 1, 1)) ** 2
    squared[clusters.points, clusters.clusters] *= stretch[clusters.clusters]
    return squared


def _are_separate(low: Floats, high: Floats) -> bool:
    """Tell whether two sets of positions on a line have a wide gap or a valley between them.

    The gap shows with few points; the valley takes many, but shows between clusters that overlap.
    """
    fewer, start = min(len(low), len(high)), low.mean()
    gap = high.mean() - start
    if fewer < 2 or gap <= 0:
        return False
    if gap > (_GAP + _GAP_PER_ROW / fewer) * (low.std() + high.std()):
        return True
    along = (np.concatenate([low, high]) - start) / gap
    first, valley, second = (np.count_nonzero(abs(along - at) < 1 / 6) for at in (0, 1 / 2, 1))
    peak = min(first, second)
    return bool(peak - valley > _VALLEY_ERRORS * math.sqrt(peak + valley))
