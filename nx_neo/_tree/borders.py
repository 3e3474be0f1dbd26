"""Unites the leaves that are mere patches of a continuum, up to the branches that have a border.

Patches overlap, their members are in doubt, and their union has the plainer border. Groups that
share nodes leave less doubt, have borders of their own, or are random inside.
"""

from typing import NamedTuple, Self

import numpy as np

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree._triangles import surplus_triangles
from nx_neo._tree.dendrogram import Dendrogram, highest_marked

PATCH_OVERLAP = 1.08  # memberships a node, at least
CRISP = 0.25  # of the overlap in its region; a branch with less holds distinct groups
# Doubt is the variance of a membership, about 0.01 in co-authorship. Patches of a line or a plane
# are dense and may have little, but a sparse group with so little is a community.
DENSITY, LEAST_DOUBT = (0.38, 0.46), (0.018, 0.003)
FULL_DOUBT = 0.15  # hides overlap, since few second memberships are then sure enough to count
PATCH_PERSISTENCE = 1.7  # at most; halving a stretch of a line gives log 4, and of a plane less
REGION_PERSISTENCE = 2.0  # of a whole region, so only a plainer bottleneck divides it
PEER = 0.7  # of the usual default community's volume; so large a leaf is a module found whole
MANY = 12  # leaves within one plain border; protein complexes seldom have as many
BULK = 0.8  # of the volume; a branch with more is the graph itself, less some whiskers


class Borders(NamedTuple):
    """By leaf: its default community, and whether its region is a continuum."""

    community: Indices
    patchwork: Mask

    @classmethod
    def of_leaves(cls, count: int) -> Self:
        """Unite nothing."""
        return cls(np.arange(count, dtype=np.int32), np.zeros(count, bool))


def persistence(merges: Dendrogram) -> Floats:
    """Return the log of each branch's height over its parent's."""
    above, height = merges.parent, np.maximum(merges.height, 1e-300)
    return np.where(above >= 0, np.log(height / height[above]), REGION_PERSISTENCE)


def find_borders(
    quotient: Graph,
    graph: Graph,
    leaves: SoftCover,
    region: Indices,
    rng: np.random.Generator,
    workers: Workers,
) -> Borders:
    """Unite the patches of each continuum. The leaves have a `region`, and a `quotient` graph."""
    signs = _Signs.of(graph, leaves, region)
    if not signs.patchy.any():
        return Borders.of_leaves(leaves.k)
    among = quotient.keeping(quotient.by_entry(signs.patchy) & signs.patchy[quotient.indices])
    merges = Dendrogram.of(among, quotient.degree, region, rooted=False)
    top = _most_lasting(merges, _eligible(merges, signs, graph.degree.sum()))
    continuum, united = signs.patchy & _unions_prevail(merges, top, signs.doubt), top >= leaves.k
    if not continuum.any():
        return Borders.of_leaves(leaves.k)
    patches = leaves.memberships.subset((continuum & united)[leaves.memberships.clusters])
    inner, seed = graph.induced(patches, workers), int(rng.integers(1 << 63))
    continuum &= np.bincount(region, surplus_triangles(inner, patches.sizes, seed))[region] > 0
    # A few edges can tie a continuum to a branch of distinct groups.
    usual = _ratio(region, signs.shared, signs.mass)
    continuum &= ~united | (merges.total(signs.shared - CRISP * usual * signs.mass) >= 0)[top]
    return Borders(renumber(np.where(continuum, top, np.arange(leaves.k)))[0], continuum)


def _unions_prevail(merges: Dendrogram, top: Indices, doubt: Floats) -> Mask:
    """Mark the leaves of each region whose usual scale is that of the unions in `top`."""
    region, volume = merges.region[: merges.tips], merges.volume[: merges.tips]

    def share(marked: Mask) -> Floats:
        return _ratio(region, volume * marked, volume)

    alone = top < merges.tips
    # The crisper the leaves, the fewer small ones may stay apart: in co-authorship, many do.
    apart = alone & (volume < PEER * _ratio(region, volume * merges.volume[top], volume))
    plain = (persistence(merges) > PATCH_PERSISTENCE) & (merges.total(np.ones(merges.tips)) >= MANY)
    few_apart = share(apart) < (doubt / FULL_DOUBT) ** 2
    return (share(plain[top]) > 0.5) | (few_apart & (share(~alone) > 0.5))


class _Signs(NamedTuple):
    """By leaf, what its members show without a tree. A shared member counts in part."""

    size: Floats
    mass: Floats  # the edge ends that they give it
    shared: Floats  # the part of those that they share with other leaves
    doubt: Floats  # of its region
    patchy: Mask  # whether its region has the doubt and the overlap of a continuum

    @classmethod
    def of(cls, graph: Graph, leaves: SoftCover, region: Indices) -> Self:
        cover = leaves.memberships
        share = 1 / cover.counts[cover.points]
        degree, edges = graph.degree[cover.points], np.diff(graph.indptr)[cover.points]
        size, mass, unshared, ends = (
            sum_by(cover.clusters, values * share, cover.k)
            for values in (1, degree, degree * share, edges)
        )
        believed = graph.degree[leaves.pairs.points] * leaves.probability
        variance = leaves.by_community(believed * (1 - leaves.probability))
        doubt = _ratio(region, variance, leaves.by_community(believed))
        density = _ratio(region, ends, cover.sizes.astype(np.float64) ** 2)
        patchy = doubt >= np.interp(density, DENSITY, LEAST_DOUBT)
        patchy &= (PATCH_OVERLAP * _ratio(region, unshared, mass) <= 1) | (doubt >= FULL_DOUBT)
        return cls(size, mass, mass - unshared, doubt, patchy)


def _ratio(region: Indices, above: Floats, below: Floats) -> Floats:
    """Return for each leaf the ratio of two sums over its region."""
    return (np.bincount(region, above) / np.maximum(np.bincount(region, below), 1e-300))[region]


def _eligible(merges: Dendrogram, signs: _Signs, volume: float) -> Mask:
    """Mark the branches of patchy leaves that are not the bulk of a graph of this `volume`."""
    size, patchy = signs.size, signs.patchy
    # A dense region may have most of the volume and yet be one of several.
    eligible = (merges.parent < 0) & (merges.total(size) < BULK * size[patchy].sum())
    eligible |= merges.volume < BULK * volume
    return np.asarray(eligible & (merges.total(patchy.astype(np.float64)) > 0))


def _most_lasting(merges: Dendrogram, eligible: Mask) -> Indices:
    """Return each leaf's branch by HDBSCAN's excess of mass (Campello et al. 2013).

    The mass is the inner links. No branch is chosen that is mostly children with a plain border.
    """
    tips, volume, lasts = merges.tips, merges.volume, persistence(merges)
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
