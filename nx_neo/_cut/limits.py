"""Every threshold of the unguided search. The guards and the warnings share these numbers.

The lowest cuts belong to useless covers: one giant with whiskers, or copies of one community.
No limit depends on the start, so a result that is passed back meets the same ones.
benchmarks/ablation.py measures what each is worth.
"""

import math

from nx_neo._core.budget import Budget

# What counts as degenerate.
NEAR_DUPLICATE = 0.9  # a Jaccard similarity above this leaves nothing to tell two sets apart
COHESION = 0.85  # the share of a community in one component; 1 would freeze it for a stray pair
MAJORITY = 0.5  # a node with more than this share of its degree in a community plainly belongs
TIE = 0.4  # the normalized cut between the halves of a sparse random graph, which are one
WHISKER_RATIO = 0.3  # of the mean size; real communities do differ by a few times
GIANT_SHARE = 0.4  # of all nodes, so that no community is most of the graph
GIANT_RATIO = 1.1  # of the mean size; more room lets one of two factions annex the other's core
COARSE_GIANT_RATIO = 1.5
BOTTLENECK_GAP = 3
CHEAP_LEVEL = 32
REACH = 64
# The start gives half credit to a community of so many nodes plus this share of the mean size.
# With less, the median community of a collaboration network is a whisker. It is never more than
# the size of a whisker, or a tiny graph would be cut by volume alone.
PRIOR_NODES, PRIOR_SHARE = 4, 0.03

# How hard to search.
GROUPS_PER_COMMUNITY = 3  # Louvain stops here, to leave the cut a choice of merges
VISITS = 2  # to each node in a level of Louvain; the later refinement mends the rest
MOST_EIGENVECTORS = 32  # of a signed or dense graph; more would cost more than all the rest
STALLED = 0.8  # a round that leaves this share of its work undone has run out of good moves
MERGED_PER_ROUND = 0.5  # of the merges still to make; more act on stale losses, and make giants
LEVEL_RATIO = 0.5  # of the groups from one refined level to the next; closer ones add nothing
RESTARTS, RESTART_WORK = 4, 200_000  # so many nodes plus entries take hundredths of a second
# Candidates for each membership. The relaxation gains from more, as it can reach further.
STEP_CANDIDATES, RELAXATION_CANDIDATES = 0.2, 1.0
SETTLING = 20  # times tol: after a smaller fall, exact moves alone find as much, in less time
RELAXATION_STEPS = 8  # a node's share has then moved far enough to round differently
ROUNDING_TOL = 1e-3  # ends the moves that repair its rounding; the refinement does the rest
ROUNDS = 8  # of exact moves, or of a guard's repairs; by then fresh candidates are worth more


def size_cap(budget: Budget) -> int:
    """Return the size at which a community takes only the nodes that plainly belong to it.

    That is √k times the mean size, unless k is small.
    """
    n, k, total = budget.n, budget.k, budget.total
    cap = min(GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(cap, GIANT_RATIO * total / k))
