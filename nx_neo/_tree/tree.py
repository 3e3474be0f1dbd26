"""The one tree, and the resolution at which each of its branches opens into two."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.borders import REGION_PERSISTENCE, Borders, find_borders
from nx_neo._tree.dendrogram import Dendrogram, tops


@dataclass(frozen=True, eq=False)
class Tree:
    """Branches, of which the first are the `leaves`. By default those open that do so by 1.

    `tip` is the lowest branch of each of the leaves' pairs. `nearest` is a leaf for each node,
    and −1 in a component that has none. `patchwork` marks the nodes of the regions that are a
    continuum.
    """

    graph: Graph
    leaves: SoftCover
    nearest: Indices
    patchwork: Mask
    tip: Indices
    # By branch:
    parent: Indices
    opens: Floats  # never before its parent, and at infinity for a tip
    volume: Floats
    inner: Floats  # the part of its volume that stays inside
    size: Floats  # its nodes, with a shared one counted in part
    scale: Floats  # the height that the resolution is measured by
    real: Mask  # whether it joins leaves, or has a thin place that chance would not make

    @classmethod
    def of(
        cls,
        graph: Graph,
        leaves: SoftCover,
        region: Indices | None,
        rooted: bool,
        rng: np.random.Generator,
        workers: Workers,
    ) -> Self:
        """Agglomerate the leaves, and unite the patches of each `region`, if those are given.

        A tree that is not `rooted` ends at the default communities.
        """
        cover = leaves.memberships
        nearest = graph.nearest(cover.labels(leaves.probability[leaves.chosen]), cover.k)
        # Outliers may be all that links two leaves.
        linking = cover.union(Memberships.from_labels(nearest, cover.k))
        quotient = graph.quotient(linking, workers)
        # A camp may have no positive edge.
        quotient = replace(quotient, degree=np.maximum(quotient.degree, 1e-9))
        borders = Borders.of_leaves(cover.k)
        if region is not None and cover.counts.max() > 1:
            home = of_groups(cover.clusters, region[cover.points], cover.k)
            borders = find_borders(quotient, graph, leaves, home, rng, workers)
        # Above the default communities, regions no longer matter.
        merges = Dendrogram.of(quotient, quotient.degree, borders.community, rooted=rooted)
        whole, scale = merges.region >= 0, _usual_height(merges)
        # A merge of lower density opens sooner, and those that are whole by default only above 1.
        ratio = merges.height / scale
        opens = np.where(whole, 1 + ratio, ratio / (1 + ratio))
        opens[: cover.k] = np.inf
        size = merges.total(sum_by(cover.clusters, 1 / cover.counts[cover.points], cover.k))
        size[: cover.k] = cover.sizes
        return cls(
            graph,
            leaves,
            nearest,
            np.append(borders.patchwork, False)[nearest],
            leaves.pairs.clusters,
            merges.parent,
            after_parents(opens, merges.parent),
            merges.volume,
            2 * merges.total(merges.links),
            size,
            scale,
            np.arange(merges.n) >= cover.k,
        )


def _usual_height(merges: Dendrogram) -> Floats:
    """Return for each branch the height halfway along its component's default communities."""
    above, logs = merges.parent, np.log(np.maximum(merges.height, 1e-300))
    chosen = np.flatnonzero((merges.region >= 0) & ((above < 0) | (merges.region[above] < 0)))
    middle = (logs + np.where(above < 0, logs - REGION_PERSISTENCE, logs[above])) / 2
    root = tops(above, np.zeros(merges.n, bool))
    total = sum_by(root[chosen], (merges.volume * middle)[chosen], merges.n)
    return np.asarray(np.exp(total / merges.volume)[root])


def after_parents(opens: Floats, parent: Indices) -> Floats:
    """Put off each branch's opening until just after that of all above it."""
    depth, above = (parent >= 0) * 1, np.where(parent >= 0, parent, np.arange(len(parent)))
    while True:
        opens = np.maximum(opens, opens[above])
        if np.array_equal(above[above], above):
            return np.asarray(opens * (1 + 1e-14 * depth))
        depth, above = depth + depth[above], above[above]
