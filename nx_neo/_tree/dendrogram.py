"""A binary tree of merges."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree._linkage import add_upwards, follow_upwards, link_groups


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Branches: first the nodes of a graph, then their merges, each after its two `children`.

    A merge has the `links` between its children, and `region` −1 if it joins two regions. A node
    of the graph has those inside it.
    """

    children: Indices
    links: Floats
    volume: Floats
    region: Indices

    @classmethod
    def of(
        cls,
        graph: Graph,
        volume: Floats,
        region: Indices,
        group: Indices | None = None,
        rooted: bool = True,
    ) -> Self:
        """Merge by average linkage, within the regions and then, if `rooted`, across them.

        The nodes of one `group` end under one root, even if no path joins them.
        """
        if group is not None:
            same = np.flatnonzero(group[1:] == group[:-1])
            chain = sp.coo_array((np.full(len(same), 1e-30), (same, same + 1)), (graph.n,) * 2)
            graph = Graph.from_matrix(sp.csr_array(graph.matrix() + chain + chain.T))
        children, links, volume, region = link_groups(graph, volume, region, rooted)
        return cls(children, np.concatenate([graph.loops / 2, links]), volume, region)

    @property
    def n(self) -> int:
        """The number of branches."""
        return len(self.volume)

    @property
    def tips(self) -> int:
        """The number of branches that are no merge."""
        return self.n - len(self.children)

    @cached_property
    def parent(self) -> Indices:
        """By branch; −1 for a root."""
        parent = np.full(self.n, -1, np.int32)
        parent[self.children] = np.arange(self.tips, self.n)[:, None]
        return parent

    @cached_property
    def height(self) -> Floats:
        """By branch, its links over the product of the volumes that they join."""
        left, right = self.volume[self.children].T
        pairs = np.concatenate([self.volume[: self.tips] ** 2 / 2, left * right])
        return np.asarray(self.links / pairs)

    def total(self, values: Floats) -> Floats:
        """Add up values from the tips to the roots. Merges may have values of their own."""
        totals = np.zeros(self.n)
        totals[: len(values)] = values
        add_upwards(self.children, totals)
        return totals


def tops(parent: Indices, is_open: Mask) -> Indices:
    """Return for each branch the highest one at or above it that is reached through none open."""
    top = np.where((parent < 0) | is_open[parent], np.arange(len(parent), dtype=np.int32), parent)
    follow_upwards(top)
    return top


def highest_marked(parent: Indices, marked: Mask) -> Indices:
    """Return for each branch the highest marked one above it, or else itself."""
    # Parents come after their children, so the highest is the greatest.
    found = np.arange(len(parent), dtype=np.int32)
    above, found = np.where(parent < 0, found, parent), np.where(marked, found, -1)
    while True:
        found = np.maximum(found, found[above])
        if np.array_equal(above[above], above):
            return np.where(found < 0, np.arange(len(parent), dtype=np.int32), found)
        above = above[above]
