"""Where the communities of a hierarchy lie on a map: each parent is a ring around its children."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._plot.packing import pack, pack_groups, place_in_groups
from nx_neo._plot.ties import Ties


@dataclass(frozen=True)
class Tier:
    """The discs of one level. Without children, a disc's radius is the root of its size."""

    ties: Ties
    parent: Indices  # by position in the tier before; 0 in the first
    is_parent: Mask
    xy: Floats
    radius: Floats
    reach: Floats  # the radius with the room that is kept free around it
    island: Indices  # the group that a disc was packed in; below the first tier, the disc alone


def measure(
    adjacency: csr_array, levels: Sequence[tuple[csr_array, Offsets]], opened: int | None = None
) -> list[Ties]:
    """Return the ties of each level, given its membership and parents, until one is empty.

    With a parent that is `opened`, only its descendants are kept.
    """
    found: list[Ties] = []
    above = np.array([-1 if opened is None else opened])
    for membership, parents in levels:
        kept = np.isin(parents, above) & (membership.sum(axis=0) > 0)
        if not kept.any():
            break
        found.append(Ties.of(adjacency, membership, parents, kept))
        above = found[-1].numbers
    return found


def arrange(levels: Sequence[Ties], aspect: float) -> list[Tier]:
    """Pack children into their parents from the finest level up, then place them from the top."""
    radius = [np.sqrt(level.sizes) for level in levels]
    parent = [np.zeros(len(levels[0].sizes), np.int32)]
    parent += map(_positions, levels[1:], levels)
    offset, reach = {}, {}
    for t in range(len(levels) - 1, 0, -1):
        reach[t] = radius[t] + 0.15 * radius[t].mean()
        offset[t], around = pack_groups(reach[t], levels[t].attraction, parent[t])
        radius[t - 1][np.flatnonzero(around)] = around[around > 0]
    # A few discs leave room for lines and labels between them; thousands cannot afford it.
    gap = np.clip(2.5 / len(radius[0]) ** 0.3, 0.15, 1) / (1 if len(levels) == 1 else 3)
    reach[0] = radius[0] + radius[0].mean() * gap
    xy, island = pack(reach[0], levels[0].attraction, aspect)

    tiers = []
    for t, level in enumerate(levels):
        discs = np.arange(len(level.sizes), dtype=np.int32)
        if t:
            xy, island = (
                place_in_groups(offset[t], xy[parent[t]], level.attraction, parent[t]),
                discs,
            )
        is_parent = np.isin(discs, parent[t + 1] if t + 1 < len(levels) else [])
        tiers.append(Tier(level, parent[t], is_parent, xy, radius[t], reach[t], island))
    return tiers


def _positions(children: Ties, above: Ties) -> Indices:
    """Return where each child's parent is among those `above`."""
    order = np.argsort(above.numbers)
    return order[np.searchsorted(above.numbers, children.parents, sorter=order)].astype(np.int32)
