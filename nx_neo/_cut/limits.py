"""What counts as a degenerate community. The guards and the warnings share these numbers.

The lowest cuts belong to useless covers: one giant with whiskers, or copies of one community.
No limit depends on the start, so a result that is passed back meets the same ones.
"""

import math

from nx_neo._core.budget import Budget

NEAR_DUPLICATE = 0.9  # a Jaccard similarity above this leaves nothing to tell two sets apart
COHESION = 0.85  # the share of a community that must lie in one connected component
MAJORITY = 0.5  # a node with more than this share of its degree in a community plainly belongs

_WHISKER_RATIO = 0.3  # of the mean size without overlap
_GIANT_SHARE = 0.4  # of all nodes
_GIANT_RATIO = 1.1  # of the mean size; more room lets one of two factions annex the other's core


def size_floor(budget: Budget) -> int:
    """Return the size at which a community gives up no more members."""
    return max(math.ceil(_WHISKER_RATIO * min(budget.n, budget.total) / budget.k), 2)


def size_cap(budget: Budget) -> int:
    """Return the size at which a community takes only the nodes that plainly belong to it.

    That is √k times the mean size, unless k is small.
    """
    n, k, total = budget.n, budget.k, budget.total
    cap = min(_GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(cap, _GIANT_RATIO * total / k))
