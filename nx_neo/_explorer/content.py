"""What a page knows, as columns for its script.

The communities of all levels are numbered in one sequence, from coarse to fine.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from matplotlib.colors import to_hex
from scipy.sparse import csr_array, triu

from nx_neo._core.typing import Floats, Offsets
from nx_neo._plot import colors
from nx_neo._plot.atlas import Tier
from nx_neo._plot.edges import common_communities, thin
from nx_neo._plot.layout import place_nodes
from nx_neo._plot.packing import MOST_AT_ONCE
from nx_neo._plot.ties import Lines
from nx_neo._scores import links, signs
from nx_neo._scores._links import split_degrees
from nx_neo._scores.leaders import TOP_MEMBERS, leading_members

Columns: TypeAlias = dict[str, Any]

STYLE = {  # as in the figures
    "islandsPast": MOST_AT_ONCE,
    "colors": {
        "distinct": list(map(to_hex, colors.DISTINCT)),
        "outlier": to_hex(colors.OUTLIER),
        "other": to_hex(colors.OTHER),
        "shared": colors.SHARED,
        "edgesOnly": colors.EDGES_ONLY,
        "negative": colors.NEGATIVE,
    },
}


def describe_tiers(
    adjacency: csr_array,
    tiers: Sequence[Tier],
    sizes: Sequence[Offsets],
    confidence: Sequence[csr_array | None],
    exponent: int,
) -> dict[str, Columns]:
    """Return the tables of communities, of their members and leaders, and of their lines.

    `sizes` has each level's sizes in the whole graph, of which the page may show a subgraph.
    """
    starts = np.cumsum([0, *(len(tier.xy) for tier in tiers)])
    communities, members, leaders, lines = [], [], [], []
    for t, tier in enumerate(tiers):
        communities.append(
            {
                "level": np.full(len(tier.xy), t),
                "number": tier.ties.numbers,
                "parent": tier.parent + (starts[t - 1] if t else -1),
                "size": tier.ties.sizes,
                "whole": sizes[t][tier.ties.numbers],
                "conductance": links.conductances(adjacency, tier.ties.members),
                "x": tier.xy[:, 0],
                "y": tier.xy[:, 1],
                "radius": tier.radius,
            }
        )
        members.append(_members(adjacency, tier, confidence[t]))
        top = leading_members(adjacency, tier.ties.members, TOP_MEMBERS)
        leaders.append({"node": np.concatenate(top), "count": np.array(list(map(len, top)))})
        lines.append(_lines(adjacency, tier, starts[t], exponent))
    return {
        "communities": _joined(communities),
        "members": _joined(members),
        "leaders": _joined(leaders),
        "lines": _joined(lines),
    }


def _members(adjacency: csr_array, tier: Tier, confidence: csr_array | None) -> Columns:
    """List each community's members by falling net edge weight into it."""
    members = tier.ties.members
    owner = np.repeat(np.arange(members.shape[0]), tier.ties.sizes)
    backing, against = links.support(adjacency, members)
    xy = np.zeros((members.nnz, 2))
    if not tier.is_parent.all():
        xy[~tier.is_parent[owner]] = _place_members(
            signs.positive(adjacency), members[~tier.is_parent]
        )
    columns = {
        "node": members.indices,
        "strength": links.ratio(backing, backing + against, 0),
        "confidence": np.full(members.nnz, np.nan)
        if confidence is None
        else confidence[members.indices, tier.ties.numbers[owner]],
        "x": xy[:, 0],
        "y": xy[:, 1],
    }
    inside = split_degrees(adjacency, members)[0] if signs.is_signed(adjacency) else backing
    order = np.lexsort((-inside, owner))
    return {name: column[order] for name, column in columns.items()}


def _place_members(adjacency: csr_array, members: csr_array) -> Floats:
    """Lay out each community around its own origin: at once, with a copy of a node in each."""
    count = members.nnz
    copy = csr_array((np.arange(count), members.indices, members.indptr), members.shape)
    own = csr_array((np.ones(count), np.arange(count), members.indptr)).T.tocsr()
    edges = triu(thin(adjacency), k=1, format="coo")
    inner = common_communities(members.T.tocsr(), edges.row, edges.col).tocoo()
    half = csr_array((count, count))
    if inner.nnz:
        ends = copy[inner.col, edges.row[inner.row]], copy[inner.col, edges.col[inner.row]]
        half = csr_array((np.ones(inner.nnz), ends), shape=half.shape)
    xy = place_nodes(half + half.T, own, 1, np.random.default_rng(0))
    return np.asarray(xy - own @ (own.T @ xy / own.sum(axis=0)[:, None]))


def _lines(adjacency: csr_array, tier: Tier, start: int, exponent: int) -> Columns:
    """Choose lines between the children of one parent, since a view shows no others."""
    siblings = tier.ties.strength.tocoo(copy=True)
    siblings.data *= tier.parent[siblings.row] == tier.parent[siblings.col]
    siblings.eliminate_zeros()
    ties = replace(tier.ties, strength=siblings.tocsr())
    lines = Lines.strongest(adjacency, ties, tier.island, exponent)
    return {
        "a": lines.a + start,
        "b": lines.b + start,
        "shared": lines.is_shared,
        "negative": lines.is_negative,
        "strength": lines.strength / lines.strength.max(initial=0),
        "text": np.array([lines.describe(i) for i in range(len(lines.a))], str),
    }


def _joined(parts: Sequence[Columns]) -> Columns:
    return {name: compact(np.concatenate([part[name] for part in parts])) for name in parts[0]}


def compact(column: Any) -> Any:
    """Return numbers in 32 bits, which Bokeh stores in binary, and text as a list."""
    if column.dtype.kind == "U":
        return column.tolist()
    return column.astype(np.float32 if column.dtype.kind == "f" else np.int32)
