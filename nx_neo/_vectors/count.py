"""How many clusters there are: cut the rows into many, and merge those with no valley between."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtr

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices
from nx_neo._neo.dense import DenseKernel
from nx_neo._neo.distances import Geometry, between_means, member_distances
from nx_neo._neo.euclidean import Euclidean
from nx_neo._vectors.outliers import LEAST_RATIO
from nx_neo._vectors.sample import close_up, originals, sample_of, squared_distances
from nx_neo._vectors.search import refine
from nx_neo._vectors.seeding import kmeans_plus_plus

FEWEST_IN_A_GROUP = 3  # distinct rows; two far rows are more likely one error made twice
MANY = 16  # distinct rows that keep together are a group, however wide
LARGE = 1 / 2  # of the rows of an average cluster
_SAMPLE = 4096  # 40 rows for each of 100 clusters, and a Gram matrix of 134 MB at most
_STEP_ROWS = 256  # take every level of a coarse scale, and only that matters
_BRIEF = Stopping(max_iter=5, tol=0.01)  # the next round of merging carries on
_NEIGHBOURS = 3  # a cluster that is separate from so many is taken to be separate from all
_VALLEY_ERRORS = 2.5  # standard errors below both peaks; at 2, blobs split by chance twice as often
# The gap between two means over the sum of their standard deviations. The halves of a uniform
# distribution have √3, and those of a normal one 1.3. Few rows reach more by chance.
_GAP, _GAP_PER_ROW = 2.2, 8


def find_modes(geometry: Geometry[Any], rows: Indices, rng: np.random.Generator) -> Indices:
    """Find the clusters among some `rows`, such that no two are one mode.

    Return each row's, or −1 for a stray, a copy, or a row that was not sampled.
    """
    sampled = sample_of(np.arange(len(rows), dtype=np.int32), rng, _SAMPLE)
    sample, distinct, step = _evidence(close_up(geometry, rows[sampled]))
    most = max(len(distinct) // FEWEST_IN_A_GROUP, min(len(distinct), 2))
    pieces, modes = min(2 * math.isqrt(len(distinct)), most), np.full(len(rows), -1, np.int32)
    while True:
        modes[sampled[distinct]] = _merge_down(sample, kmeans_plus_plus(sample, pieces, rng), step)
        # With under two pieces a cluster, some piece may well have held two clusters.
        if 2 * (modes.max() + 1) <= pieces + 1 or pieces == most:
            return modes
        pieces = min(2 * pieces, most)


def group_labels(geometry: Geometry[Any], partition: Any) -> Indices:
    """Return each row's cluster among the proper ones, or −1 for one of a few stray rows."""
    labels, sizes = partition.memberships.clusters, partition.memberships.sizes
    widths = np.sqrt(np.bincount(labels, member_distances(geometry, partition)) / sizes)
    groups = sizes >= min(MANY, LARGE * sizes.mean())
    groups |= (sizes >= FEWEST_IN_A_GROUP) & (widths <= LEAST_RATIO * widths[groups].max())
    return np.asarray(np.where(groups, groups.cumsum() - 1, -1)[labels], np.int32)


def _evidence(part: Any) -> tuple[Geometry[Any], Indices, float]:
    """Return the distinct rows weighted by their observations, their places, and their step.

    A repeated row is one observation. But rounding makes rows equal too, and then fills the cells
    next to them as well. So copies count up to the average of those cells.
    """
    table = squared_distances(part)
    rows, copies = np.unique(originals(table), return_counts=True)
    part, counts, step = part.subset(rows), np.ones(len(rows)), 0.0
    if isinstance(part, Euclidean):
        step, copies = _step(part.X), copies / copies.min()
        adjacent = (table < 2 * (1 - 1e-6) * step**2)[np.ix_(rows, rows)]
        around = np.einsum("ij,j->i", adjacent, copies) - copies
        counts = np.clip(around / (2 * part.X.shape[1]), 1, copies)
        if part.X.shape[1] <= len(rows) and not sp.issparse(part.X):
            return replace(part, weights=counts), rows, step
    gram = part.to_points(np.arange(len(rows), dtype=np.int32)).products(0, len(rows))
    return DenseKernel(gram, counts, part.workers), rows, step


