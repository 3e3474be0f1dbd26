"""Whether a grouping explains the links of a graph better than chance does."""

import numpy as np
from scipy.special import rel_entr

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree.measures import WELL_SEPARATED


def saving(graph: Graph, group: Indices, block: Indices, workers: Workers) -> Floats:
    """Return for each block the nats that its groups save in describing its links, less their cost.

    Each node is in a `group`, and each group lies inside a `block`. No link joins two blocks.
    Self-loops do not count, and links are in units of the mean weight.
    """
    return _saving_and_assortativity(graph, group, block, workers)[0]


def stands_out(graph: Graph, group: Indices, block: Indices, workers: Workers) -> Mask:
    """Mark the blocks whose groups have a `saving`, or are well separated and tight enough.

    Chance separates any sparse graph well. So groups of single nodes must be cliques, and unions
    of communities must have more links than chains would. The graph must have no self-loops.
    """
    saved, separation = _saving_and_assortativity(graph, group, block, workers)
    several = np.bincount(of_groups(group, block)) > 1
    needed = np.bincount(group)[group] - 1 if graph.sizes.max() == 1 else 2
    enough = np.bincount(block, np.diff(graph.within(group).indptr) - needed) >= 0
    return np.asarray(several & ((saved > 0) | enough & (separation >= WELL_SEPARATED)))


def _saving_and_assortativity(
    graph: Graph, group: Indices, block: Indices, workers: Workers
) -> tuple[Floats, Floats]:
    groups, count = graph.contract(group, int(group.max()) + 1, workers), int(block.max()) + 1
    home, outer = of_groups(group, block), graph.degree - graph.loops
    volume, squares = sum_by(group, outer, groups.n), sum_by(block, outer**2, count)
    total = sum_by(block, outer, count)
    inside = np.clip(
        sum_by(home, groups.loops, count) - sum_by(block, graph.loops, count), 0, total
    )
    chance = (sum_by(home, volume**2, count) - squares) / np.maximum(total**2 - squares, 1e-9)
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    gain = rel_entr(inside, chance * total) + rel_entr(total - inside, (1 - chance) * total)
    members = sum_by(group, None, groups.n)
    labels = -sum_by(home, rel_entr(members, sum_by(block, None, count)[home]), count)
    separation = (inside / np.maximum(total, 1e-9) - chance) / (1 - chance)
    return gain / 2 / graph.edge_weight.mean() - labels, separation
