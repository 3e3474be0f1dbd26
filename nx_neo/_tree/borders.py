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
from nx_neo._tree.dendrogram import Dendrogram, highest_marked

PATCH_OVERLAP = 1.08  # memberships a node, at least
PATCH_DOUBT = 0.003  # the variance of a membership, at least
PATCH_PERSISTENCE = 1.7  # at most; halving a stretch of a line gives log 4, and of a plane less
REGION_PERSISTENCE = 2.0  # of a whole region, so only a plainer bottleneck divides it
CONTINUUM = 0.88  # of the volume must unite; in co-authorship only the hubs' part of it does
BULK = 0.8  # of the volume; a branch with more is the graph itself, less some whiskers


class Borders(NamedTuple):
    """By leaf: its default community, and whether its region is a continuum."""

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
    region, volume = merges.region[:tips], merges.volume[:tips]
    patchy = _patchy(graph, leaves, region, volume, lasts[:tips])
    if not patchy.any():
        return Borders.of_leaves(tips)
    eligible = np.append(patchy, False)[merges.region]
    eligible &= merges.volume < BULK * graph.degree.sum()
    best, united = (merges.total(merges.links) * lasts).tolist(), eligible.tolist()
    for merge, (left, right) in enumerate(merges.children.tolist(), tips):
        if not united[merge] or best[merge] <= best[left] + best[right]:
            united[merge], best[merge] = False, best[left] + best[right]
    top = highest_marked(merges.parent, np.array(united))[:tips]
    continuum = np.bincount(region, volume * ((top >= tips) - CONTINUUM))[region] > 0
    # A few edges can tie a continuum to a branch of distinct groups.
    cover = leaves.memberships
    shared = sum_by(
        cover.clusters, graph.degree[cover.points] / cover.counts[cover.points] ** 2, tips
    )
    own = sum_by(cover.clusters, graph.degree[cover.points] / cover.counts[cover.points], tips)
    continuum &= (top < tips) | (PATCH_OVERLAP * merges.total(shared) <= merges.total(own))[top]
    return Borders(renumber(np.where(continuum, top, np.arange(tips)))[0], continuum)


def _patchy(
    graph: Graph, leaves: SoftCover, region: Indices, volume: Floats, lasts: Floats
) -> Mask:
    """Mark the regions whose leaves look like patches, on average by volume."""
    cover, pairs, count = leaves.memberships, leaves.pairs, int(region.max()) + 1

    def mean(regions: Indices, values: Floats, weights: Floats) -> Floats:
        total = np.maximum(sum_by(regions, weights, count), 1e-300)
        return sum_by(regions, values * weights, count) / total

    share, believed = 1 / cover.counts[cover.points], leaves.probability
    own = mean(region[cover.clusters], share, graph.degree[cover.points] * share)
    doubt = mean(region[pairs.clusters], 1 - believed, graph.degree[pairs.points] * believed)
    apart = mean(region, lasts, volume)
    return (PATCH_OVERLAP * own <= 1) & (doubt >= PATCH_DOUBT) & (apart <= PATCH_PERSISTENCE)
