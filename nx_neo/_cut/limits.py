"""Every tuned number of the search for low cuts, with what it does and how its value is known.

The lowest cuts belong to useless covers: one giant with whiskers, or copies of one community. A
whisker is a tiny group that hangs by a few edges. No limit depends on the start, so a result that
is passed back meets the same limits. `benchmarks/ablation.py` measures what each part is worth.
"""

import math

from nx_neo._core.budget import Budget

# What counts as a flaw. These are definitions, which the guards and the warnings share.

# A community with less of itself in one connected piece is in pieces. At 1, one stray pair would be
# a flaw.
COHESION = 0.85
# A node with more than this share of its degree in a community plainly belongs there.
MAJORITY = 0.5
# A whisker has less than this share of the mean size. Real communities differ by a few times.
WHISKER_RATIO = 0.3
# A community with this share of all nodes is a giant, so that none is most of the graph.
GIANT_SHARE = 0.4
# With a small k, a giant also has this many times the mean size. With more room, one of two
# factions takes the core of the other.
GIANT_RATIO = 1.1
# The same for the groups of the multilevel start, which cannot be dealt out as evenly as nodes.
COARSE_GIANT_RATIO = 1.5

# The multilevel start.

# Two groups with a greater normalized cut between them are plainly one, and may merge into a giant.
# It is about the cut between the best halves of a sparse random graph.
TIE = 0.4
# A community of PRIOR_NODES plus PRIOR_SHARE of the mean size gets half credit for its low cut.
# With less, the median community of a collaboration network is a whisker.
PRIOR_NODES, PRIOR_SHARE = 4, 0.03
# Bottlenecks are plain if every other cut is over this many times as heavy. Chains of lattices,
# random graphs and cliques pass at 3. On 86 real and benchmark graphs it changes no result.
BOTTLENECK_GAP = 3
# On a large graph, bottlenecks are sought from a level with this many times fewer entries. The
# search then takes about a twentieth of a call.
CHEAP_LEVEL = 32
# Louvain's method stops at this many groups for each community, so that merges have a choice.
GROUPS_PER_COMMUNITY = 3
# Each level of Louvain's method visits a node this often. The refinement mends what is left.
VISITS = 2
# A round makes this share of the remaining merges. More would act on stale losses, and make giants.
MERGED_PER_ROUND = 0.5
# A level is kept for refining once it has this share of the nodes of the last. Closer levels lower
# no cut.
LEVEL_RATIO = 0.5
# A graph gets as many more runs as fit in RESTART_WORK nodes plus entries, which take hundredths of
# a second, and at most RESTARTS.
RESTARTS, RESTART_WORK = 4, 200_000
# A signed or dense graph gets a spectral start up to this k. Beyond it, the eigenvectors would cost
# more than all the rest.
MOST_EIGENVECTORS = 32

# The refiner. Its figures are for four collaboration networks, with k=32 and alpha=0.2.

# The unheld pairs that a step lists for each membership. Half as many raise the cut by up to 0.3%.
STEP_CANDIDATES = 0.2
# The same for LRSDP, which reaches further. Half as many raise the cut by up to 2%.
RELAXATION_CANDIDATES = 1.0
# The gradient steps of LRSDP. Five raise the cut by up to 1.5%, and more end no lower once refined.
RELAXATION_STEPS = 8
# The exact moves after its rounding stop at this relative fall, since a refinement follows.
ROUNDING_TOL = 1e-3
# After a step that gains less than this many times tol, exact moves alone find as much as they do
# with the assignment of NEO-K-Means.
SETTLING = 20
# The papers' method keeps a member whose neighbours do not meet within this many further nodes of
# a search. On com-dblp an unbounded search takes a fifth of the call, and lowers the cut by 0.5%.
REACH = 64

# When loops end. These only bound the time.

# A round that leaves this share of its work undone is the last.
STALLED = 0.8
# The most rounds of exact moves on one list of candidates, or of undoing near copies.
ROUNDS = 8


def size_cap(budget: Budget) -> int:
    """Return the size at which a community takes only the nodes that plainly belong to it.

    That is √k times the mean size, unless k is small.
    """
    n, k, total = budget.n, budget.k, budget.total
    cap = min(GIANT_SHARE * n, max(total, n) / math.sqrt(k))
    return math.ceil(max(cap, GIANT_RATIO * total / k))
