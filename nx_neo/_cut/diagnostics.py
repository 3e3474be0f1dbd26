"""Warnings for the degenerate answers that k, alpha and beta can force."""

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import NEAR_COPY, sum_by
from nx_neo._core.warnings import warn
from nx_neo._cut.candidates import open_candidates
from nx_neo._cut.moves import Moves
from nx_neo._cut.rules import Rules
from nx_neo._neo.sparse import SparseClustering
from nx_neo._partition.giants import MAJORITY

# A whisker has less than this share of the mean size. Real communities differ by a few times.
_WHISKER_RATIO = 0.3
# A community gets a warning if its largest connected piece has under this share of its members. At
# 1, a single stray member would cause one.
_CONNECTED_SHARE = 0.85


def warn_of_placed_isolates(state: SparseClustering, budget: Budget) -> None:
    """Warn if `budget`, which is that of all nodes, puts isolated nodes in communities."""
    n, k, found = budget.n, budget.k, state.memberships
    isolated = n - found.n
    if not (placed := min(budget.total - found.total, isolated)):
        return
    remedy = "no alpha and beta avoid that, as G has no edges"
    if found.n:
        alpha = (max(found.total, k) - n) / n
        remedy = f"k={k}, alpha={alpha} and beta={isolated / n} would leave them out"
    warn(f"{placed:,} of {isolated:,} isolated nodes had to be put in a community: {remedy}")


def warn_of_degeneracy(graph: Graph, state: SparseClustering, budget: Budget) -> None:
    """Warn of the gravest flaw of a cover, if it has one. `budget` is that of all nodes."""
    if graph.n and (flaw := _gravest_flaw(graph, state, budget.without(budget.n - graph.n))):
        warn(f"with k={budget.k}, alpha={budget.alpha:.4g} and beta={budget.beta:.4g}, {flaw}")


def _gravest_flaw(graph: Graph, state: SparseClustering, budget: Budget) -> str | None:
    members, workers = state.memberships, state.kernel.workers
    if copies := Moves(graph, open_candidates(state, members), Rules(budget)).count_copies():
        return f"some communities ({copies:,}) are near copies of others: lower alpha or k"
    # A self-loop counts only for a node that has no other edge, and is a community by itself.
    alone = (graph.degree <= graph.loops)[members.points] & (members.sizes == 1)[members.clusters]
    own = np.where(alone, 0, graph.loops[members.points])
    # Foes alone may have placed a member of a signed graph.
    if not graph.signed and (count := np.count_nonzero(state.links <= own)):
        return (
            f"some members ({count:,}) have no edge into their community: "
            "lower k or alpha, or raise beta"
        )
    cut_off = sum_by(members.clusters, graph.cut_off(members, workers), members.k)
    if count := np.count_nonzero(members.sizes - cut_off < _CONNECTED_SHARE * members.sizes):
        return (
            f"some communities ({count:,}) are made of unconnected pieces: "
            "raise k, or raise beta and lower alpha to leave small components out"
        )
    # Size alone is no flaw: a clique is clearly a community, and so is a part behind a bottleneck.
    # The flaw is a sparse community that overlap has spread over the others.
    largest = int(members.sizes.max())
    sparse = len(graph.indices) <= MAJORITY * largest**2
    if members.counts.max() > 1 and largest > NEAR_COPY * graph.n and sparse:
        return (
            f"one community is a giant, with {largest:,} of the {graph.n:,} linked nodes: "
            "lower alpha or raise k"
        )
    weak = state.inner <= MAJORITY * state.volumes
    tiny = members.sizes < max(_WHISKER_RATIO * min(budget.n, budget.total) / budget.k, 2)
    if count := np.count_nonzero(weak & tiny):
        return f"some communities ({count:,}) are whiskers, tiny and mostly linked outward: lower k"
    return None
