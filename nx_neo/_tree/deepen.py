"""Continues the tree below its leaves, for a k, a resolution or a size that they cannot give."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import of_groups, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._partition.louvain import louvain
from nx_neo._tree.dendrogram import Dendrogram, tops
from nx_neo._tree.evidence import saving
from nx_neo._tree.tree import Tree, after_parents

FORCED = 1e100  # a branch with no thin place opens only for a k or a size that demands it


def deepened(tree: Tree, divided: Mask, rng: np.random.Generator, workers: Workers) -> Tree:
    """Divide the marked leaves down to single nodes, each as if it were a graph of its own."""
    if not divided.any():
        return tree
    pairs, cover = tree.leaves.pairs, tree.leaves.memberships.keeping(divided)
    inside = tree.graph.induced(cover, workers)
    owner = np.repeat(np.flatnonzero(divided).astype(np.int32), cover.sizes)
    degree = np.maximum(inside.degree, 1e-9)
    # Louvain's method finds the thin places better than greedy merges of single nodes would.
    part, _ = louvain(inside, 1 / sum_by(owner, degree, pairs.k)[owner], rng, workers)
    below = Dendrogram.of(inside, degree, part, owner)
    nodes, root = np.arange(inside.n, dtype=np.int32), tops(below.parent, np.zeros(below.n, bool))
    leaf = of_groups(root[nodes], owner, below.n)[root]
    size, inner = below.total(np.ones(inside.n)), 2 * below.total(below.links)

    smaller = np.append(size[nodes], size[below.children].min(axis=1))
    divisible = (smaller >= 3) & (below.height * below.volume**2 < inner)
    thin = divisible & (below.region < 0)
    parts, edge = tops(below.parent, thin)[nodes], float(inside.edge_weight.sum())
    edge = edge / len(inside.indices) if edge else 1.0
    thin &= saving(below.volume, inner, nodes, parts, root[nodes], edge)[renumber(root)[0]] > 0
    # The height is that within the leaf, times the leaf's own. What is no chance comes first.
    ratio = below.height * below.volume[root] * (tree.inner / tree.volume**2 / tree.scale)[leaf]
    opens = np.select([thin, divisible], [1 + ratio / (1 + ratio), 2 + ratio], FORCED)
    opens[nodes] = np.inf

    # Each new root takes the place of its leaf.
    added, count = below.parent >= 0, len(tree.parent)
    number = np.where(added, count + np.cumsum(added) - 1, leaf).astype(np.int32)

    def extended(old: NDArray[Any], new: NDArray[Any], at_leaves: bool = False) -> NDArray[Any]:
        both = np.concatenate([old, new[added]])
        if at_leaves:
            both[leaf[~added]] = new[~added]
        return both

    members, tip = np.flatnonzero(tree.leaves.chosen & divided[pairs.clusters]), tree.tip.copy()
    tip[members[np.argsort(pairs.clusters[members], kind="stable")]] = number[nodes]
    parent, share = (
        extended(tree.parent, number[below.parent]),
        tree.inner[leaf] / below.volume[root],
    )
    return replace(
        tree,
        tip=tip,
        parent=parent,
        opens=after_parents(extended(tree.opens, opens, at_leaves=True), parent),
        real=extended(tree.real, thin, at_leaves=True),
        volume=extended(tree.volume, np.maximum(below.volume * share, 1e-9)),
        inner=extended(tree.inner, inner * share),
        size=extended(tree.size, size),
        scale=extended(tree.scale, tree.scale[leaf]),
    )
