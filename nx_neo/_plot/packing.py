"""Discs packed without overlap, so that those with strong ties are neighbours.

Packing takes time quadratic in the number of discs. So many discs are first divided into groups
of bounded size; each group is packed, and then the groups are packed as discs in their turn.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._partition.louvain import louvain
from nx_neo._plot._packing import pack_in_order

MOST_AT_ONCE = 400
# The resolution of Louvain's method, for each group that is needed. From 1/8 to 1/4, tied discs
# end about as near each other on seven kinds of graph, and at 1 up to three times as far apart.
_RESOLUTION = 1 / 8


def pack(radius: Floats, ties: csr_array, aspect: float) -> tuple[Floats, Indices]:
    """Return centres that suit a frame `aspect` times as wide as it is high, and each disc's group.

    `ties` is symmetric. Its diagonal counts only towards a disc's total.
    """
    if len(radius) <= MOST_AT_ONCE:
        return _pack_at_once(radius, ties.toarray(), aspect), np.arange(len(radius), dtype=np.int32)
    group = _group(ties, min(2 * math.isqrt(len(radius)), MOST_AT_ONCE))
    offset, reach = pack_groups(radius, ties, group)
    center = pack(reach, _contract(ties, group), aspect)[0]
    return place_in_groups(offset, center[group], ties, group), group


def pack_groups(radius: Floats, ties: csr_array, group: Indices) -> tuple[Floats, Floats]:
    """Pack each group around its own origin. Return the discs' offsets, and each group's radius."""
    grouping = Memberships.from_labels(group)
    offset, reach = np.zeros((len(radius), 2)), np.zeros(grouping.k)
    starts, discs = grouping.by_cluster
    sorted_ties = ties[discs][:, discs]
    for j, block in enumerate(map(slice, starts[:-1], starts[1:])):
        own = discs[block]
        if len(own) > 1:
            offset[own] = _centred(pack(radius[own], sorted_ties[block, block], 1)[0], radius[own])
        reach[j] = (np.hypot(*offset[own].T) + radius[own]).max(initial=0)
    return offset, reach


def place_in_groups(offset: Floats, center: Floats, ties: csr_array, group: Indices) -> Floats:
    """Put each disc at its `offset` from its group's `center`, turned towards its ties."""
    pull = ties @ center - ties.sum(axis=1)[:, None] * center
    return center + _turn(offset, pull, group)


def _centred(xy: Floats, radius: Floats) -> Floats:
    """Move the origin near the centre of the least circle around the discs."""
    for step in range(8, 40):  # ever smaller steps towards the farthest
        xy = xy - xy[(np.hypot(*xy.T) + radius).argmax()] / step
    return xy


def _pack_at_once(radius: Floats, ties: Floats, aspect: float) -> Floats:
    """Pack the discs around the origin. The next is always the one most tied to those placed."""
    to_placed = 1e-9 * ties.sum(axis=1)  # so that among equals the greatest total comes first
    order = np.empty(len(radius), np.int64)
    for turn in range(len(radius)):
        order[turn] = new = to_placed.argmax()
        to_placed += ties[new]
        to_placed[new] = -np.inf
    center = np.empty((len(radius), 2))
    center[order] = pack_in_order(radius[order], ties[np.ix_(order, order)], math.sqrt(aspect))
    low, high = (center - radius[:, None]).min(axis=0), (center + radius[:, None]).max(axis=0)
    return np.asarray(center - (low + high) / 2)


def _turn(offset: Floats, pull: Floats, group: Indices) -> Floats:
    """Rotate each group about its centre, so that its discs best face the way they are pulled."""
    at, towards = offset @ (1, 1j), pull @ (1, 1j)
    torque = np.zeros(group.max() + 1, complex)
    np.add.at(torque, group, at.conj() * towards)
    turned = at * np.exp(1j * np.angle(torque))[group]
    return np.column_stack([turned.real, turned.imag])


def _group(ties: csr_array, most: int) -> Indices:
    """Label groups of up to `most` discs, which are communities of the graph of their ties."""
    graph, n = Graph.from_matrix(ties), ties.shape[0]
    chance = np.full(n, _RESOLUTION * n / most / (graph.degree.sum() or 1))
    community = louvain(graph, chance, np.random.default_rng(0), Workers())[0]
    # A community that is too large is cut into pieces.
    order, size = np.argsort(community, kind="stable"), np.bincount(community)
    rank = np.arange(n) - np.repeat(size.cumsum() - size, size)
    group = np.cumsum(rank % most == 0)[np.argsort(order)]
    # What is left over, such as small components, fills groups of its own.
    size = np.bincount(group)
    small = size <= most // 4
    pool = len(size) + np.cumsum(size * small) // (most - most // 4)
    return renumber(np.where(small, pool, np.arange(len(size)))[group])[0]


def _contract(ties: csr_array, group: Indices) -> csr_array:
    member = Memberships.from_labels(group).matrix()
    return csr_array(member.T.tocsr() @ ties @ member)
