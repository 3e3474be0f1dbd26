"""The default scale: the branches of the tree that are most plainly communities."""

import numpy as np

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._tree._borders import count_crossings
from nx_neo._tree.components import judged_alone
from nx_neo._tree.tree import Tree

# The two powers in a branch's value. Over sixteen kinds of generated graph and nine families of
# real ones, mean F1 changes by under 0.01 as the first goes from 0.6 to 1, or the second from 0.18
# to 0.35.
CONTRAST, CROWDING = 2 / 3, 0.2
# What has less than this share of a branch's volume is too small to make that branch a community.
# So loose pairs change nothing, and one small clique does not unite all the rest of the graph.
TINY = 0.02
# A border is sharp if less than this share of its nodes' links cross it, as `_borders.pyx` measures
# that. Cuts through a continuum or through noise have 0.27 to 0.36.
SHARP = 0.24
# A small graph is partitioned several times, as long as all runs together read no more than so many
# edge ends.
MOST_RUNS, RUN_WORK = 5, 200_000


def typical_partition(
    graph: Graph, component: Indices, rng: np.random.Generator, workers: Workers
) -> tuple[Tree, Indices]:
    """Return a tree, and each node's label in its most valuable partition.

    Where two scales are worth nearly the same, chance decides between them. So of several runs,
    this returns the one with the median number of communities.
    """
    count = np.clip(RUN_WORK // len(graph.indices), 1, MOST_RUNS)
    trees = [Tree.of_parts(graph, component, rng, workers) for _ in range(count)]
    alone = judged_alone(graph, component, trees[0], rng, workers)
    runs = []
    for tree in trees:
        values = branch_values(tree, of_groups(tree.tip, alone, tree.tips))
        runs.append((tree, tree.partition(most_valuable(tree, values, graph))))
    return sorted(runs, key=lambda run: run[1].max())[len(runs) // 2]


def branch_values(tree: Tree, alone: Mask | None = None) -> Floats:
    """Return for each branch: inner links × border × (1 − TINY − share)^CROWDING.

    The border is 1 − (its parent's density / its own density)^CONTRAST, and the share is that of
    the graph's volume. So a branch is worth much if it holds many links, is far denser than what
    joins it to the rest, and is not most of the graph. For the tips that are marked as `alone`, the
    graph is just their component.
    """
    is_root, density = tree.parent < 0, np.maximum(tree.density, 1e-300)
    ratio = np.where(is_root, 0, density[tree.parent]) / density
    border = np.maximum(1 - ratio**CONTRAST, 1e-6)
    # The `whole` graph, as a branch sees it, is the components that are not tiny beside its own.
    components, own = np.sort(tree.volume[is_root]), tree.volume[tree.highest(is_root)]
    whole = np.cumsum(components[::-1])[::-1][np.searchsorted(components, TINY * own)]
    share = tree.volume / (whole if alone is None else np.where(tree.total(alone), own, whole))
    return np.asarray(tree.total(tree.links) * border * np.maximum(1 - share - TINY, 0) ** CROWDING)


def most_valuable(tree: Tree, values: Floats, graph: Graph | None = None) -> Mask:
    """Mark the branches that are worth more than the best choice of branches below them.

    The highest of those have the greatest total value, as in HDBSCAN's excess of mass. With the
    tree's `graph`, a branch also stays unmarked if the borders of the choices below it are sharp on
    average.
    """
    blur = np.zeros(tree.n)  # by branch: positive if the border with its sibling is not sharp
    if graph is not None:
        ends, shares = count_crossings(graph, tree.tip, tree.children, tree.tips)
        blur = (shares - SHARP * ends)[tree.parent]
    best, blurs, united = values.tolist(), blur.tolist(), [True] * tree.n
    # Two flat lists, since a list for each merge would set off the garbage collector.
    for merge, (left, right) in enumerate(zip(*tree.children.T.tolist(), strict=True), tree.tips):
        value_below, blur_below = best[left] + best[right], blurs[left] + blurs[right]
        if value_below >= best[merge] or blur_below < 0:
            best[merge], blurs[merge], united[merge] = value_below, blur_below, False
    return np.array(united)
