"""Overlapping communities and outliers in graphs."""

from collections.abc import Hashable
from typing import Any, Literal

from nx_neo._core.typing import Seed
from nx_neo._input.arguments import is_auto
from nx_neo._input.communities import Communities
from nx_neo._input.graphs import has_no_nodes
from nx_neo._input.options import MAX_ITER, TOL, Options
from nx_neo._pipeline.draft import as_requested, find_communities
from nx_neo._pipeline.finish import Outcome, record, refine
from nx_neo._pipeline.job import Job
from nx_neo._pipeline.runs import best_run
from nx_neo.cover import Cover


def neo_communities(
    G: Any,
    k: int | Literal["auto"] = "auto",
    alpha: float | Literal["auto"] = "auto",
    beta: float | Literal["auto"] = "auto",
    *,
    weight: Hashable | None = "weight",
    init: Literal["lrsdp", "multilevel"] | Communities = "lrsdp",
    sigma: float | Literal["auto"] = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
    guided: bool | Literal["auto"] = "auto",
    resolution: float = 1.0,
    min_size: int | Literal["auto"] = "auto",
    max_size: int | None = None,
    fixed: Communities | None = None,
    features: Any = None,
    n_init: int = 1,
) -> list[set[Any]]:
    """Find overlapping communities, and the nodes that belong to none.

    There are k communities, with (1 + alpha)·n memberships in all, that leave out at most beta·n
    of the n nodes. By default a partition and one tree of merges find the communities, a
    statistical model says who is shared and who is out, and NEO-K-Means with LRSDP decides what
    the model doubts.

    With `k`, `alpha` and `beta` all given, this is the papers' method: NEO-K-Means, initialised by
    LRSDP, lowers the extended normalized cut, the sum of cut(C) / vol(C). It has the papers'
    objective and kernel, and adds exact single moves and guards against degenerate communities.
    For the published steps alone, also give a number for `sigma`.

    Parameters
    ----------
    G : networkx graph, SciPy sparse or NumPy matrix, or DataFrame
        Any graph; parallel and opposite edges add up. Or a square adjacency matrix, whose nodes
        are 0 to n − 1, or a DataFrame's labels. It is not changed.
    k : int or "auto", default "auto"
        The number of communities, from 1 to n.
    alpha : float or "auto", default "auto"
        The overlap, from −beta to k − 1: 0.2 means 1.2 memberships a node. ``alpha = -beta`` means
        outliers and no overlap. With ``alpha = 0`` and ``beta > 0``, each outlier frees a
        membership for an overlap.
    beta : float or "auto", default "auto"
        The greatest share of outliers, from 0 to below 1. Isolated nodes are the first outliers.
        ``"auto"`` is 0 when `alpha` is 0.
    weight : hashable or None, default "weight"
        The edge attribute that holds the weight; an edge without it weighs 1. With None, every
        edge weighs 1. A negative weight keeps two nodes apart.
    init : "lrsdp", "multilevel", list of sets or Cover, default "lrsdp"
        ``"multilevel"`` refines the first cover: a multilevel partition, or the tree's.
        ``"lrsdp"`` then solves a low-rank semidefinite relaxation from that result and refines
        again; it never ends at a higher cut. Sets are communities to continue from, and need not
        keep the budgets. They can split, merge, begin and end, unless `k`, or both `alpha` and
        `beta`, are given. A `Cover` may be of an earlier state of the graph, and then only
        what has changed since is reconsidered.
    sigma : float or "auto", default "auto"
        A number takes just the published steps with the kernel σD⁻¹ + D⁻¹AD⁻¹, until one fails to
        lower the cut. ``"auto"`` is 0, and in an unguided call adds exact single moves and guards
        against degenerate communities.
    max_iter : int, default 100
        The most steps of each refinement.
    tol : float, default 0.001
        A refinement stops when a step lowers the cut by less than this share of it. With 0 it runs
        until nothing improves.
    seed : int, random.Random, or NumPy RandomState, Generator or SeedSequence, optional
        The same graph and seed give the same communities, for any `n_jobs`, and in any node order
        if the nodes can be sorted.
    n_jobs : int or None, default -1
        The number of threads: −1 is all usable CPUs, and None is one.
    progress : bool, default False
        Show a progress bar, which needs tqdm.
    guided : bool or "auto", default "auto"
        Whether the model's sure memberships bind NEO-K-Means. False is the published method,
        which reaches lower cuts and less often the real communities. ``"auto"`` is False when `k`,
        `alpha` and `beta` are all given, and `fixed` is not.
    resolution : float, default 1
        Asks for about this many times as many communities, as far as the graph has thin places to
        divide them at. Not together with `k` or a warm start.
    min_size : int or "auto", default "auto"
        The fewest nodes of a community, by default 3. Smaller ones unite with each other, join a
        neighbour or dissolve. Not together with `k`.
    max_size : int, optional
        The most nodes of a community. Larger ones are divided where they are thinnest, into
        connected pieces that may share a hub. Not together with `k` or ``guided=False``.
    fixed : list of sets, optional
        Nodes that are known to belong together. Each set ends inside a community of its own, and
        the graph decides the rest. Not together with ``guided=False``.
    features : list of attribute names, DataFrame or matrix, optional
        What is known about the nodes: names of node attributes, a DataFrame indexed by node, or a
        dense or sparse matrix with a row for each node of ``list(G)``. Dates and decimals are
        numbers, text is a category, a collection is a set of tags, a sequence of floats is an
        embedding, and a missing value says nothing. Similar nodes get extra links, as far as the
        edges confirm the features, so noise adds none. The cut and the strengths count those links
        too.
    n_init : int, default 1
        The number of runs, which share the `n_jobs` threads. The papers' method keeps the run with
        the lowest cut. A call that estimates anything or is guided keeps the one that is most like
        the others by `quality.average_f1`, which takes at least three. Only that run warns.

    Returns
    -------
    list of set
        Exactly k non-empty communities, largest first. Outliers are in none of them. A graph
        without nodes gives an empty list.

    Raises
    ------
    ValueError, TypeError
        If a weight or an argument is invalid, the arguments cannot all be met, or the request
        cannot fit in memory.

    Warns
    -----
    NEOWarning
        If the graph has no communities, and so gets one, or only bottlenecks that chance would
        make. If `k`, `alpha` or `beta` force a degenerate answer, such as near copies, or members
        without an edge into their community.

    See Also
    --------
    neo_cover : The same communities, with outliers, strengths, the cut and the estimates.
    neo_local : The communities of one node, without reading the rest of the graph.

    References
    ----------
    Whang, Hou, Gleich and Dhillon, "Non-Exhaustive, Overlapping Clustering", IEEE TPAMI 41(11),
    2019.

    Examples
    --------
    Two cliques that share node 4:

    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.compose(nx.complete_graph(5), nx.complete_graph(range(4, 9)))
    >>> nx_neo.neo_communities(G, seed=0)
    [{0, 1, 2, 3, 4}, {4, 5, 6, 7, 8}]

    The lowest cut into two communities, with no overlap and no outliers:

    >>> nx_neo.neo_communities(nx.barbell_graph(4, 0), k=2, alpha=0, beta=0, seed=0)
    [{0, 1, 2, 3}, {4, 5, 6, 7}]

    Two rival camps:

    >>> G = nx.Graph()
    >>> G.add_weighted_edges_from(
    ...     (u, v, 1 if u // 4 == v // 4 else -1) for u, v in nx.complete_graph(8).edges
    ... )
    >>> nx_neo.neo_communities(G, seed=0)
    [{0, 1, 2, 3}, {4, 5, 6, 7}]

    Known members, and a greatest size:

    >>> factions = nx_neo.neo_communities(nx.karate_club_graph(), 2, fixed=[{0}, {33}], seed=0)
    >>> sorted(sorted(faction & {0, 33}) for faction in factions)
    [[0], [33]]
    >>> small = nx_neo.neo_communities(nx.les_miserables_graph(), max_size=10, seed=0)
    >>> max(map(len, small)) <= 10
    True
    """
    return neo_cover(
        G,
        k,
        alpha,
        beta,
        weight=weight,
        init=init,
        sigma=sigma,
        max_iter=max_iter,
        tol=tol,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
        guided=guided,
        resolution=resolution,
        min_size=min_size,
        max_size=max_size,
        fixed=fixed,
        features=features,
        n_init=n_init,
    ).communities


