"""The run of k-means that the estimates are read off, with no centre spent on strays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices
from nx_neo._core.zero_weight import set_aside
from nx_neo._neo.assignment import Prices, select
from nx_neo._neo.distances import Geometry, member_distances
from nx_neo._vectors.count import group_labels
from nx_neo._vectors.outliers import DEVIATIONS, LEAST_RATIO, outlier_radius
from nx_neo._vectors.sample import marked
from nx_neo._vectors.search import TRIAL_TOL, best_start, lifted, refine

_MOST_RUNS = 5  # each frees the centres that strays took; two have mostly done


@dataclass(frozen=True)
class Pilot:
    """A partition of all rows but the strays."""

    partition: Any
    strays: Indices


def run_pilot(
    geometry: Geometry[Any],
    k: int,
    strays: Indices | None,
    given: Memberships | Prices | None,
    trials: int | None,
    max_iter: int,
    rng: np.random.Generator,
    deviations: float = DEVIATIONS,
) -> Pilot:
    """Run k-means briefly, from the `given` start if any, without `strays` or any that it finds.

    For None it is the papers' plain run, on all rows.
    """
    n = len(geometry.weights)
    if isinstance(given, Prices):
        given = select(given, Budget.of(n, k, 0, 0), geometry.workers)
    found = none = np.empty(0, np.int32)
    known = none if strays is None else strays
    for _ in range(_MOST_RUNS):
        known, left_out = np.concatenate([known, found]), np.zeros(n, bool)
        left_out[known] = True
        rows = marked(~left_out)
        rest = geometry.subset(rows) if len(known) else geometry
        budget = Budget.of(len(rows), min(k, len(rows)), 0, 0)
        if given is None:
            start = best_start(rest, budget, none, trials, max_iter, rng)
        else:
            start = set_aside(given, left_out)
        state = refine(rest, start, budget, Stopping(max_iter, TRIAL_TOL)).state
        if strays is None or not len(found := rows[_unmasked(rest, state, deviations)]):
            break
    return Pilot(geometry.fit(lifted(state.memberships, rows, n)) if len(known) else state, known)


def _unmasked(geometry: Geometry[Any], partition: Any, deviations: float) -> Indices:
    """Return the outliers of the proper clusters, if some of them have a centre to themselves.

    Among clusters that touch, no empty shell showed them.
    """
    labels = group_labels(geometry, partition)
    if labels.min() >= 0:
        return np.empty(0, np.int32)
    proper = geometry.fit(Memberships.from_labels(labels, labels.max() + 1))
    own = np.sqrt(member_distances(geometry, proper))
    radius = max(outlier_radius(own, labels[labels >= 0], deviations), LEAST_RATIO * own.mean())
    far = geometry.to_means(proper).nearest(geometry.workers)[1] > radius**2
    return marked(far & (radius > 0 and far[labels < 0].any()))
