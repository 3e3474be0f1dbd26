"""The levels of a hierarchy, or one cover, as an argument."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from reprlib import repr as brief
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from nx_neo._core.typing import Offsets
from nx_neo._input.arguments import is_integer
from nx_neo._input.communities import Communities, CoverLike, is_cover
from nx_neo._input.pictures import read_members

Levels: TypeAlias = Communities | Iterable[CoverLike]


@dataclass(frozen=True)
class Level:
    """What the caller gave, its n×k memberships, and each community's parent or else -1."""

    given: Any
    membership: csr_array
    parents: Offsets
    sizes: Offsets  # with the members that a subgraph lacks


def read_levels(communities: Levels, G: object, nodes: Sequence[Hashable]) -> list[Level]:
    """Return a level for each of a list of covers, from coarse to fine, or else one level."""
    given: Any = list(communities) if isinstance(communities, Iterator) else communities
    nested = isinstance(given, Sequence) and given and all(map(is_cover, given))
    levels: list[Level] = []
    for cover in given if nested else [given]:
        membership, sizes = read_members(cover, G, nodes)
        parents = np.full(membership.shape[1], -1, np.int64)
        if levels:
            parents = _parents(cover, membership, levels[-1].membership, len(levels))
        levels.append(Level(cover, membership, parents, sizes))
    return levels


def earlier_levels(init: object) -> list[CoverLike]:
    """Return the levels of the hierarchy that a call continues from, if there is one."""
    if init is None:
        return []
    levels: list[Any] = list(init) if isinstance(init, Iterable) and not is_cover(init) else [None]
    if not all(map(is_cover, levels)):
        raise TypeError(
            f"init must be a list of Covers, as neo_hierarchy returns it, not {brief(init)}"
        )
    if any(len(coarse.communities) > len(fine.communities) for coarse, fine in pairwise(levels)):
        raise ValueError("init must list its levels from coarse to fine, as neo_hierarchy does")
    return [level for level in levels if level.communities]


def _parents(cover: object, fine: csr_array, coarse: csr_array, level: int) -> Offsets:
    """Find a community that contains each. The cover's own `parents` decide among several."""
    sizes, parents = fine.sum(axis=0), np.full(fine.shape[1], -1, np.int64)
    common = (fine.T.astype(np.int64) @ coarse).tocoo()
    contained = common.data == sizes[common.row]
    children, holders = common.row[contained], common.col[contained]
    np.maximum.at(parents, children, holders)
    if (stated := getattr(cover, "parents", None)) is not None:
        agreed = np.asarray(stated)[children] == holders
        parents[children[agreed]] = holders[agreed]
    for j in np.flatnonzero((parents < 0) & (sizes > 0))[:1]:
        raise ValueError(
            f"community {j} of level {level} lies in no community of level {level - 1}: "
            "pass one cover, or nested ones from coarse to fine, as neo_hierarchy returns them"
        )
    return parents


def read_parent(focus: Any, levels: Sequence[Level]) -> tuple[int, int]:
    """Return the level and the index of the community to open."""
    pair = focus if isinstance(focus, tuple) and len(focus) == 2 else (0, focus)
    if not all(map(is_integer, pair)):
        raise TypeError(f"focus must be an index or a pair (level, index), not {brief(focus)}")
    level, j = map(int, pair)
    if not 0 <= level < len(levels) - 1:
        raise ValueError(
            f"focus opens level {level}, but no finer level follows it among the {len(levels)} "
            "given: for the members of a community, use the focus of draw_communities"
        )
    if j < 0 or j not in levels[level + 1].parents:
        raise ValueError(f"focus opens community {j} of level {level}, which is no parent in G")
    return level, j
