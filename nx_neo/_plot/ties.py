"""How strongly communities are tied to each other, and the ties that a map shows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, triu

from nx_neo._core.community_pairs import edges_between, shared_nodes
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._plot.ranking import largest, strongest
from nx_neo._scores.links import inner_degree
from nx_neo._scores.signs import positive, unsigned

_HEAVIEST_LINES = 25  # drawn in any case, so that a small map is complete
_TIE_WORK = 30_000_000  # pairs of memberships, which take about a second


@dataclass(frozen=True)
class Ties:
    """Some communities of one level, largest first, and their ties as a symmetric matrix."""

    numbers: Offsets  # in the level
    parents: Offsets  # by their numbers in the level before
    sizes: Offsets
    members: csr_array  # a row for each community
    strength: csr_array  # the edges' net weight, with a shared node counting as the mean degree

    @classmethod
    def of(cls, adjacency: csr_array, membership: csr_array, parents: Offsets, kept: Mask) -> Self:
        """Measure the ties between the `kept` columns of `membership` that are not empty."""
        sizes = membership.sum(axis=0)
        numbers = largest(sizes * kept, len(sizes))
        columns = membership[:, numbers].sorted_indices()
        counted = _main_memberships(adjacency, columns)
        half = edges_between(adjacency, counted) + shared_nodes(counted) * _mean_degree(adjacency)
        members = columns.T.tocsr().astype(float)
        return cls(numbers, parents[numbers], sizes[numbers], members, half + half.T)

    @property
    def attraction(self) -> csr_array:
        """The ties that draw communities together."""
        return positive(self.strength)


@dataclass(frozen=True)
class Lines:
    """Pairs of communities, weakest first, that share nodes or else are joined by edges.

    Negative edges that outweigh the shared nodes are shown in their place.
    """

    a: Indices
    b: Indices
    is_shared: Mask
    amount: Floats  # of shared nodes, or else of net edge weight
    strength: Floats  # the sizes of both kinds of amount on one scale

    @classmethod
    def strongest(cls, adjacency: csr_array, ties: Ties, island: Indices, exponent: int) -> Self:
        """Choose the strongest ties of all, and a few that leave each island.

        The true weights are those of `adjacency` times 2**`exponent`.
        """
        pairs = triu(unsigned(ties.strength), format="coo")
        islands = int(island.max()) + 1
        leaving = np.flatnonzero(island[pairs.row] != island[pairs.col])
        ends = island[np.r_[pairs.row[leaving], pairs.col[leaving]]], np.tile(leaving, 2)
        by_island = csr_array((pairs.data[ends[1]], ends), shape=(islands, pairs.nnz))
        own = strongest(by_island, 2 if islands == len(island) else 5).indices
        drawn = np.union1d(own, largest(pairs.data, _HEAVIEST_LINES))
        a, b = pairs.row[drawn], pairs.col[drawn]

        smaller, larger = ties.members[b], ties.members[a]
        both, unit = smaller.multiply(larger), _mean_degree(adjacency)
        shared = both.sum(axis=1)
        # An edge with both ends in both communities is met twice.
        weight = (smaller @ adjacency).multiply(larger).sum(axis=1)
        weight -= (both @ adjacency).multiply(both).sum(axis=1) / 2
        is_shared = (shared > 0) & (shared * unit + weight >= 0)
        strength = np.where(is_shared, shared * unit, abs(weight))
        with np.errstate(over="ignore"):
            amount = np.where(is_shared, shared, np.ldexp(weight, exponent))
        order = np.argsort(strength, kind="stable")
        return cls(a[order], b[order], is_shared[order], amount[order], strength[order])

    @property
    def is_negative(self) -> Mask:
        """Whether each pair repels."""
        return self.amount < 0

    def describe(self, i: int) -> str:
        """Say what one line stands for."""
        amount = self.amount[i]
        if self.is_shared[i]:
            return f"{amount:,.0f} shared node{'s' * int(amount != 1)}"
        kind = "negative, of net" if amount < 0 else "edges only, of"
        return f"{kind} weight {amount:,{'.0f' if 1e3 <= abs(amount) < 1e9 else '.3g'}}"


def _mean_degree(adjacency: csr_array) -> float:
    return float(unsigned(adjacency).sum() / adjacency.shape[0] or 1)


def _main_memberships(adjacency: csr_array, membership: csr_array) -> csr_array:
    """Keep each node of a large graph in the few communities where it has most edges.

    A node in m communities joins m² pairs of them, so without a limit hubs would set the cost.
    """
    most = max(math.isqrt(_TIE_WORK // (adjacency.nnz + adjacency.shape[0])), 4)
    if np.diff(membership.indptr).max() <= most:
        return membership
    inside = inner_degree(positive(adjacency), membership)
    return strongest(membership + inside, most).astype(bool)
