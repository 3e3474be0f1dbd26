"""Before any clustering: k, the stray rows, which are to get no centre, and a start."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Indices
from nx_neo._neo.distances import Geometry
from nx_neo._vectors.count import LARGE, MANY, find_modes
from nx_neo._vectors.islands import find_islands
from nx_neo._vectors.outliers import DEVIATIONS
from nx_neo._vectors.sample import marked


@dataclass(frozen=True)
class Survey:
    """What shows before any clustering."""

    k: int
    strays: Indices  # farthest first
    groups: Memberships  # the islands, or where they were counted some rows of each cluster

    def start(self, k: int) -> Memberships | None:
        """Return the groups if there are `k`. A lower objective may cut a large one in two."""
        return self.groups if self.groups.k == k else None


def survey(
    geometry: Geometry[Any], k: int | None, rng: np.random.Generator, deviations: float = DEVIATIONS
) -> Survey:
    """Find the islands and the strays, and for a `k` of None count the clusters on the islands.

    An island that is small or faint is left to the strays if the others use up `k`. A faint one
    is no evidence for a greater k.
    """
    large = LARGE * len(geometry.weights) / (k or 2)
    islands = find_islands(geometry, large, deviations, rng)
    stray = islands.labels < 0
    names, sizes = np.unique(islands.labels[~stray], return_counts=True)
    faint = islands.faint[names]
    # Islands that are as large as most are no accident, however low k is.
    usual = np.median(np.repeat(sizes[~faint], sizes[~faint]))
    sure = ~faint & (sizes >= (0 if k is None else min(large, LARGE * usual)))
    counted = k is None or not sure.all()
    labels, taken, remoteness = np.full(len(stray), -1), 0, islands.remoteness.copy()
    for rank in np.lexsort((-sizes, faint)):
        island = marked(islands.labels == names[rank])
        modes = np.zeros(len(island), np.int32)
        # A few rows are cut by chance too often to try it on island after island.
        if counted and (len(island) >= MANY or len(names) == 1):
            modes = find_modes(geometry, island, rng)
        if sure[rank] or taken + modes.max() < (k or 0):
            labels[island[modes >= 0]] = taken + modes[modes >= 0]
            taken += int(modes.max()) + 1
        else:
            stray[island], remoteness[island] = True, np.inf
    strays = marked(stray)[np.argsort(-remoteness[stray], kind="stable")]
    return Survey(k or taken, strays, Memberships.from_labels(labels, taken))