def neo_cover(
    G: Any,
    k: int | Literal["auto"] = "auto",
    alpha: float | Literal["auto"] = "auto",
    beta: float | Literal["auto"] = "auto",
    *,
    weight: Hashable | None = "weight",
    init: Literal["lrsdp", "multilevel"] | Communities = "lrsdp",
    sigma: float | Literal["auto"] = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
    guided: bool | Literal["auto"] = "auto",
    resolution: float = 1.0,
    min_size: int | Literal["auto"] = "auto",
    max_size: int | None = None,
    fixed: Communities | None = None,
    features: Any = None,
    n_init: int = 1,
) -> Cover:
    """Find the communities of `neo_communities`, and return all that is known about them.

    Parameters
    ----------
    G, k, alpha, beta, weight, init, sigma, max_iter, tol, seed, n_jobs, progress
        As for `neo_communities`, which also lists the errors and warnings.
    guided, resolution, min_size, max_size, fixed, features, n_init
        Likewise.

    Returns
    -------
    Cover
        The communities and outliers, each member's strength and confidence, the extended
        normalized cut as `objective`, and `alpha` and `beta` as used. The confidence is None for
        an unguided call, and for a graph that is nearly a tree.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.ring_of_cliques(4, 5)
    >>> G.add_node("hermit")
    >>> cover = nx_neo.neo_cover(G, seed=0)
    >>> len(cover.communities), cover.outliers
    (4, {'hermit'})

    Features place a node that has no edge:

    >>> G = nx.planted_partition_graph(2, 50, 0.2, 0.02, seed=0)
    >>> nx.set_node_attributes(G, {node: "red" if node < 50 else "blue" for node in G}, "team")
    >>> G.add_node("new", team="red")
    >>> cover = nx_neo.neo_cover(G, features=["team"], seed=0)
    >>> cover.communities_of("new") == cover.communities_of(0)
    True
    """
    options = Options.checked(
        n_jobs, progress, init, sigma, max_iter, tol, guided, resolution, min_size, max_size, fixed,
        n_init,
    )  # fmt: skip
    if has_no_nodes(G) and is_auto(k):
        return Cover([])
    with Job.of(G, weight, k, alpha, beta, options, seed, features) as job:
        return Cover(record(job, best_run(job, _run)))


def _run(job: Job) -> Outcome:
    """Find communities once."""
    draft = None  # with everything given, the papers' method makes its own start
    if job.needs_draft:
        found = find_communities(job)  # a partition, its tree, and the model's memberships
        draft = as_requested(job, found)  # at the scale and within the sizes asked for
    return refine(job, draft)  # NEO-K-Means, LRSDP, and NEO-K-Means again
