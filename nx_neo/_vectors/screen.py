"""Before any clustering: which rows are too far from the majority to be given a centre, and k.

Far rows that form a group are a cluster like any other if the group is large, or if k has room for
it beside the clusters of the majority.
"""

import math
from typing import Any

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.dense import DenseKernel
from nx_neo._neo.distances import Geometry
from nx_neo._vectors.count import count_clusters, sample_of
from nx_neo._vectors.outliers import DEVIATIONS, FEWEST_IN_A_GROUP, LARGE, MANY, fence

# Times the deviations of an outlier. At 1, a wide cluster beside a tight one is often far. Nearer
# outliers seldom draw a centre, and the estimate finds them by their own cluster.
_FAR = 2
_MEDOID_SAMPLE = 64  # the medoid only has to lie among the majority
_MOST_FAR_ROWS, _BORDER_ROWS = 1024, 128  # are compared in pairs, in some 30 ms
_CHANCE = 0.01  # that scattered rows pass for a group, were they on a line; less in more dimensions
_CLEAR_GAP = 2  # times its radius lies between a large group and any other row


def screen(
    geometry: Geometry[Any], k: int | None, rng: np.random.Generator, deviations: float = DEVIATIONS
) -> tuple[int, Indices]:
    """Return `k`, or its estimate for None, and the far rows, farthest first."""
    from_medoid = _distances_from(geometry, _medoid(geometry, rng))
    remote = _remoteness(geometry, from_medoid)
    far = remote > fence(remote, _FAR * max(deviations, DEVIATIONS))
    large = LARGE * len(far) / (k or 2)
    groups = _groups(geometry, far, from_medoid, large, rng) if far.any() else []
    far = np.any([far, *groups], axis=0)
    taken = count_clusters(geometry, ~far, rng) if groups or k is None else 0
    for group in sorted(groups, key=np.count_nonzero, reverse=True):
        needed = count_clusters(geometry, group, rng)
        if k is None or taken + needed <= k or group.sum() >= large:
            far[group], taken = False, taken + needed
    rows = np.flatnonzero(far).astype(np.int32)
    return k or taken, rows[np.argsort(-remote[rows], kind="stable")]


def _groups(
    geometry: Geometry[Any], far: Mask, from_medoid: Floats, large: float, rng: np.random.Generator
) -> list[Mask]:
    """Find the balls of mostly far rows in an empty shell: of many rows, or of a tight few."""
    leaders, others = sample_of(far, rng, _MOST_FAR_ROWS), np.flatnonzero(~far).astype(np.int32)
    # The outermost of the other rows show whether a ball is only the end of their tail.
    border = others[np.argsort(-from_medoid[others], kind="stable")[:_BORDER_ROWS]]
    rows, inward = np.concatenate([leaders, border]), from_medoid[leaders, None]
    table = np.minimum(_distances_among(geometry, rows)[: len(leaders)], inward)
    # A leader's ith ball holds its i nearest rows, and its shell is empty up to the next.
    radii, sizes = np.sort(table), np.arange(1, len(rows) + 1)
    shells = np.hstack([radii[:, 1:], inward])
    radii = np.maximum(radii, np.finfo(np.float32).eps * inward + np.finfo(np.float64).tiny)
    gaps = np.maximum(shells / radii, 1)
    fewest = np.where(radii <= 2 * from_medoid[border[0]], FEWEST_IN_A_GROUP, min(large, MANY))
    unlikely = (sizes >= fewest) & ((sizes - 1) * np.log(gaps) > math.log(len(leaders) / _CHANCE))
    plain = (sizes >= large) & (gaps >= _CLEAR_GAP)
    mostly_far = 2 * far[rows][np.argsort(table)].cumsum(axis=1) > sizes
    widest = (((plain | unlikely) & mostly_far) * sizes).max(axis=1)

    groups, free = [], far.copy()
    free[border] = True
    for leader in np.argsort(-widest, kind="stable")[: np.count_nonzero(widest)]:
        if free[leaders[leader]]:
            ball = leader, widest[leader] - 1
            reach = math.sqrt(radii[ball] * shells[ball])
            groups.append(free & (_distances_from(geometry, leaders[leader]) <= reach))
            free &= ~groups[-1]
    return groups


def _medoid(geometry: Geometry[Any], rng: np.random.Generator) -> int:
    """Return a point with a small median distance to the others."""
    rows = sample_of(geometry.weights > 0, rng, _MEDOID_SAMPLE)
    return int(rows[np.sort(_distances_among(geometry, rows))[:, len(rows) // 2].argmin()])


def _remoteness(geometry: Geometry[Any], from_medoid: Floats) -> Floats:
    """Return how far each point is from the majority: as a rule, its distance from the medoid.

    Under a kernel such as the Gaussian no distance exceeds √2, however far the rows. There it is
    read off the mean similarity s to the other rows, as √(−log s).
    """
    if not isinstance(geometry, DenseKernel) or len(from_medoid) == 1:
        return from_medoid
    K, norms = geometry.matrix, geometry.norms
    if not (norms[0] > 0 and np.allclose(norms, norms[0], atol=0) and K.min() >= 0):
        return from_medoid
    similarity = (K.sum(axis=1) / norms - 1) / (len(K) - 1)
    return np.asarray(np.sqrt(-np.log(np.clip(similarity, np.finfo(np.float64).eps, 1))))


def _distances_from(geometry: Geometry[Any], point: int) -> Floats:
    """Return the distance of all points from one of them; 0 where an indefinite kernel has none."""
    distances = geometry.to_points(np.array([point], np.int32))
    squared: Floats = np.concatenate(geometry.workers.map(distances.squared, distances.blocks))
    squared[point] = 0  # whatever the rounding
    return np.asarray(np.sqrt(np.maximum(squared[:, 0], 0)))


def _distances_among(geometry: Geometry[Any], rows: Indices) -> Floats:
    squared = geometry.subset(rows).to_points(np.arange(len(rows), dtype=np.int32)).squared
    return np.sqrt(np.maximum(squared(0, len(rows)), 0))
