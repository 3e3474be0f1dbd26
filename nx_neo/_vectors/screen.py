"""Before any clustering: which rows are too far from the majority to be given a centre, and k.

Far rows that form a group are a cluster like any other if two of three things hold: the group is
tight, it is large, and k has room for it beside the clusters of the majority.
"""

import math
from typing import Any

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._neo.distances import Geometry
from nx_neo._vectors.count import (
    are_separate,
    count_clusters,
    held_out_distances,
    sample_of,
    separate_clusters,
    unweighted,
)
from nx_neo._vectors.outliers import (
    FEWEST_IN_A_GROUP,
    LARGE,
    distances_among,
    distances_from,
    fence,
    medoid,
    remoteness,
)

_MOST_FAR_ROWS, _BORDER_ROWS = 1024, 128  # are compared in pairs, in some 30 ms
_CHANCE = 0.01  # that scattered rows pass for a group, were they on a line; less in more dimensions
_CLEAR_GAP = 2  # times its radius lies between a large group and any other row


def screen(geometry: Geometry[Any], k: int | None, rng: np.random.Generator) -> tuple[int, Indices]:
    """Return `k`, or its estimate for None, and the far rows, farthest first."""
    from_medoid = distances_from(geometry, medoid(geometry, rng))
    remote = remoteness(geometry, from_medoid)
    far = remote > fence(remote)
    majority = np.flatnonzero(~far).astype(np.int32)
    taken = 0 if k else count_clusters(geometry, majority, rng)
    large = LARGE * len(far) / (k or taken + 1)

    small: list[Indices] = []
    for group in _tight_groups(geometry, far, from_medoid, large, rng):
        far[group] = False
        small.append(group)
    doubtful = [group for group in small if len(group) < large]
    doubtful += _wide_groups(geometry, far, majority, large, rng)
    certain = [group for group in small if len(group) >= large]
    if k is None or doubtful:
        taken = taken or count_clusters(geometry, majority, rng)
        taken += sum(count_clusters(geometry, group, rng) for group in certain)
    for group in sorted(doubtful, key=len, reverse=True):
        needed = count_clusters(geometry, group, rng)
        room = k is None or taken + needed <= k
        far[group], taken = not room, taken + needed * room
    rows = np.flatnonzero(far).astype(np.int32)
    return k or taken, rows[np.argsort(-remote[rows], kind="stable")]


def _tight_groups(
    geometry: Geometry[Any], far: Mask, from_medoid: Floats, large: float, rng: np.random.Generator
) -> list[Indices]:
    """Find the balls of far rows that are no wider than the majority, in an empty shell."""
    if not far.any():
        return []
    # The outermost of the other rows show whether a ball is only the end of their tail.
    border = np.argsort(np.where(far, 0, -from_medoid), kind="stable")[:_BORDER_ROWS]
    sample = sample_of(np.flatnonzero(far).astype(np.int32), rng, _MOST_FAR_ROWS)
    rows = np.union1d(sample, border).astype(np.int32)
    leaders = rows[far[rows]]
    inward = from_medoid[leaders, None]
    outer = np.sort(np.minimum(distances_among(geometry, rows)[far[rows]], inward))
    # The ball of the m rows nearest to a leader has this radius, and is empty up to `outer`.
    radii, outer = outer, np.hstack([outer[:, 1:], inward])
    radii = np.maximum(radii, np.finfo(np.float32).eps * inward + np.finfo(np.float64).tiny)
    sizes, gaps = np.arange(1, len(rows) + 1), np.maximum(outer / radii, 1)
    surprise = (sizes - 1) * np.log(gaps)
    plain = (sizes >= large) & (gaps >= _CLEAR_GAP)
    unlikely = (sizes >= FEWEST_IN_A_GROUP) & (surprise > math.log(len(leaders) / _CHANCE))
    tight = (plain | unlikely) & (radii <= 2 * from_medoid[~far].max())

    groups, free = [], far.copy()
    widest = (tight * sizes).max(axis=1)
    for leader in np.argsort(-widest, kind="stable")[: np.count_nonzero(widest)]:
        if free[leaders[leader]]:
            ball = leader, widest[leader] - 1
            reach = math.sqrt(radii[ball] * outer[ball])
            group = np.flatnonzero(free & (distances_from(geometry, leaders[leader]) <= reach))
            free[group] = False
            groups.append(group.astype(np.int32))
    return groups


def _wide_groups(
    geometry: Geometry[Any], far: Mask, majority: Indices, large: float, rng: np.random.Generator
) -> list[Indices]:
    """Find the large clusters of far rows that lie apart from the majority, not all around it."""
    if np.count_nonzero(far) < max(large, FEWEST_IN_A_GROUP):
        return []
    everyone = np.flatnonzero(far).astype(np.int32)
    rows, inner = sample_of(everyone, rng, _MOST_FAR_ROWS), sample_of(majority, rng, _MOST_FAR_ROWS)
    labels = separate_clusters(unweighted(geometry, rows), rng) + 1
    both = unweighted(geometry, np.concatenate([inner, rows]))
    sides = Memberships.from_labels(np.pad(labels, (len(inner), 0)), labels.max() + 1)
    squared = held_out_distances(both, both.fit(sides))

    spread = np.full(len(far), -1)
    spread[rows] = labels - 1
    means = geometry.to_means(geometry.fit(Memberships.from_labels(spread, sides.k - 1)))
    nearest = means.nearest(geometry.workers)[everyone] + 1
    groups = []
    for side in range(1, sides.k):
        along, group = squared[:, 0] - squared[:, side], everyone[nearest == side]
        if len(group) >= large and are_separate(along[: len(inner)], along[sides.clusters == side]):
            groups.append(group.astype(np.int32))
    return groups
