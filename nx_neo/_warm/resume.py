"""The steps of a warm start, and the moves of its members."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask
from nx_neo._model.model import Model
from nx_neo._model.search import sample
from nx_neo._search.hubs import with_hubs_and_homes
from nx_neo._warm.regroup import FEW, Changes, born, in_pieces, merged, split, surviving

# A node may join with this share of a usual member's links. The wide gap to `FEW` keeps
# those at the edge of a community from coming and going.
MANY = 0.75
# The assortativity below which a community has faded. Sets that ignore the edges have about 0, and
# dense blocks that can just be found have 0.15.
FADED = 0.1


def resume(
    graph: Graph,
    earlier: Memberships,
    change: Floats,
    rng: np.random.Generator,
    workers: Workers,
    regroup: bool = True,
) -> SoftCover | None:
    """Bring an `earlier` cover up to date with a backbone, given each node's `change`.

    With `regroup`, communities split, begin, merge and end, and the result is None if most of them
    are gone. Without it only members move. No community of the result is empty or a copy.
    """
    if not (linked := graph.degree > 0).any():
        return None
    graph, change = graph.without_isolated(), np.asarray(change[linked], float)
    earlier = earlier.of_points(linked)
    cover = earlier.keeping(earlier.sizes > 0)
    changes = Changes(graph, change, Model(graph, rng, workers), rng, workers)
    if regroup and change.any() and cover.k:
        if _has_faded(changes, cover):
            return None
        cover = split(changes, in_pieces(changes, cover))
        cover = surviving(changes, merged(changes, cover))
        if 2 * graph.degree @ (cover.counts > 0) < graph.degree @ (earlier.counts > 0):
            return None
    cover = _moved(changes, cover, lost=cover.counts < earlier.counts)
    if regroup and change.any():
        # Only now, so that the new members of an old community do not found one of their own.
        if (newborn := born(changes, cover)).k:
            cover = _moved(
                changes, merged(changes, cover.beside(newborn)), lost=np.zeros(graph.n, bool)
            )
        cover = in_pieces(changes, cover)
    cover = cover.keeping(cover.originals & (cover.sizes > 0))
    if not cover.k:
        return None
    changes.model.restart(cover)  # its samples only give the confidence
    np.asarray(changes.model.margin)[:] = 0
    return with_hubs_and_homes(graph, sample(changes.model)).choosing(cover).at_points(linked)


def _has_faded(changes: Changes, cover: Memberships) -> bool:
    """Tell whether the change has left most of the communities no better than random sets."""
    separation, volume = changes.assortativity(cover), changes.volume(cover)
    faded = (separation < FADED) & (separation + changes.amount(cover) / volume >= FADED)
    return bool(2 * volume[faded].sum() > volume.sum())


def _moved(changes: Changes, cover: Memberships, lost: Mask) -> Memberships:
    """Let members leave and join where both their links and the model say so.

    The model alone places the nodes that are new, or that have `lost` a community.
    """
    graph, change, model = changes.graph, changes.by_node, changes.model
    leaving, joining = _unsettled(graph, cover, change)
    homeless = lost | (cover.counts == 0) & (change >= 0.5)
    free = homeless | (leaving.counts > 0) | (joining.counts > 0)
    if not (free.any() and cover.k):
        return cover
    model.restart(cover)
    for _ in range(3):  # new nodes that are linked only to other new ones need several sweeps
        np.asarray(model.margin)[:] = np.where(free, 0, np.inf)
        model.sweep(sampling=False)
        model.refit()
    wanted = with_hubs_and_homes(graph, SoftCover.certain(model.cover)).memberships
    stays = cover.subset(wanted.among(cover) | ~leaving.among(cover))
    homeless |= (stays.counts == 0) & (cover.counts > 0)
    return stays.union(wanted.subset(homeless[wanted.points] | joining.among(wanted)))


def _unsettled(graph: Graph, cover: Memberships, change: Floats) -> tuple[Memberships, Memberships]:
    """Return the memberships whose links have become few, and the others that now have many."""
    reached, weights = graph.links(cover, (change > 0) | (cover.counts > 0))
    pairs = cover.union(reached)
    links, held = reached.spread(weights, pairs), cover.among(pairs)
    changed = (change * graph.degree)[pairs.points]
    few = FEW * (graph.degree / np.maximum(cover.counts, 1))[pairs.points]
    many = MANY * (sum_by(cover.clusters, links[held], cover.k) / cover.sizes)[pairs.clusters]
    return (
        pairs.subset(held & (links < few) & (links + changed >= few)),
        pairs.subset(~held & (links >= many) & (links - changed < many)),
    )
