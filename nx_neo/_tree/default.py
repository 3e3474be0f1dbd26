"""The default scale: the branches of the tree that are worth most as communities."""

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
# A branch stands out only from a rest of the graph that has at least this share of the volume. So
# loose pairs change nothing, and one small clique does not unite everything else.
TINY = 0.02
# A border is sharp if less than this share of its nodes' links cross it, as `_borders.pyx` measures
# that. Cuts through a continuum or through noise have 0.27 to 0.36.
SHARP = 0.24
# A small graph is partitioned several times, as long as all runs together read no more than so many
# edge ends.
MOST_RUNS, RUN_WORK = 5, 200_000


def typical_partition(
    graph: Graph,
    component: Indices,
    rng: np.random.Generator,
    workers: Workers,
    elsewhere: float = 0,
) -> tuple[Tree, Indices]:
    """Return a tree, and each node's label in its most valuable partition.

    Where two scales are worth nearly the same, chance decides between them. So of several runs,
    this returns the one with the median number of communities. If the graph is a part of a larger
    one, `elsewhere` is the volume of the rest.
    """
    count = np.clip(RUN_WORK // len(graph.indices), 1, MOST_RUNS)
    trees = [Tree.of_parts(graph, component, rng, workers) for _ in range(count)]
    # A component that is `alone` counts as the whole graph when its branches are valued.
    alone = np.ones(graph.n, bool)
    if elsewhere or component.any():
        alone = judged_alone(graph, component, trees[0], rng)
    runs = []
    for tree in trees:
        is_alone = tree.total(of_groups(tree.tip_of, alone)) > 0
        whole = np.where(is_alone, tree.root_volume, _graph_volume(tree) + elsewhere)
        values = branch_values(tree, whole)
        runs.append((tree, tree.partition(most_valuable(tree, values, graph))))
    return sorted(runs, key=lambda run: run[1].max())[len(runs) // 2]


def branch_values(tree: Tree, whole: Floats | None = None) -> Floats:
    """Return for each branch: inner links × contrast × (1 − TINY − share)^CROWDING.

    The contrast is 1 − (its parent's density / its own density)^CONTRAST, and the share is its
    volume over the `whole`, by default that of the graph. So a branch is worth much if it holds
    many links, is far denser than what joins it to the rest, and is not most of the graph.
    """
    density = np.maximum(tree.density, 1e-300)
    ratio = np.where(tree.parent < 0, 0, density[tree.parent]) / density
    contrast = np.maximum(1 - ratio**CONTRAST, 1e-6)  # above 0, so that inner links break ties
    share = tree.volume / (_graph_volume(tree) if whole is None else whole)
    room = np.maximum(1 - TINY - share, 0) ** CROWDING
    return np.asarray(tree.total(tree.links) * contrast * room)


def _graph_volume(tree: Tree) -> Floats:
    """Return for each branch the volume of all components that are not tiny beside its own."""
    volumes = np.sort(tree.volume[tree.parent < 0])
    from_here_on = np.cumsum(volumes[::-1])[::-1]
    return np.asarray(from_here_on[np.searchsorted(volumes, TINY * tree.root_volume)])


def most_valuable(tree: Tree, values: Floats, graph: Graph | None = None) -> Mask:
    """Mark the branches that are worth more than the best choice of branches below them.

    The highest of those have the greatest total value, as in HDBSCAN's excess of mass. With the
    tree's `graph`, a branch also stays unmarked if the borders of the choices below it are sharp on
    average.
    """
    # By branch: positive if the border with its sibling is not sharp.
    blur = np.zeros(tree.n_branches)
    if graph is not None:
        ends, sum_of_shares = count_crossings(graph, tree.tip_of, tree.children, tree.n_tips)
        blur = (sum_of_shares - SHARP * ends)[tree.parent]
    best, blurs, united = values.tolist(), blur.tolist(), [True] * tree.n_branches
    # Two flat lists, since a list for each merge would set off the garbage collector.
    for merge, (left, right) in enumerate(zip(*tree.children.T.tolist(), strict=True), tree.n_tips):
        value_below, blur_below = best[left] + best[right], blurs[left] + blurs[right]
        if value_below >= best[merge] or blur_below < 0:
            best[merge], blurs[merge], united[merge] = value_below, blur_below, False
    return np.array(united)