def _step(X: Any) -> float:
    """Return the least difference within a typical column, which is about 0 unless rounded."""
    entries = sp.coo_array(X[:: X.shape[0] // _STEP_ROWS + 1])
    columns = np.unique(entries.col)
    values, of = np.append(entries.data, np.zeros(len(columns))), np.append(entries.col, columns)
    order = np.lexsort((values, of))
    rises, of = np.diff(values[order]), of[order]
    rises[(rises <= 0) | (np.diff(of) != 0)] = np.inf
    steps = np.full(X.shape[1], np.inf)
    np.minimum.at(steps, of[1:], rises)
    return float(np.sort(steps[entries.col])[entries.nnz // 2]) if entries.nnz else 0.0


def _merge_down(geometry: Geometry[Any], start: Memberships, step: float) -> Indices:
    """Alternate k-means with rounds of merging, and return the clearest groups on the way.

    Those are mostly the last. But merged clusters are wider, and on real data they can go on to
    swallow all others, so each cluster that stands apart counts for a k, and any other against it.
    """
    best, clearest = start.clusters, -math.inf
    while True:
        state = refine(geometry, start, Budget.of(start.n, start.k, 0, 0), _BRIEF).state
        pairs = _inseparable_pairs(geometry, state, step)
        if (clarity := start.k - 2 * len(np.unique(pairs))) >= clearest:
            best, clearest = group_labels(geometry, state), clarity
        if not pairs:
            return best
        joins, merged = np.arange(start.k), set[int]()
        for a, b in pairs:
            if merged.isdisjoint((a, b)):
                joins[b] = a
                merged |= {a, b}
        kept, renamed = np.unique(joins, return_inverse=True)
        start = Memberships.from_labels(renamed[state.memberships.clusters], len(kept))


def _inseparable_pairs(geometry: Geometry[Any], state: Any, step: float) -> list[tuple[int, int]]:
    """List the neighbouring clusters that are not separate, cheapest first by Ward's cost."""
    clusters: Memberships = state.memberships
    apart, counts, k = between_means(geometry, state), geometry.weights, clusters.k
    sizes = np.bincount(clusters.clusters, counts)
    np.fill_diagonal(apart, np.inf)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, : min(_NEIGHBOURS, k - 1)].tolist()
    pairs = {(min(a, b), max(a, b)) for a in range(k) for b in nearest[a]}
    costs = apart * sizes * sizes[:, None] / (sizes + sizes[:, None])
    squared = _held_out_distances(geometry, state)
    of = [np.flatnonzero(clusters.clusters == cluster) for cluster in range(k)]

    def are_separate(a: int, b: int) -> bool:
        rows = np.concatenate([of[a], of[b]])
        # The difference of the squared distances is 2·√apart times the position along the line.
        blur = step * math.sqrt(max(apart[a, b], 0))
        return _are_separate(squared[rows, a] - squared[rows, b], counts[rows], len(of[a]), blur)

    ordered = sorted(pairs, key=lambda pair: (costs[pair], pair))
    return [pair for pair in ordered if not are_separate(*pair)]


def _held_out_distances(geometry: Geometry[Any], state: Any) -> Floats:
    """Return the n×k squared distances, with each point left out of its own mean.

    In many dimensions a point pulls its mean so far that any two halves of noise look separate.
    """
    clusters: Memberships = state.memberships
    squared = geometry.to_means(state).squared(0, clusters.n)
    sizes = np.bincount(clusters.clusters, geometry.weights)[clusters.clusters]
    squared[clusters.points, clusters.clusters] *= (sizes / np.maximum(sizes - 1, 1)) ** 2
    return squared


def _are_separate(positions: Floats, counts: Floats, split: int, blur: float) -> bool:
    """Tell whether the positions before `split` and after have a wide gap or a valley between them.

    The gap shows with few points; the valley takes many, but shows between clusters that overlap.
    A rounded value is spread by `blur`, half its step: the least that leaves no valley to the next.
    """
    sides = np.arange(len(positions)) >= split
    sizes = np.bincount(sides, counts)
    means = np.bincount(sides, counts * positions) / sizes
    variances = np.bincount(sides, counts * (positions - means[sides.astype(int)]) ** 2) / sizes
    fewer, gap = sizes.min(), means[1] - means[0]
    if fewer < 2 or gap <= 0:
        return False
    if gap > (_GAP + _GAP_PER_ROW / fewer) * np.sqrt(variances + blur * blur).sum():
        return True
    edges = means[0] + gap * np.array([-1, 1, 2, 4, 5, 7])[:, None] / 6 - positions
    below = (ndtr(edges / blur) if blur else edges > 0) @ counts
    first, valley, second = below[1::2] - below[::2]
    peak = min(first, second)
    return bool(peak - valley > _VALLEY_ERRORS * math.sqrt(max(peak + valley, 0)))
