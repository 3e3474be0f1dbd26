"""Warnings for the degenerate answers that k, alpha and beta can force."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.warnings import warn
from nx_neo._cut.guards import find_twins, in_pieces
from nx_neo._neo.solution import Solution
from nx_neo._neo.sparse import SparseClustering

_MOST = 0.51  # of a community, which should be in one connected piece


def warn_of_placed_isolates(
    placed: int, isolated: int, n: int, solution: Solution[SparseClustering]
) -> None:
    """Say which alpha and beta would have left the isolated nodes out."""
    remedy = "no alpha and beta avoid that, as G has no edges"
    if solution.run:
        total = max(solution.run.state.memberships.total, solution.k)
        remedy = (
            f"k={solution.k}, alpha={(total - n) / n} and beta={isolated / n} would leave them out"
        )
    warn(f"{placed:,} of {isolated:,} isolated nodes had to be put in a community: {remedy}")


def warn_of_degeneracy(
    graph: Graph, state: SparseClustering, solution: Solution[SparseClustering]
) -> None:
    """Warn of the gravest flaw of a cover, if it has one."""
    members, workers = state.memberships, state.kernel.workers
    given = f"k={solution.k}, alpha={solution.alpha:.4g} and beta={solution.beta:.4g}"
    # A self-loop counts as an edge into the community only for a node that has no other.
    own = np.where(graph.degree > graph.loops, graph.loops, 0)[members.points]
    if copies := np.count_nonzero(find_twins(members, workers) >= 0):
        warn(
            f"with {given}, some communities ({copies:,}) are near copies of others: "
            "lower alpha or k"
        )
    elif strangers := np.count_nonzero(state.links <= own):
        warn(
            f"with {given}, some members ({strangers:,}) have no edge into their community: "
            "lower k or alpha, or raise beta"
        )
    elif patchworks := np.count_nonzero(in_pieces(graph, members, _MOST, workers)):
        warn(
            f"with {given}, some communities ({patchworks:,}) are made of unconnected pieces: "
            "raise k, or raise beta and lower alpha to leave small components out"
        )
