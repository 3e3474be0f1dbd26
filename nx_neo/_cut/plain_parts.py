"""Finds k parts that only plain bottlenecks join, however unequal their sizes.

The guards against giants and whiskers exist because most graphs have many thin places, so that the
k − 1 thinnest are an arbitrary choice. If there are exactly k − 1, and every other cut is far
heavier, then no part has a bottleneck of its own, and no guard should break it up.
"""

from operator import attrgetter

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices
from nx_neo._cut import limits
from nx_neo._cut.levels import (
    Levels,
    Partition,
    Scoring,
    coarsen,
    common_pieces,
    guarded_scoring,
    merge,
    refine_levels,
    restarts,
    uncontracted,
)


def plain_parts(
    levels: Levels, guarded: Indices, k: int, rng: np.random.Generator, workers: Workers
) -> Indices | None:
    """Return the part of each node, or None if the `guarded` communities should stand.

    Those stand if the graph has no k plain parts. They also stand if they divide the parts to a
    higher modularity than both the parts and the finer groups at the top of `levels` have. A giant
    part is then not one community but several, and k is their number.
    """
    graph, top = levels[0][0], levels[-1][0]
    if graph.signed or not 1 < k < top.n or top.components()[1] > k:
        return None
    if not restarts(graph) and len(levels) > 1:
        # A large graph is searched only if some bottleneck shows among its top groups already.
        # Where modularity finds no groups, as in a clique, their borders tell nothing.
        borders = _borders(top, graph)
        if not (borders[1:] > limits.BOTTLENECK_GAP * borders[:-1]).any():
            return None
    # Without the prior and the cap, the score is k less the normalized cut.
    scoring = guarded_scoring(graph, k) | {"prior": 0.0, "cap": np.inf}
    finer = _finer_parts(levels, k, scoring, rng, workers)
    bottleneck, inner_border = _borders(finer[-1][0], graph)[k - 2 : k]
    # A group that straddles a bottleneck puts a few nodes on its wrong side, and so widens it.
    # Half the gap is therefore enough to go on. Other runs err elsewhere, and mend this one.
    if inner_border < limits.BOTTLENECK_GAP / 2 * bottleneck:
        return None
    best = _joined(finer, k, scoring, rng, workers)
    for _ in range(restarts(graph)):
        again = _finer_parts(coarsen(graph, k, rng, workers), k, scoring, rng, workers)
        rival = _joined(again, k, scoring, rng, workers)
        common = common_pieces(graph, best.labels, rival.labels, workers)
        best = max(best, _joined(common, k, scoring, rng, workers), key=attrgetter("score"))

    parts = graph.contract(best.labels, k, workers)
    if any(_has_rival_bottleneck(found, best.labels, parts) for found in (levels, finer)):
        return None
    divided = common_pieces(graph, best.labels, guarded, workers)[-1][0]
    if _modularity(divided) > max(_modularity(parts), _modularity(top)):
        return None
    return best.labels


def _finer_parts(
    levels: Levels, k: int, scoring: Scoring, rng: np.random.Generator, workers: Workers
) -> Levels:
    """Return levels that end in 2k parts of low cut: enough to show the next thinnest places."""
    graph, count = levels[0][0], min(2 * k, levels[-1][0].n)
    # Modularity joins small parts at its top levels, so start as far down as is cheap.
    most = len(graph.indices) // (1 if restarts(graph) else limits.CHEAP_LEVEL)
    first = min(sum(len(level.indices) > most for level, _ in levels), len(levels) - 1)
    base, start = levels[first][0], levels[first : first + 2]
    start[-1] = uncontracted(start[-1][0])
    merged = merge(start, count, scoring, workers, keep_all=True)
    labels = refine_levels(merged, count, scoring, rng).labels
    return [*levels[:first], (base, labels), uncontracted(base.contract(labels, count, workers))]


def _joined(
    finer: Levels, k: int, scoring: Scoring, rng: np.random.Generator, workers: Workers
) -> Partition:
    """Join the finer parts across their heaviest borders until k are left, and refine those."""
    parts = finer[-1][0]
    tree = _heaviest_tree(parts)
    tree.data[np.argsort(-tree.data, kind="stable")[parts.n - k :]] = 0
    tree.eliminate_zeros()
    labels = csgraph.connected_components(tree, directed=False)[1].astype(np.int32)
    levels = [*finer[:-1], (parts, labels), uncontracted(parts.contract(labels, k, workers))]
    return refine_levels(levels, k, scoring, rng)


def _has_rival_bottleneck(levels: Levels, labels: Indices, parts: Graph) -> bool:
    """Tell whether a group of some level could as well be a part as the smallest part is.

    Such a group is at most half of its own part. Its border is nearly as light as the heaviest
    bottleneck, both in itself and as a share of its volume, when that bottleneck is taken as a
    share of the smallest part's volume.
    """
    border = limits.BOTTLENECK_GAP * _borders(parts, levels[0][0])[-1]
    share = border / parts.degree.min()
    for level, to_coarser in levels:
        thin = level.degree - level.loops <= np.minimum(border, share * level.degree)
        if (thin & (2 * level.degree <= parts.degree[labels])).any():
            return True
        labels = of_groups(to_coarser, labels, int(to_coarser.max()) + 1)
    return False


def _heaviest_tree(parts: Graph) -> sp.csr_array:
    """Return the maximum spanning forest, which holds the borders that single linkage crosses."""
    return sp.csr_array(-csgraph.minimum_spanning_tree(-parts.matrix()))


def _borders(parts: Graph, graph: Graph) -> Floats:
    """Return the weights of those borders, lightest first.

    Parts that no edge joins count as joined by the lightest edge, so that a tiny component is
    no plainer a part than a whisker is.
    """
    weights = np.sort(_heaviest_tree(parts).data)
    return np.append(np.full(parts.n - 1 - len(weights), graph.edge_weight.min()), weights)


def _modularity(parts: Graph) -> float:
    volume = parts.degree.sum()
    return float(parts.loops.sum() / volume - np.square(parts.degree / volume).sum())
