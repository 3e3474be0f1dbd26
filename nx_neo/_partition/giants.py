"""When a community is a giant, and which nodes it may still take.

The lowest cuts belong to useless covers, such as one giant with tiny groups that hang from it. The
multilevel start and the refiner therefore both hold giants back. The limit does not depend on the
start, so a result that is passed back meets the same limit.
"""

import math

# A node with more than this share of its degree in a community clearly belongs there.
MAJORITY = 0.5
# A community with this share of all nodes is a giant, so that none is most of the graph.
_GIANT_SHARE = 0.4
# With a small k, a giant also has this many times the mean size. With more room, one of two
# factions takes the core of the other.
_GIANT_RATIO = 1.1


def giant_size(n: int, k: int, total: int) -> int:
    """Return the size from which one of k communities with `total` memberships is a giant.

    That is √k times the mean size, unless k is small.
    """
    size = min(_GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(size, _GIANT_RATIO * total / k))
