"""Unites the leaves that are mere patches of a continuum, up to the branches that have a border.

Patches overlap, their members are in doubt, and each is little denser than its tie to the next.
Groups that share nodes leave less doubt, or stand further apart.
"""

from typing import NamedTuple

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.dendrogram import Dendrogram, highest_marked

PATCH_OVERLAP = 1.08  # memberships a node, at least
# Doubt is the variance of a membership, about 0.01 in co-authorship. Patches of a line or a plane
# are dense and may have little, but a sparse group with so little is a community.
DENSITY, LEAST_DOUBT, FULL_DOUBT = (0.38, 0.46), (0.018, 0.003), 0.15
PATCH_PERSISTENCE = 1.7  # at most; halving a stretch of a line gives log 4, and of a plane less
REGION_PERSISTENCE = 2.0  # of a whole region, so only a plainer bottleneck divides it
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
    return np.where(above >= 0, np.log(height / height[above]), REGION_PERSISTENCE)


def find_borders(quotient: Graph, graph: Graph, leaves: SoftCover, region: Indices) -> Borders:
    """Unite the patches of each continuum. The leaves have a `region`, and a `quotient` graph."""
    tips, cover = leaves.k, leaves.memberships
    volume, share = np.maximum(quotient.degree, 1e-9), 1 / cover.counts[cover.points]
    # By leaf: the edge ends that its members give it, and those less what they share with others.
    mass = sum_by(cover.clusters, graph.degree[cover.points] * share, tips)
    unshared = sum_by(cover.clusters, graph.degree[cover.points] * share**2, tips)
    ends = sum_by(cover.clusters, np.diff(graph.indptr)[cover.points] * share, tips)
    believed = graph.degree[leaves.pairs.points] * leaves.probability

    def by_region(values: Floats, weights: Floats) -> Floats:
        return np.bincount(region, values) / np.maximum(np.bincount(region, weights), 1e-300)

    doubt = by_region(
        leaves.by_community(believed * (1 - leaves.probability)), leaves.by_community(believed)
    )
    density = by_region(ends, cover.sizes.astype(np.float64) ** 2)
    patchy = doubt >= np.interp(density, DENSITY, LEAST_DOUBT)
    patchy &= PATCH_OVERLAP * by_region(unshared, mass) <= 1
    if not patchy.any():
        return Borders.of_leaves(tips)
    quotient = quotient.keeping(
        quotient.by_entry(patchy[region]) & patchy[region][quotient.indices]
    )
    merges = Dendrogram.of(quotient, volume, region, rooted=False)
    lasts = persistence(merges)
    patchy &= by_region(volume * (lasts[:tips] <= PATCH_PERSISTENCE), volume) > 0.5
    if not patchy.any():
        return Borders.of_leaves(tips)
    # A dense region may have most of the volume and yet be one of several.
    size = merges.total(sum_by(cover.clusters, share, tips))
    eligible = (merges.parent < 0) & (size < BULK * size[:tips][patchy[region]].sum())
    eligible |= merges.volume < BULK * graph.degree.sum()
    eligible &= patchy[merges.region]
    top = _most_lasting(merges, lasts, eligible)
    # The crisper the leaves, the more of them must unite: in co-authorship, most of them do.
    apart = by_region(volume * (top < tips), volume)
    continuum = (apart < np.minimum((doubt / FULL_DOUBT) ** 2, 0.5))[region]
    # A few edges can tie a continuum to a branch of distinct groups.
    continuum &= (top < tips) | (PATCH_OVERLAP * merges.total(unshared) <= merges.total(mass))[top]
    return Borders(renumber(np.where(continuum, top, np.arange(tips)))[0], continuum)


def _most_lasting(merges: Dendrogram, lasts: Floats, eligible: Mask) -> Indices:
    """Return each leaf's branch by HDBSCAN's excess of mass (Campello et al. 2013).

    The mass is the inner links. No branch is chosen that is mostly children with a plain border.
    """
    tips, volume = merges.tips, merges.volume
    bordered = (volume * (lasts > PATCH_PERSISTENCE))[merges.children].sum(axis=1)
    united = (eligible & np.append(np.ones(tips, bool), 2 * bordered < volume[tips:])).tolist()
    # Chance leaves wide gaps beside a few patches, so a gap counts for more the more it parts.
    credible = np.log(4 * np.cbrt(merges.total(np.ones(tips))))
    best = (merges.total(merges.links) * np.minimum(lasts, credible)).tolist()
    # Two flat lists, since a list for each merge would set off the garbage collector.
    for merge, (left, right) in enumerate(zip(*merges.children.T.tolist(), strict=True), tips):
        if not united[merge] or best[merge] <= best[left] + best[right]:
            united[merge], best[merge] = False, best[left] + best[right]
    return highest_marked(merges.parent, np.array(united))[:tips]
