"""Unites the leaves that are mere patches of a continuum, up to the branches that have a border.

Patches overlap, their members are in doubt, and each is little denser than its tie to the next.
Cliques that share nodes leave no doubt, and communities with planted overlap stand further apart.
"""

from typing import NamedTuple

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.dendrogram import Dendrogram, highest_marked, tops

PATCH_OVERLAP = 1.2  # memberships a node, at least
PATCH_DOUBT = 0.003  # the variance of a membership, at least
PATCH_PERSISTENCE = 1.7  # at most; halving a stretch of a line gives log 4, and of a plane less
REGION_PERSISTENCE = 2.0  # of a whole region, so only a plainer bottleneck divides it
BULK = 0.8  # of the volume; a branch with more is the graph itself, less some whiskers


class Borders(NamedTuple):
    """By leaf: its default community, and whether its region is mostly a continuum."""

    community: Indices
    patchwork: Mask

    @classmethod
    def of_leaves(cls, count: int) -> "Borders":
        """Unite nothing."""
        return cls(np.arange(count, dtype=np.int32), np.zeros(count, bool))


def persistence(merges: Dendrogram) -> Floats:
    """Return the log of each branch's height over its parent's."""
    above, height = merges.parent, np.maximum(merges.height, 1e-300)
    inside = (above >= 0) & (merges.region[above] >= 0)
    return np.where(inside, np.log(height / height[above]), REGION_PERSISTENCE)


def find_borders(merges: Dendrogram, graph: Graph, leaves: SoftCover) -> Borders:
    """Choose by HDBSCAN's excess of mass (Campello et al. 2013), with inner links as the mass."""
    lasts, tips = persistence(merges), merges.tips
    eligible = _patches(merges, graph, leaves, lasts) & (merges.region >= 0)
    eligible &= eligible[tops(merges.parent, merges.region < 0)]
    eligible &= merges.volume < BULK * graph.degree.sum()
    if not eligible[tips:].any():
        return Borders.of_leaves(tips)
    best, united = (merges.total(merges.links) * lasts).tolist(), eligible.tolist()
    for merge, (left, right) in enumerate(merges.children.tolist(), tips):
        if not united[merge] or best[merge] <= best[left] + best[right]:
            united[merge], best[merge] = False, best[left] + best[right]
    top, region = highest_marked(merges.parent, np.array(united))[:tips], merges.region[:tips]
    surplus = np.bincount(region, merges.volume[:tips] * np.where(top < tips, -1, 1))
    return Borders(renumber(top)[0], surplus[region] > 0)


def _patches(merges: Dendrogram, graph: Graph, leaves: SoftCover, lasts: Floats) -> Mask:
    """Mark the branches whose leaves are patches, on average by volume."""
    cover, probability = leaves.memberships, leaves.probability

    def mean(clusters: Indices, values: Floats, weights: Floats) -> Floats:
        weighted, total = (sum_by(clusters, x, cover.k) for x in (values * weights, weights))
        return merges.total(weighted) / np.maximum(merges.total(total), 1e-300)

    share = 1 / cover.counts[cover.points]
    own = mean(cover.clusters, share, graph.degree[cover.points] * share)
    believed = graph.degree[leaves.pairs.points] * probability
    doubt = mean(leaves.pairs.clusters, 1 - probability, believed)
    apart = mean(np.arange(cover.k, dtype=np.int32), lasts[: cover.k], merges.volume[: cover.k])
    return (PATCH_OVERLAP * own <= 1) & (doubt >= PATCH_DOUBT) & (apart <= PATCH_PERSISTENCE)
