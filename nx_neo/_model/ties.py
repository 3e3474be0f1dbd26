"""Memberships that anyone can see, and for which a degree-corrected model has no evidence.

It expects a node of high degree to be linked to everyone, so those links say nothing. They count
as certain here, by convention.
"""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask
from nx_neo._model import settings


def with_plain_ties(graph: Graph, found: SoftCover, hub: Mask, workers: Workers) -> SoftCover:
    """Add each `hub` to the communities that it is wholly linked to, and outliers to their homes.

    Groups that only such hubs hold together are communities of their own.
    """
    if not found.k:
        return found
    ties = _ties(graph, found.memberships, hub)
    inside = found.memberships.among(ties)
    parted = _parted_at(graph, found, ties.subset(inside), workers)
    if parted is not found:
        ties = _ties(graph, parted.memberships, hub)
        inside = parted.memberships.among(ties)
    return parted if inside.all() else parted.with_certain(ties.subset(~inside))


def _ties(graph: Graph, cover: Memberships, hub: Mask) -> Memberships:
    """Return the pairs of hubs that are linked to all other members, and of outliers at home."""
    degree, outlier = np.diff(graph.indptr), cover.counts == 0
    usual = sum_by(cover.clusters, degree[cover.points], cover.k) / cover.sizes
    others = cover.sizes.astype(np.float64) - 1
    pairs, count = graph.links(cover, hub, weighted=False, least=others)
    whole = count + cover.among(pairs) == cover.sizes[pairs.clusters]
    # Anyone is linked to a few greater hubs.
    tied = pairs.subset(whole & (degree[pairs.points] > usual[pairs.clusters]))
    pairs, count = graph.links(cover, outlier, weighted=False)
    enough = np.maximum(settings.HOME * usual, 3)[pairs.clusters]
    at_home = (count == degree[pairs.points]) | (count >= enough)
    return tied.union(pairs.subset(at_home & ((degree[pairs.points] > 1) | pairs.best(count))))


def _parted_at(graph: Graph, found: SoftCover, hubs: Memberships, workers: Workers) -> SoftCover:
    """Replace each community that falls apart without its `hubs` by the pieces, each with them."""
    if not hubs.total:
        return found
    cover = found.memberships
    rest = cover.subset((hubs.sizes > 0)[cover.clusters] & ~hubs.among(cover))
    piece, count = renumber(graph.pieces(rest, workers))
    owner, large = of_groups(piece, rest.clusters, count), np.bincount(piece) > 1
    parted = np.bincount(owner[large], minlength=cover.k) > 1
    large &= parted[owner]
    if not large.any():
        return found
    pieces = rest.relabelled(piece, count).keeping(large)
    shared = Memberships.from_matrix(hubs.matrix()[:, owner[large]])
    return found.keeping(~parted).beside(SoftCover.certain(pieces.union(shared)))
