"""What counts as a flaw of a community. The guards and the warnings share these definitions.

The lowest cuts belong to useless covers, such as one giant with whiskers. A whisker is a tiny group
that hangs by a few edges. No limit depends on the start, so a result that is passed back meets the
same limits.
"""

import math

import numpy as np

from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Indices, Mask

# A node with more than this share of its degree in a community clearly belongs there.
MAJORITY = 0.5
# A whisker has less than this share of the mean size. Real communities differ by a few times.
WHISKER_RATIO = 0.3
# A community with this share of all nodes is a giant, so that none is most of the graph.
_GIANT_SHARE = 0.4
# With a small k, a giant also has this many times the mean size. With more room, one of two
# factions takes the core of the other.
_GIANT_RATIO = 1.1
# A community with less of itself in one connected piece is disconnected. At 1, one stray member
# would be a flaw.
_COHESION = 0.85


def giant_size(n: int, k: int, total: int) -> int:
    """Return the size from which one of k communities with `total` memberships is a giant.

    That is √k times the mean size, unless k is small.
    """
    size = min(_GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(size, _GIANT_RATIO * total / k))


def disconnected(memberships: Memberships, pieces: Indices) -> Mask:
    """Mark the communities with too little of themselves in one of their connected `pieces`."""
    whole = np.bincount(pieces)[pieces] >= _COHESION * memberships.sizes[memberships.clusters]
    return np.asarray(sum_by(memberships.clusters, whole, memberships.k) == 0)
