"""Finds k parts that only clear bottlenecks join, however unequal their sizes.

The guards against giants and whiskers exist because most graphs have many thin places, so that the
k − 1 thinnest are an arbitrary choice. If there are exactly k − 1, and every other cut is far
heavier, then no part has a bottleneck of its own, and no guard should break it up.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from nx_neo._core.graph import Graph, of_groups
from nx_neo._core.typing import Floats, Indices
from nx_neo._partition.levels import Level, Search

# Bottlenecks are clear if every other cut is over this many times as heavy. Chains of lattices,
# random graphs and cliques pass at 3, and collaboration networks do not.
_GAP = 3


def parts_between_bottlenecks(search: Search, top: Level, guarded: Indices) -> Indices:
    """Return the part of each node, or the `guarded` communities if there are no k such parts.

    Those also stand if they divide the parts to a higher modularity than both the parts and the
    finer groups of `top` have. A giant part is then not one community but several.
    """
    graph, k = search.graph, search.k
    if graph.signed or not 1 < k < top.graph.n or top.graph.components()[1] > k:
        return guarded
    # To save time, a large graph is searched only if some bottleneck shows among its top groups.
    # Where modularity finds no groups, as in a clique, their borders tell nothing.
    if top.finer and not search.restarts:
        borders = _borders(top.graph, graph)
        if not (borders[1:] > _GAP * borders[:-1]).any():
            return guarded
    # Without the prior and the guard against giants, the score is k less the normalized cut.
    search = replace(search, scoring={**search.scoring, "prior": 0.0, "giant": np.inf})
    finer = _finer_parts(search, top)
    bottleneck, inner_border = _borders(finer.graph, graph)[k - 2 : k]
    # A group that straddles a bottleneck puts a few nodes on its wrong side, and so widens it.
    # Half the gap is therefore enough to go on. Other runs err elsewhere, and mend this one.
    if inner_border < _GAP / 2 * bottleneck:
        return guarded
    best = _joined(search, finer)
    for _ in range(search.restarts):
        rival = _joined(search, _finer_parts(search, search.coarsen()))
        best = max(best, _joined(search, search.common_pieces(best, rival)), key=search.score)

    parts = graph.contract(best, k, search.workers)
    divided = search.common_pieces(best, guarded).graph
    several = _modularity(divided) > max(_modularity(parts), _modularity(top.graph))
    arbitrary = any(_has_rival(graph, level, best, parts) for level in (finer, _first(top)))
    return guarded if several or arbitrary else best


def _first(level: Level) -> Level:
    """Return the first contraction below a level, or the graph itself if there is none."""
    return _first(level.finer) if level.finer and level.finer.finer else level


def _finer_parts(search: Search, top: Level) -> Level:
    """Contract the graph to 2k parts of low cut, which is enough to show the next thin places."""
    search = replace(search, k=min(2 * search.k, top.graph.n))
    # Modularity joins small parts at its upper levels, so start from the first contraction.
    first = _first(top)
    labels = search.refine(first, search.merge(first.graph, keep_all=True))
    return Level(search.graph).contracted(labels, search.workers)


def _joined(search: Search, finer: Level) -> Indices:
    """Join the finer parts across their heaviest borders until k are left, and refine those."""
    tree = _heaviest_tree(finer.graph)
    tree.data[np.argsort(-tree.data, kind="stable")[finer.graph.n - search.k :]] = 0
    tree.eliminate_zeros()
    labels = csgraph.connected_components(tree, directed=False)[1]
    return search.refine(finer, labels.astype(np.int32))


def _has_rival(graph: Graph, finer: Level, labels: Indices, parts: Graph) -> bool:
    """Tell whether a node of `finer` is as clearly set off as the smallest of `parts`.

    Such a rival is at most half of its own part. Its border is nearly as light as the heaviest
    bottleneck, both in itself and as a share of its volume, when that bottleneck is taken as a
    share of the smallest part's volume.
    """
    border, volumes = _GAP * _borders(parts, graph)[-1], finer.graph.degree
    thin = volumes - finer.graph.loops <= border * np.minimum(volumes / parts.degree.min(), 1)
    hosts = of_groups(finer.groups, labels) if finer.finer else labels
    return bool((thin & (2 * volumes <= parts.degree[hosts])).any())


def _heaviest_tree(parts: Graph) -> sp.csr_array:
    """Return the maximum spanning forest, which holds the borders that single linkage crosses."""
    return sp.csr_array(-csgraph.minimum_spanning_tree(-parts.matrix()))


def _borders(parts: Graph, graph: Graph) -> Floats:
    """Return the weights of those borders, lightest first.

    Parts that no edge joins count as joined by the lightest edge, so that a tiny component is
    no clearer a part than a whisker is.
    """
    weights = np.sort(_heaviest_tree(parts).data)
    return np.append(np.full(parts.n - 1 - len(weights), graph.edge_weight.min()), weights)


def _modularity(parts: Graph) -> float:
    volume = parts.degree.sum()
    return float(parts.loops.sum() / volume - np.square(parts.degree / volume).sum())
