"""Before any clustering: k, the stray rows, which are to get no centre, and a start."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.memberships import Memberships, pack, sum_by
from nx_neo._core.typing import Indices, Mask
from nx_neo._neo.distances import Geometry, between_means
from nx_neo._neo.euclidean import Euclidean
from nx_neo._vectors.modes import find_modes
from nx_neo._vectors.outliers import DEVIATIONS, FEWEST, Fences
from nx_neo._vectors.sample import distinct_rows, marked, sample_of, unweighted

_SAMPLE, _ROWS_PER_CLUSTER = 512, 16
_MANY = 16
_WIDER = _HOLD = 2


@dataclass(frozen=True)
class Survey:
    """What shows before any clustering."""

    groups: Memberships
    strays: Indices  # the rows in no group, farthest first

    @classmethod
    def empty(cls) -> Self:
        """Return no groups and no strays."""
        return cls(Memberships.empty(), np.empty(0, np.int32))

    def start(self, k: int) -> Memberships | None:
        """Return the groups if there are `k`. A lower objective may cut a large one in two."""
        return self.groups if self.groups.k == k else None


def survey(
    geometry: Geometry[Any], k: int | None, rng: np.random.Generator, deviations: float = DEVIATIONS
) -> Survey:
    """Find the separate groups and the strays. With `k` given, a sample of the rows serves."""
    n = len(geometry.weights)
    most = n if k is None else max(_SAMPLE, _ROWS_PER_CLUSTER * k)
    rows = sample_of(np.arange(n, dtype=np.int32), rng, most)
    fences = _fences(geometry, rows, k, deviations, rng)
    labels = fences.holders()
    if len(missed := np.setdiff1d(marked(labels < 0), rows)) >= FEWEST:
        rows = np.union1d(rows, sample_of(missed, rng, most // 2))
        fences = _fences(geometry, rows, k, deviations, rng)
        labels = fences.holders()
    groups = Memberships.from_labels(labels, len(fences.radius))
    groups = groups.keeping(groups.sizes > 0)
    strays = marked(labels < 0)
    if len(strays):
        _, squared = fences.geometry.to_means(fences.state).nearest(geometry.workers)
        strays = strays[np.argsort(-squared[strays], kind="stable")]
    return Survey(groups, strays)


def _fences(
    geometry: Geometry[Any], rows: Indices, k: int | None, deviations: float, rng: np.random.Generator
) -> Fences:
    plain = unweighted(geometry)
    sample = plain.subset(rows) if len(rows) < len(plain.weights) else plain
    sample = sample.recentered() if isinstance(sample, Euclidean) else sample
    firsts, places = distinct_rows(sample, rng)
    sample = sample.subset(firsts) if len(firsts) < len(rows) else sample
    modes = find_modes(sample, np.bincount(places, geometry.weights[rows]), deviations, rng)
    groups: Memberships = modes.state.memberships
    groups = groups.keeping(_are_clusters(modes, k))
    pairs = pack(rows[firsts][groups.points], groups.clusters)
    return Fences.around(plain, Memberships.from_pairs(pairs, len(plain.weights), groups.k), deviations)


def _are_clusters(modes: Fences, k: int | None) -> Mask:
    sizes, radius = modes.state.memberships.sizes, modes.radius
    real = sizes >= min(FEWEST, sizes.max())
    holds = between_means(modes.geometry, modes.state) <= radius[:, None] ** 2
    thin = (holds & real & (radius[:, None] > _HOLD * radius)).any(axis=1)
    if thin.any():
        groups = modes.state.memberships
        held = Fences.around(modes.geometry, groups.keeping(real & ~thin), DEVIATIONS).holders() >= 0
        real &= ~thin | (2 * sum_by(groups.clusters, held[groups.points], groups.k) > sizes)
    usual = np.median(np.repeat(sizes[real], sizes[real]))
    large = real & (sizes >= min(_MANY, usual))
    real &= radius <= _WIDER * radius[large].max()
    if k is not None:
        rank = np.argsort(np.argsort(-sizes * real, kind="stable"))
        real &= (rank < k) | (2 * sizes >= min(usual, sizes.sum() / k))
    return np.asarray(real)
