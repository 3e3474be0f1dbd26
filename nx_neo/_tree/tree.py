"""A binary tree of merges over groups of nodes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._partition.parts import nested_partitions
from nx_neo._tree._linkage import add_upwards, highest_marked, link_groups


@dataclass(frozen=True, eq=False)
class Tree:
    """Branches: first the tips, which are groups of nodes, and then merges of two branches.

    A merge comes after its children. Each connected component has a root of its own. "By node"
    means that an array has one entry for each node, and merge m is the branch `tips` + m.
    """

    tip: Indices  # by node
    children: Indices  # by merge
    level: Indices  # by merge: how many of the nested partitions separate its children
    links: Floats  # by branch: the weight inside a tip, or between the children of a merge
    volume: Floats  # by branch
    size: Floats  # by tip

    @classmethod
    def agglomerate(cls, groups: Graph, *nested: Indices) -> Self:
        """Merge the nodes of a graph of `groups`, always the two with the greatest `density`.

        That is Paris linkage (Bonald et al. 2018). The sets of each `nested` partition of the
        groups, from fine to coarse, are completed before any merge between them.
        """
        levels = np.array([*nested, np.zeros(groups.n)], np.int32)
        children, between, level, volume = link_groups(groups, levels)
        links = np.concatenate([groups.loops / 2, between])
        return cls(
            np.arange(groups.n, dtype=np.int32), children, level, links, volume, groups.sizes
        )

    @classmethod
    def of_parts(
        cls, graph: Graph, component: Indices, rng: np.random.Generator, workers: Workers
    ) -> Self:
        """Merge small parts of a graph: within Louvain's communities first, then across them."""
        part, coarse = nested_partitions(graph, component, rng, workers)
        parts = graph.contract(part, int(part.max()) + 1, workers)
        return replace(cls.agglomerate(parts, of_groups(part, coarse)), tip=part)

    @property
    def n(self) -> int:
        """The number of branches."""
        return len(self.volume)

    @property
    def tips(self) -> int:
        """The number of branches that are no merge."""
        return len(self.size)

    @property
    def is_merge(self) -> Mask:
        """By branch, whether it is a merge and not a tip."""
        return np.arange(self.n) >= self.tips

    @cached_property
    def parent(self) -> Indices:
        """By branch; −1 for a root."""
        parent = np.full(self.n, -1, np.int32)
        parent[self.children] = np.arange(self.tips, self.n)[:, None]
        return parent

    @cached_property
    def density(self) -> Floats:
        """By branch, its `links` over the product of the volumes that they join."""
        left, right = self.volume[self.children].T
        pairs = np.concatenate([self.volume[: self.tips] ** 2 / 2, left * right])
        return np.asarray(self.links / pairs)

    @cached_property
    def root_volume(self) -> Floats:
        """By branch, the volume of its connected component."""
        return self.volume[self.highest(self.parent < 0)]

    def total(self, values: Floats | Mask) -> Floats:
        """Add up values from the tips to the roots. Merges may have values of their own."""
        totals = np.zeros(self.n)
        totals[: len(values)] = values
        add_upwards(self.children, totals)
        return totals

    def highest(self, marked: Mask) -> Indices:
        """Return for each branch the highest marked one above it, or else itself."""
        return highest_marked(self.children, marked.view(np.uint8))

    def partition(self, united: Mask) -> Indices:
        """Label each node by the highest `united` branch that holds it, or else by its tip."""
        return renumber(self.highest(united)[: self.tips])[0][self.tip]

    def louvain_partition(self) -> Indices:
        """Label each node of a tree `of_parts` by its community in Louvain's method."""
        return self.partition(np.append(np.ones(self.tips, bool), self.level == 0))
