"""The scales that a graph has between its single nodes and a given partition of them."""

import numpy as np

from nx_neo._core.graph import Graph, of_groups, renumber
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Indices
from nx_neo._tree.default import branch_values, most_valuable
from nx_neo._tree.evidence import stands_out
from nx_neo._tree.tree import Tree


def levels_within(
    graph: Graph, block: Indices, min_size: int, rng: np.random.Generator, workers: Workers
) -> list[Indices]:
    """Return nested partitions from coarse to fine, all finer than the `block` of each node.

    The most valuable partition comes from the formula of the default scale. The same search then
    runs above it, with its groups as nodes, and below it, with its groups as blocks.
    """
    graph = graph.within(block)
    # A block with fewer than four nodes has no room for two groups.
    if not (linked := (graph.degree > 0) & (np.bincount(block)[block] >= 4)).any():
        return []
    core, home = graph.among(linked, workers), renumber(block[linked])[0]
    group = _most_valuable_groups(core, min_size, rng, workers)
    real = stands_out(core, group, home, workers)[home]
    if not real.any():
        return []
    core, group, home = core.among(real, workers), renumber(group[real])[0], home[real]
    groups = core.contract(group, int(group.max()) + 1, workers)
    above = levels_within(groups, of_groups(group, home), min_size, rng, workers)
    below = levels_within(core, group, min_size, rng, workers)
    divided, levels = np.flatnonzero(linked)[real], []
    for labels in [*(labels[group] for labels in above), group, *below]:
        level = block.copy()
        level[divided] = block.max() + 1 + labels
        levels.append(renumber(level)[0])
    return levels


def _most_valuable_groups(
    graph: Graph, min_size: int, rng: np.random.Generator, workers: Workers
) -> Indices:
    """Divide each component as if it were the whole graph, into connected groups of `min_size`."""
    component, _ = graph.components()
    tree = Tree.of_parts(graph, component, rng, workers)
    values = branch_values(tree, tree.root_volume)
    group, count = graph.within(tree.partition(most_valuable(tree, values))).components()
    large = np.bincount(group, graph.sizes) >= min_size
    group = graph.nearest(np.where(large[group], group, np.int32(-1)), count)
    return renumber(np.where(group >= 0, group, count + component))[0]
