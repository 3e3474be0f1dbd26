"""The caller's graph, with its isolated nodes set aside and later put back."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Mask
from nx_neo._cut.diagnostics import warn_of_degeneracy, warn_of_placed_isolates
from nx_neo._input.communities import read_start
from nx_neo._neo.solution import Solution
from nx_neo._neo.sparse import SparseClustering
from nx_neo.cover import Cover


@dataclass(frozen=True)
class Network:
    """All `nodes`, which of them are `idle` for want of edges, and the `graph` of the others."""

    nodes: Sequence[Hashable]
    idle: Mask
    graph: Graph

    @classmethod
    def of(cls, nodes: Sequence[Hashable], graph: Graph) -> Self:
        """Set the isolated nodes aside."""
        if (weights := _without_unit(graph.edge_weight)) is not graph.edge_weight:
            graph = Graph.from_csr(graph.indptr, graph.indices, weights)
        return cls(nodes, graph.degree == 0, graph.without_isolated())

    def read_init(self, init: Any, k: int | None) -> Memberships | None:
        """Return the communities that `init` gives, if any."""
        if not isinstance(init, str):
            return read_start(init, self.nodes, k, "G")
        if init not in ("lrsdp", "multilevel"):
            raise ValueError(
                f'init must be "lrsdp", "multilevel" or a list of k sets of nodes, not {init!r}'
            )
        return None

    def active(self, given: Memberships | None) -> Memberships | None:
        """Take the isolated nodes out of a start."""
        return given and Memberships.from_matrix(given.matrix()[~self.idle])

    def cover(self, solution: Solution[SparseClustering]) -> Cover:
        """Place the isolated nodes that the budget calls for, and warn of what was forced."""
        shares, history, filled, largest = np.empty(0), [0.0], 0, 0
        if run := solution.run:
            members = run.state.memberships
            shares = np.minimum(run.state.links / self.graph.degree[members.points], 1)
            history, filled, largest = run.history, members.k, int(members.sizes.argmax())
        homes = np.full(np.count_nonzero(self.idle), largest, np.int32)
        strength = solution.strengths(shares, self.idle, homes)

        if placed := np.count_nonzero(np.diff(strength.indptr)[self.idle]):
            warn_of_placed_isolates(int(placed), len(homes), len(self.nodes), solution)
        if run:
            warn_of_degeneracy(self.graph, run.state, solution)
        return Cover._build(
            self.nodes,
            strength,
            # A community of isolated nodes has no volume, and counts as a cut of 1.
            history=[max(cut, 0) + solution.k - filled for cut in history],
            converged=run is None or run.converged,
            alpha=solution.alpha,
            beta=solution.beta,
        )


def _without_unit(weights: Floats) -> Floats:
    """Rescale so that 0.1, 0.2 and 0.3 behave exactly as 1, 2 and 3 do, ties included."""
    unit = 2 * math.frexp(weights.min(initial=2))[0]
    if unit == 1:
        return weights
    bits = (weights / unit).view(np.int64)
    bits += 8
    bits &= ~15  # the last four bits are rounding errors
    return bits.view(np.float64)
