"""Reads communities off the tree: by resolution and size, or by number.

A choice is the tree, deepened if need be, and the community of each branch or −1.
"""

from dataclasses import replace

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices, Mask, Offsets
from nx_neo._tree.deepen import FORCED, deepened
from nx_neo._tree.dendrogram import tops
from nx_neo._tree.tree import Tree

CRUMB = 0.3  # of a usual community; a smaller component is left out before any two merge
_FILLING = 1.25  # the growth of the least size from one round of merges to the next
_NESTED = 0.3  # the probability of a pair that only a k too high has made; a budget drops it first


def default_k(tree: Tree) -> int:
    """Count the default communities."""
    return int(np.count_nonzero(tree.parent < 0) + np.count_nonzero(tree.opens <= 1))


def by_default(tree: Tree) -> Indices:
    """Return the default community of each branch."""
    return numbered(tree, tops(tree.parent, tree.opens <= 1))


def by_resolution(
    tree: Tree,
    resolution: float,
    sizes: range,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Tree, Indices]:
    """Open the branches up to `resolution`, but no further than leaves one of the least size.

    What falls off on the way joins its closest neighbour. A branch that is too large always opens.
    """
    leaves = tree.leaves.memberships
    tree = deepened(tree, (resolution > 1) | (leaves.sizes >= sizes.stop), rng, workers)
    large = (tree.size >= sizes.start) & (tree.parent >= 0)
    is_open = tree.opens <= min(resolution, FORCED / 2)
    is_open &= np.bincount(tree.parent[large], minlength=len(large)) > 0
    while True:
        top = tops(tree.parent, is_open)
        labels = numbered(tree, top)
        cover = communities(tree, labels).memberships
        too_large = np.append(cover.sizes >= sizes.stop, False)[labels]
        if not too_large.any():
            break
        is_open[top[too_large]] = True
    least = 1.0
    while (cover.sizes < sizes.start).any() and least < sizes.start:
        # The smallest go first, so that small ones can make up a community between them.
        least = min(_FILLING * max(least, cover.sizes.min()), sizes.start)
        groups = tree.graph.quotient(cover, workers)
        hosts = _hosts(groups, cover.sizes, cover.sizes < least, sizes.stop)
        labels = np.where(labels >= 0, hosts[labels], -1)
        cover = communities(tree, labels).memberships
    return tree, labels


def _hosts(groups: Graph, sizes: Offsets, small: Mask, too_many: int) -> Indices:
    """Give a number to each group that is not `small`, and to the others their closest one's.

    That has most links for its volume. A small one gets −1 if there is none, and stays by itself
    if no neighbour has room for it.
    """
    count = int(np.count_nonzero(~small))
    groups = replace(groups, edge_weight=groups.edge_weight / groups.degree[groups.indices])
    hosts = groups.nearest(np.where(small, -1, np.cumsum(~small) - 1).astype(np.int32), count)
    if too_many > sizes.sum():
        return hosts
    guests, room = np.flatnonzero(small & (hosts >= 0)), np.full(groups.n, too_many)
    room[:count] -= sizes[~small]
    hosts[guests] = -1
    for guest in guests:
        row = slice(*groups.indptr[guest : guest + 2])
        near = hosts[groups.indices[row][np.argsort(-groups.edge_weight[row], kind="stable")]]
        near = near[(near >= 0) & (room[near] > sizes[guest])]
        hosts[guest], count = (near[0], count) if len(near) else (count, count + 1)
        room[hosts[guest]] -= sizes[guest]
    return hosts


def by_number(
    tree: Tree, k: int, rng: np.random.Generator, workers: Workers
) -> tuple[Tree, Indices]:
    """Open the branches in order until there are `k`, or no more."""
    tree = deepened(tree, np.full(tree.leaves.k, k > tree.leaves.k), rng, workers)
    is_open = np.zeros(len(tree.parent), bool)
    root, roots = tops(tree.parent, is_open), np.flatnonzero(tree.parent < 0)
    roots = roots[np.argsort(tree.volume[roots], kind="stable")]
    held = 1 + np.bincount(root[tree.opens <= 1], minlength=len(root))[roots]
    crumbs = tree.volume[roots] < CRUMB * tree.volume[roots].sum() / k
    dropped = max(int((crumbs & (np.cumsum(held) <= held.sum() - k)).sum()), len(roots) - k)
    kept = ~np.isin(root, roots[:dropped])
    merges = np.flatnonzero(kept & np.isfinite(tree.opens))
    merges = merges[np.argsort(tree.opens[merges], kind="stable")]
    is_open[merges[: k - len(roots) + dropped]] = True
    return tree, numbered(tree, np.where(kept, tops(tree.parent, is_open), -1))


def numbered(tree: Tree, top: Indices) -> Indices:
    """Give the branches in `top` that hold members a number each, and return each branch's."""
    used = np.zeros(len(top) + 1, bool)
    used[top[tree.tip[tree.leaves.chosen]]], used[-1] = True, False
    return np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)[top]


def communities(tree: Tree, labels: Indices) -> SoftCover:
    """Unite the tips that have the same label. A union also takes the outliers that link it."""
    of_leaf, k = labels[: tree.leaves.k], int(labels.max(initial=-1)) + 1
    if k == tree.leaves.k and np.array_equal(of_leaf, np.arange(k)):
        return tree.leaves
    found = tree.leaves.relabelled(labels[tree.tip], k)
    union = np.bincount(of_leaf + 1)[of_leaf + 1] > 1
    near = np.append(np.where(union, of_leaf, -1), np.int32(-1))[tree.nearest]
    taken = Memberships.from_labels(np.where(tree.leaves.memberships.counts == 0, near, -1), k)
    return found.choosing(found.memberships.union(taken)) if taken.total else found


def with_whole_leaves(tree: Tree, labels: Indices, found: SoftCover) -> SoftCover:
    """Where a leaf was divided at no thin place, let its largest part be all of it.

    A k that is too high then adds nested communities, and breaks up none that is really there.
    """
    leaves = tree.leaves
    whole, parent_label = (
        tops(tree.parent, tree.real),
        np.where(tree.parent < 0, -1, labels[tree.parent]),
    )
    highest = np.flatnonzero((labels >= 0) & (labels != parent_label)).astype(np.int32)
    part = of_groups(labels[highest], highest, found.k)
    by_size = np.argsort(found.memberships.sizes, kind="stable")
    heir = np.full(len(labels), -1)
    heir[whole[part[by_size]]] = by_size
    added = leaves.pairs.relabelled(np.where(leaves.chosen, heir[whole[tree.tip]], -1), found.k)
    added = added.subset(~found.memberships.among(added))
    both = found.with_certain(added)
    both.probability[added.among(both.pairs)] = _NESTED
    return both
