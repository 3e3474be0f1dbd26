"""Isolated nodes and rows of weight 0 stay out of the search, and are placed afterwards.

`Budget.without` gives the budget of the other points, and `Graph.without_isolated` their graph.
"""

import numpy as np
import scipy.sparse as sp

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Floats, Indices, Mask


def set_aside(memberships: Memberships, zero_weight: Mask) -> Memberships:
    """Return the memberships of the points that carry weight. Clusters may become empty."""
    return Memberships.from_matrix(memberships.matrix()[~zero_weight])


def put_back(
    found: Memberships, strength: Floats, zero_weight: Mask, labels: Indices, budget: Budget
) -> sp.csr_array:
    """Return the n×k memberships of all points, with their strengths as stored values.

    `found` and `strength` are those of the points that carry weight, and `budget` is that of all.
    The points of weight 0 get strength 0, and take turns to spend what is left of the budget. The
    first of them fill the clusters that `found` lacks, and the others join the cluster that
    `labels` names. On each further lap, a point joins the next cluster after its last.
    """
    if not zero_weight.any():
        return found.matrix(strength)
    n, k, left = budget.n, budget.k, budget.total - found.total
    lap, turn = np.divmod(np.arange(left, dtype=np.int64), len(labels))
    labels = np.concatenate([np.arange(found.k, k, dtype=np.int32), labels[k - found.k :]])
    pairs = np.concatenate(
        [
            pack(np.flatnonzero(~zero_weight)[found.points], found.clusters),
            pack(np.flatnonzero(zero_weight)[turn], (labels[turn] + lap) % k),
        ]
    )
    values = np.concatenate([strength, np.zeros(left)])
    return Memberships.from_pairs(pairs, n, k).matrix(values[np.argsort(pairs)])
