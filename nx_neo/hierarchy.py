"""Communities at every scale that a graph has."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from nx_neo._core.typing import Seed
from nx_neo._input.graphs import has_no_nodes
from nx_neo._input.levels import earlier_levels
from nx_neo._input.options import Options
from nx_neo._pipeline.draft import as_requested, find_communities
from nx_neo._pipeline.finish import record, refine
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.nesting import levels_around, nested, resumed_levels
from nx_neo.cover import Cover


def neo_hierarchy(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
    features: Any = None,
    max_size: int | None = None,
    init: Iterable[Cover] | None = None,
) -> list[Cover]:
    """Find communities, the groups that they form, and the parts that they have.

    The levels are unions and parts of the communities of `neo_cover`. One is added only where it
    explains the edges better than chance would, so a graph with one scale has one level.

    Parameters
    ----------
    G, weight, seed, n_jobs, progress, features
        As for `neo_communities`, which also lists the errors and warnings.
    max_size : int, optional
        The most nodes of a community of the finest level. Larger ones are divided as in
        `neo_cover`. If that gives under 1.5 times as many, the result replaces the undivided level.
    init : list of Cover, optional
        The hierarchy of an earlier state of the graph. Its levels are kept, and their communities
        change only where the edges have changed. If most of a level is gone, all are found afresh.

    Returns
    -------
    list of Cover
        From coarse to fine, each with at least 1.5 times the communities of the one before.
        Community j of a level lies inside community ``parents[j]`` of the level before. Unless
        `max_size` replaces it or `init` is given, one level is the result of `neo_cover`, and it
        alone can have a `confidence`.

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

    Communities of at most twelve, which stay as they are when a node arrives elsewhere:

    >>> levels = nx_neo.neo_hierarchy(G, max_size=12, seed=0)
    >>> G.add_edges_from([("new", 0), ("new", 1)])
    >>> later = nx_neo.neo_hierarchy(G, max_size=12, init=levels, seed=0)
    >>> all(c in later[-1].communities for c in levels[-1] if min(c) >= 20)
    True
    """
    options, earlier = Options.checked(n_jobs, progress, max_size=max_size), earlier_levels(init)
    if has_no_nodes(G):
        return [Cover([])]
    unbounded = replace(options, max_size=None)  # the bound is for the finest level alone
    with Job.of(G, weight, "auto", "auto", "auto", unbounded, seed, features) as job:
        if not job.needs_draft:
            return [Cover(record(job, refine(job, None)))]
        default = None
        if not (levels := resumed_levels(job, earlier, options.max_size)):
            default = refine(job, as_requested(job, find_communities(job)))
            levels = levels_around(job, default.fit.state.memberships)
        return list(map(Cover, nested(job, levels, default, options.max_size)))
