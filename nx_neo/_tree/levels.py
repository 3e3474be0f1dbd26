"""The cuts of the tree that explain the links better than chance does."""

import math

import numpy as np

from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.borders import BULK
from nx_neo._tree.choose import CRUMB, numbered
from nx_neo._tree.dendrogram import tops
from nx_neo._tree.evidence import saving
from nx_neo._tree.tree import Tree

GROWTH = 1.5  # of k from a level to the next, at least; any less would look the same
_STEP = 1.2  # of k between the cuts that are tried


def coarser_levels(tree: Tree) -> list[Indices]:
    """Return each branch's community at the levels above the default, from fine to coarse.

    A component that is far smaller than a level's communities is in none.
    """
    closed, found = np.zeros(len(tree.parent), bool), []
    root = tops(tree.parent, closed)
    for is_open in reversed([closed, *_between(tree, closed, tree.opens <= 1, _lump(tree))]):
        top = tops(tree.parent, is_open)
        volumes = tree.volume[np.unique(top[: tree.leaves.k])]
        if volumes.max() <= BULK * volumes.sum():
            crumbs = tree.volume[root] < CRUMB * np.median(np.sort(volumes)[-_effective(volumes) :])
            found.append(numbered(tree, np.where(crumbs, -1, top)))
    return found


def finer_levels(tree: Tree) -> list[Indices]:
    """Return the same below the default, from coarse to fine. The tree must be deepened."""
    cuts = [*_between(tree, tree.opens <= 1, tree.real, _lump(tree)), tree.real]
    return [numbered(tree, tops(tree.parent, is_open)) for is_open in cuts]


def _between(tree: Tree, coarse: Mask, fine: Mask, lump: float) -> list[Mask]:
    """Return the cuts between two, each as its open branches: the best, and those around it."""
    order = np.flatnonzero(fine & ~coarse)
    if not len(order):
        return []
    order = order[np.argsort(tree.opens[order], kind="stable")]
    is_unit = ~fine & (tree.parent >= 0) & (fine & ~coarse)[tree.parent]
    units = np.flatnonzero(is_unit).astype(np.int32)
    blocks = tops(tree.parent, coarse)[units]
    start = _effective(tree.volume[np.unique(blocks)])
    gaps = np.diff(np.log(np.maximum(tree.opens[order], 1e-300)))
    best, most, least = None, 0.0, math.ceil(GROWTH * start)
    while GROWTH * least <= start + len(order):
        # Of the cuts into about so many communities, try the one that lasts longest.
        window = slice(least - start - 1, math.ceil(_STEP * least) - start - 1)
        is_open = coarse.copy()
        is_open[order[: window.start + int(gaps[window].argmax()) + 1]] = True
        groups = tops(tree.parent, is_open)[units]
        if (saved := saving(tree.volume, tree.inner, units, groups, blocks, lump).sum()) > most:
            best, most = is_open, saved
        least = math.ceil(_STEP * least)
    if best is None:
        return []
    return [*_between(tree, coarse, best, lump), best, *_between(tree, best, fine, lump)]


def _effective(volumes: Floats) -> int:
    """Count branches so that very small ones hardly count."""
    return round(float(volumes.sum() ** 2 / (volumes**2).sum()))


def _lump(tree: Tree) -> float:
    """Return the weight of links between leaves that counts as one piece of evidence.

    A shared node brings many links at once. They say more than one link, and less than as many
    separate ones, so this is the geometric mean of the two.
    """
    counts, edge = tree.leaves.memberships.counts, tree.graph.edge_weight.mean()
    at_once = 2 * np.diff(tree.graph.indptr) / np.maximum(counts, 1) ** 2
    between = (tree.volume - tree.inner)[: tree.leaves.k].sum() / 2 / edge
    return float(edge * math.sqrt(1 + counts * (counts - 1) / 2 @ at_once**2 / max(between, 1)))
