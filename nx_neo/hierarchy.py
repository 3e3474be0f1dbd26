"""Communities at every scale that a graph has."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.order import largest_first
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask, Seed
from nx_neo._core.zero_weight import set_aside
from nx_neo._cut.objective import cut_kernel
from nx_neo._input.graphs import read_graph
from nx_neo._input.options import Options
from nx_neo._input.seed import generator
from nx_neo._model.levels import levels_around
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
    """Find communities, the groups that they form, and the parts that they have.

    A level is added only where it explains the edges better than chance would, so a graph with one
    scale has one level.

    Parameters
    ----------
    G, weight, seed, n_jobs, progress
        As for `neo_communities`, which also lists the errors and warnings.

    Returns
    -------
    list of Cover
        From coarse to fine, each with at least 1.5 times the communities of the one before.
        Community j of a level lies inside community ``parents[j]`` of the level before. One of the
        levels is the result of `neo_cover`, and it alone has a `confidence`.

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
    >>> G = nx.stochastic_block_model([20] * 16, chance, seed=1)
    >>> coarse, fine = nx_neo.neo_hierarchy(G, seed=0)
    >>> len(coarse), len(fine)
    (4, 16)
    >>> fine[0] <= coarse[fine.parents[0]]
    True
    """
    options, rng = Options.checked(n_jobs, progress), generator(seed)
    nodes, whole = read_graph(G, weight)
    default = _find(nodes, whole, "auto", "auto", "auto", options, rng)
    if len(default) == 1:
        return [default]
    graph, isolated = whole.without_isolated().without_unit(), whole.degree == 0
    middle = set_aside(default._record.memberships, isolated)
    strength = np.asarray(default._record.strength, float)
    covers, places = [], np.empty(0, np.int64)
    with Workers(options.threads) as workers:
        for level, parents in levels_around(graph, middle, strength, rng, workers):
            cover = default if level is middle else _measure(nodes, isolated, graph, level, workers)
            order = largest_first(level.matrix())
            above = None if parents is None else tuple(places[parents[order]].tolist())
            covers.append(Cover._of(replace(cover._record, parents=above)))
            places = np.argsort(order)
    return covers


def _measure(
    nodes: Sequence[Hashable], isolated: Mask, graph: Graph, level: Memberships, workers: Workers
) -> Cover:
    """Return a level as a cover, with its strengths, its cut, and the alpha and beta it has."""
    state = cut_kernel(graph, workers).fit(level)
    budget = Budget(len(nodes), level.k, level.total, int(np.count_nonzero(level.counts)))
    fit = Fit(state, [state.objective], converged=True)
    return _cover(nodes, isolated, graph, fit, None, level.k, budget.alpha, budget.beta)
