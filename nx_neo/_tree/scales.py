"""Other scales than a cover's own: unions of its communities, and parts of them."""

import heapq
from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._partition.parts import nested_partitions
from nx_neo._tree.tree import Tree


def tree_below(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> Tree:
    """Grow a tree inside each community, as if it were a graph of its own, from single members.

    The tips are the pairs of `cover`, in the order of `by_cluster`.
    """
    inside = graph.induced(cover, workers)
    inside = replace(inside, degree=np.maximum(inside.degree, 1e-9))
    owner = cover.owners
    return Tree.agglomerate(inside, *nested_partitions(inside, owner, rng, workers))


def parts_of(cover: Memberships, labels: Indices) -> Memberships:
    """Return the cover that a partition of the tips of `tree_below` stands for."""
    return Memberships.from_pairs(pack(cover.by_cluster[1], labels), cover.n, int(labels.max()) + 1)


def thin_places(tree: Tree, min_size: int) -> Mask:
    """Mark the branches whose children have fewer links than chance would put between them.

    Both children must have `min_size` nodes. No clique has such a place.
    """
    thin = tree.density * tree.volume**2 < 2 * tree.total(tree.links)
    thin[: tree.n_tips] = False
    thin[tree.n_tips :] &= tree.total(tree.tip_sizes)[tree.children].min(axis=1) >= min_size
    return thin


def cut_into(tree: Tree, count: int, allowed: Mask, priority: Floats) -> Indices:
    """Label the nodes by `count` branches, or by as many as the `allowed` divisions can make.

    Branches are divided from the roots down, those with the lowest `priority` first.
    """
    united = np.ones(tree.n_branches, bool)
    keys, children = priority.tolist(), tree.children.tolist()
    roots = np.flatnonzero(tree.parent < 0).tolist()
    heap = [(keys[root], root) for root in roots if allowed[root]]
    heapq.heapify(heap)
    for _ in range(count - len(roots)):
        if not heap:
            break
        _, branch = heapq.heappop(heap)
        united[branch] = False
        for child in children[branch - tree.n_tips]:
            if allowed[child]:
                heapq.heappush(heap, (keys[child], child))
    return tree.partition(united)
