"""A first cover, and the order in which further nodes join it when the budget demands them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csgraph

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._neo.sparse import SparseClustering


@dataclass(frozen=True)
class Seeds:
    """The memberships of the nodes that belong, and a home and a claim to it for the others.

    A home of −1 marks a component that no community reaches.
    """

    memberships: Memberships
    homes: Indices
    claims: Floats

    @classmethod
    def partition(cls, homes: Indices, k: int) -> Self:
        """Start from every node in its home."""
        return cls(Memberships.from_labels(homes, k), homes, np.where(homes < 0, -np.inf, 0))

    @classmethod
    def given(cls, graph: Graph, state: SparseClustering) -> Self:
        """Start from the caller's sets. A node's home is the strongest of its nearest member's."""
        members = state.memberships
        covered = np.flatnonzero(members.counts)
        homes = np.full(graph.n, -1, np.int32)
        by_strength = np.lexsort((-state.links, members.points))
        homes[covered] = members.clusters[by_strength[members.indptr[covered]]]
        if len(covered) == graph.n:
            return cls(members, homes, np.zeros(graph.n))
        hops, _, nearest = csgraph.dijkstra(
            graph.matrix(),
            indices=covered,
            unweighted=True,
            min_only=True,
            return_predecessors=True,
        )
        return cls(members, np.where(nearest >= 0, homes[np.maximum(nearest, 0)], homes), -hops)

    def covering(self, graph: Graph, covered: int) -> Memberships:
        """Return a cover of at least `covered` nodes."""
        members, homes = self.memberships, self.homes
        stray = homes < 0
        waiting = np.flatnonzero(members.counts == 0)
        missing = covered - (graph.n - len(waiting))
        if missing <= 0:
            return members
        waiting = waiting[np.argsort(-self.claims[waiting], kind="stable")]
        if stray[waiting[:missing]].any():
            homes = homes.copy()
            nodes, homes[nodes] = _pack_components(graph, np.flatnonzero(stray), members)
            waiting = np.concatenate([waiting[~stray[waiting]], nodes])
        pairs = np.concatenate([members.pairs, pack(waiting[:missing], homes[waiting[:missing]])])
        return Memberships.from_pairs(pairs, members.n, members.k)


def _pack_components(graph: Graph, nodes: Offsets, members: Memberships) -> tuple[Offsets, Offsets]:
    """Order `nodes` by component, largest first, and give each component a community.

    Large communities are harmed least, so they go first; each takes about n/k nodes.
    """
    _, components = csgraph.connected_components(graph.matrix()[nodes][:, nodes], directed=False)
    order = np.lexsort((components, -np.bincount(components)[components]))
    opens = np.diff(components[order], prepend=-1) != 0
    opened_at = np.maximum.accumulate(np.where(opens, np.arange(len(nodes)), 0))
    by_size = np.argsort(-members.sizes, kind="stable")
    return nodes[order], by_size[opened_at // math.ceil(graph.n / members.k)]
