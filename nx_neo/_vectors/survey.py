"""Before any clustering: k, a start, and the stray rows, which are to get no centre."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Indices, Mask
from nx_neo._neo.distances import Geometry, between_means
from nx_neo._neo.euclidean import Euclidean
from nx_neo._vectors.modes import find_modes
from nx_neo._vectors.outliers import DEVIATIONS, FEWEST, MANY, Fences, is_large
from nx_neo._vectors.sample import distinct_rows, marked, sample_of, unweighted

# With k given, so many rows are surveyed, or so many for each cluster. With half as many for each,
# one cluster in 200 is missed, and the slower k-means++ starts have to run.
_SAMPLE, _ROWS_PER_CLUSTER = 256, 32
# Scattered rows are this many times as wide as the clusters among them. Faces of strangers measure
# 1.75 to 2.7. Normal clusters that differ as much mostly lie within one another's fences.
_WIDER = 1.5
# The standard error of the mean of scattered rows is this many radii of the clusters beside them.
# Forty rows strewn among three blobs measure 3.8, and a cluster of 60 beside a tight one 2. This
# raises mean F1 on 40 such sets from 0.93 to 0.98, and leaves it at 0.999 on blobs of any width.
_THINNER = 3


@dataclass(frozen=True)
class Survey:
    """What shows before any clustering."""

    groups: Memberships
    strays: Indices  # the rows in no group, farthest first

    @classmethod
    def empty(cls) -> Self:
        """Return no groups and no strays."""
        return cls(Memberships.nobody(0), np.empty(0, np.int32))

    def start(self, k: int) -> Memberships | None:
        """Return the groups if there are `k`. A lower objective may cut a large one in two."""
        return self.groups if self.groups.k == k else None


def survey(
    geometry: Geometry[Any], k: int | None, rng: np.random.Generator, deviations: float = DEVIATIONS
) -> Survey:
    """Find the separate groups and the strays: among all rows, or a sample if `k` is given."""
    n = len(geometry.weights)
    most = n if k is None else max(_SAMPLE, _ROWS_PER_CLUSTER * k)
    rows = sample_of(np.arange(n, dtype=np.int32), rng, most)
    fences = _find_clusters(geometry, rows, k, deviations, rng)
    labels = fences.holders()
    # The rows that no fence holds may be small clusters that the sample missed.
    if len(missed := np.setdiff1d(marked(labels < 0), rows)) >= FEWEST:
        rows = np.union1d(rows, sample_of(missed, rng, most))
        fences = _find_clusters(geometry, rows, k, deviations, rng)
        labels = fences.holders()

    count, strays = len(fences.radius), marked(labels < 0)
    if k is not None and count < k and is_large(len(strays), n, k):
        labels[strays], count, strays = count, count + 1, strays[:0]
    if len(strays):
        _, squared = fences.geometry.to_means(fences.state).nearest(geometry.workers)
        strays = strays[np.argsort(-squared[strays], kind="stable")]
    groups = Memberships.from_labels(labels, count)
    return Survey(groups.keeping(groups.sizes > 0), strays)


def _find_clusters(
    geometry: Geometry[Any],
    rows: Indices,
    k: int | None,
    deviations: float,
    rng: np.random.Generator,
) -> Fences:
    """Return the fences of the clusters among some `rows`, ready to measure all rows."""
    n, whole = len(geometry.weights), unweighted(geometry)
    sample = whole.subset(rows) if len(rows) < n else whole
    sample = sample.recentered() if isinstance(sample, Euclidean) else sample
    firsts, places = distinct_rows(sample, rng)
    sample = sample.subset(firsts) if len(firsts) < len(rows) else sample
    weights = sum_by(places, geometry.weights[rows], len(firsts))
    modes = find_modes(sample, weights, k, deviations, rng)
    clusters = modes.state.memberships.keeping(_are_clusters(modes, k, deviations))

    labels = np.full(len(firsts), -1)
    labels[clusters.points] = clusters.clusters
    # Copies of a far row are no cluster, unless they are too many to be called outliers.
    heavy = (labels < 0) & is_large(np.bincount(places), len(rows), k)
    labels[heavy] = clusters.k + np.arange(np.count_nonzero(heavy))
    of_all = np.full(n, -1)
    of_all[rows[firsts]] = labels
    return Fences.around(whole, Memberships.from_labels(of_all, int(labels.max()) + 1), deviations)


def _are_clusters(modes: Fences, k: int | None, deviations: float) -> Mask:
    """Mark the modes that are clusters. The rows of the others are scattered, or too few."""
    members: Memberships = modes.state.memberships
    sizes, radius = members.sizes, modes.radius
    kept: Mask = sizes >= min(FEWEST, sizes.max())

    # Scattered rows make a wide mode around tighter ones, and lie beyond the fences of the others.
    apart = between_means(modes.geometry, modes.state)
    around = apart <= radius[:, None] ** 2
    wide = (around & kept & (radius[:, None] > _WIDER * radius)).any(axis=1)
    if k is None:
        # They may also lie to one side, as a thin minority whose fence holds far tighter clusters.
        beside = (apart <= modes.fence[:, None] ** 2) & kept
        wide |= (beside & ((radius / np.sqrt(sizes))[:, None] > _THINNER * radius)) @ sizes > sizes
    if wide.any():
        held = Fences.around(modes.geometry, members.keeping(kept & ~wide), deviations).holders()
        kept &= ~wide | (2 * sum_by(members.clusters, held[members.points] >= 0, members.k) > sizes)

    # A few rows are a cluster only if they are at most twice as wide as some larger one.
    usual = np.median(np.repeat(sizes[kept], sizes[kept]))
    kept &= radius <= 2 * radius[kept & (sizes >= min(MANY, usual))].max()
    if k is not None:  # small clusters are left out once larger ones have used up k
        rank = np.argsort(np.argsort(-sizes * kept, kind="stable"))
        kept &= (rank < k) | (2 * sizes >= usual) | is_large(sizes, members.n, k)
    return kept
