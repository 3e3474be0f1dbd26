"""Communities at every scale that a graph has."""

from collections.abc import Hashable
from typing import Any

from nx_neo._core.typing import Seed
from nx_neo._input.graphs import has_no_nodes
from nx_neo._input.options import Options
from nx_neo._pipeline.draft import as_requested, find_communities
from nx_neo._pipeline.finish import record, refine
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.nesting import nest
from nx_neo.cover import Cover


def neo_hierarchy(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
    features: Any = None,
) -> list[Cover]:
    """Find communities, the groups that they form, and the parts that they have.

    The levels are cuts of the tree that `neo_cover` reads. One is added only where it explains the
    edges better than chance would, so a graph with one scale has one level.

    Parameters
    ----------
    G, weight, seed, n_jobs, progress, features
        As for `neo_communities`, which also lists the errors and warnings.

    Returns
    -------
    list of Cover
        From coarse to fine, each with at least 1.5 times the communities of the one before.
        Community j of a level lies inside community ``parents[j]`` of the level before. One of the
        levels is the result of `neo_cover`, and it alone can have a `confidence`.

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
    options = Options.checked(n_jobs, progress)
    if has_no_nodes(G):
        return [Cover([])]
    with Job.of(G, weight, "auto", "auto", "auto", options, seed, features) as job:
        if not job.needs_draft:
            return [Cover(record(job, refine(job, None)))]
        outcome = refine(job, as_requested(job, find_communities(job)))
        return list(map(Cover, nest(job, outcome)))
