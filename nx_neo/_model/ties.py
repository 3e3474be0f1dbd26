"""Memberships that anyone can see, and for which a degree-corrected model has no evidence.

It expects a node of high degree to be linked to everyone, so those links say nothing. They count
as certain here, by convention.
"""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.memberships import Memberships, pack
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
    found = _parted_at(graph, found, _ties(graph, found.memberships, hub, True), workers)
    cover = found.memberships
    return found.with_certain(_ties(graph, cover, hub, False))


def _ties(graph: Graph, cover: Memberships, hub: Mask, members: bool) -> Memberships:
    """Return the plain ties of the hubs that are `members`, or else of the nodes that are not."""
    degree, outlier = np.diff(graph.indptr), cover.counts == 0
    tried = np.flatnonzero(hub if members else hub | outlier & (degree > 1))
    indicator = cover.matrix()
    links = (graph.matrix()[tried].astype(bool) @ indicator).tocoo()
    node, community, count = tried[links.row], links.col, links.data
    usual = (degree @ indicator / cover.sizes)[community]
    # Anyone is linked to a few greater hubs.
    tied = hub[node] & (degree[node] > usual) & (count == cover.sizes[community] - members)
    if not members:
        at_home = (count == degree[node]) | (count >= np.maximum(settings.HOME * usual, 3))
        tied |= at_home & outlier[node]
    ties = Memberships.from_pairs(pack(node[tied], community[tied]), cover.n, cover.k)
    return ties.subset(cover.among(ties)) if members else ties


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
