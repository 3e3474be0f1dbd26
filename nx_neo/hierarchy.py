"""Communities at every scale that a graph has."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from nx_neo._core.fit import Fit
from nx_neo._core.order import largest_first
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Seed
from nx_neo._core.zero_weight import set_aside
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.graphs import read_graph
from nx_neo._input.options import Options
from nx_neo._input.seed import generator
from nx_neo._model.levels import community_links, groupings, unite
from nx_neo.communities import _cover, _find
from nx_neo.cover import Cover


def neo_hierarchy(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
) -> list[Cover]:
    """Find communities, the groups that they form, and the groups of those.

    A level is added only where it explains which communities of the level below are linked, so a
    graph with one scale has one level.

    Parameters
    ----------
    G, weight, seed, n_jobs, progress
        As for `neo_communities`, which also lists the errors and warnings.

    Returns
    -------
    list of Cover
        From coarse to fine, each with at least 1.5 times the communities of the one before.
        Community j of a level lies inside community ``parents[j]`` of the level before. The last
        level is the result of `neo_cover`, and it alone has a `confidence`.

    See Also
    --------
    neo_cover : One level; its `resolution` and `min_size` change the scale.

    Examples
    --------
    Sixteen groups of 20, in four groups of four:

    >>> import networkx as nx
    >>> import numpy as np
    >>> import nx_neo
    >>> chance = 0.005 + 0.08 * np.kron(np.eye(4), np.ones((4, 4))) + 0.6 * np.eye(16)
    >>> G = nx.stochastic_block_model([20] * 16, chance, seed=0)
    >>> coarse, fine = nx_neo.neo_hierarchy(G, seed=0)
    >>> len(coarse), len(fine)
    (4, 16)
    >>> fine[0] <= coarse[fine.parents[0]]
    True
    """
    options, rng = Options.checked(n_jobs, progress), generator(seed)
    nodes, whole = read_graph(G, weight)
    levels = [_find(nodes, whole, "auto", "auto", "auto", options, rng)]
    if len(levels[0]) < 3:
        return levels
    graph, isolated = whole.without_isolated().without_unit(), whole.degree == 0
    record = levels[0]._record
    cover, order = set_aside(record.memberships, isolated), np.arange(len(levels[0]))
    with Workers(options.threads) as workers:
        links = community_links(graph, cover, record.strength, workers)
        for parents in groupings(links, rng, workers):
            cover = unite(graph, cover, parents)
            state, n = cut_kernel(graph, workers).fit(cover), whole.n
            alpha, beta = (cover.total - n) / n, (n - int(np.count_nonzero(cover.counts))) / n
            above = largest_first(cover.matrix())
            position = tuple(np.argsort(above)[parents[order]].tolist())
            levels[-1] = Cover._of(replace(levels[-1]._record, parents=position))
            fit = Fit(state, [state.objective], converged=True)
            levels.append(_cover(nodes, isolated, graph, fit, None, cover.k, alpha, beta))
            order = above
    return levels[::-1]
