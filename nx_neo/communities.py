"""Overlapping communities and outliers in graphs."""

from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Mask, Seed
from nx_neo._core.zero_weight import put_back, set_aside
from nx_neo._cut.diagnostics import warn_of_degeneracy, warn_of_placed_isolates
from nx_neo._cut.estimates import estimate
from nx_neo._cut.multilevel import multilevel
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.refinement import refine, relax
from nx_neo._cut.start import meet_budget
from nx_neo._input.arguments import Request, check_stopping, count_threads, is_auto, real_number
from nx_neo._input.communities import Communities, read_start
from nx_neo._input.graphs import read_graph
from nx_neo._input.seed import generator
from nx_neo._neo.sparse import SparseClustering
from nx_neo.cover import Cover

_MAX_ITER = 100
_TOL = 1e-3


def neo_communities(
    G: Any,
    k: int | Literal["auto"] = "auto",
    alpha: float | Literal["auto"] = "auto",
    beta: float | Literal["auto"] = "auto",
    *,
    weight: Hashable | None = "weight",
    init: Literal["lrsdp", "multilevel"] | Communities = "lrsdp",
    sigma: float | Literal["auto"] = "auto",
    max_iter: int = _MAX_ITER,
    tol: float = _TOL,
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
) -> list[set[Any]]:
    """Find overlapping communities, and the nodes that belong to none, by NEO-K-Means.

    It lowers the extended normalized cut, the sum of cut(C) / vol(C) over k communities, which
    have (1 + alpha)·n memberships in all and leave out at most beta·n of the n nodes.

    Parameters
    ----------
    G : networkx graph, or SciPy sparse or NumPy matrix
        An undirected graph or multigraph; parallel edges add up. Or a symmetric adjacency matrix,
        whose nodes are 0 to n − 1 and whose row sums are the degrees. It is not changed.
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
        The edge attribute that holds a non-negative weight; an edge without it weighs 1. With
        None, every edge weighs 1.
    init : "lrsdp", "multilevel", list of sets or Cover, default "lrsdp"
        ``"multilevel"`` refines a multilevel partition. ``"lrsdp"`` then solves a low-rank
        semidefinite relaxation from that result and refines again; it never ends at a higher cut.
        Sets are k communities to continue from, and need not keep the budgets.
    sigma : float or "auto", default "auto"
        ``"auto"`` adds exact single moves to the iteration, and guards against degenerate
        communities. A number takes just the published steps with the kernel σD⁻¹ + D⁻¹AD⁻¹, until
        one fails to lower the cut.
    max_iter : int, default 100
        The most steps of each refinement.
    tol : float, default 0.001
        A refinement stops when a step lowers the cut by less than this share of it. With 0 it runs
        until nothing improves.
    seed : int, random.Random, numpy.random.RandomState or numpy.random.Generator, optional
        The same graph, node order and seed give the same communities, for any `n_jobs`.
    n_jobs : int or None, default -1
        The number of threads: −1 is all usable CPUs, and None is one.
    progress : bool, default False
        Show a progress bar, which needs tqdm.

    Returns
    -------
    list of set
        Exactly k non-empty communities, largest first. Outliers are in none of them.

    Raises
    ------
    ValueError, TypeError
        If a weight or an argument is invalid, or the request cannot fit in memory.

    Warns
    -----
    NEOWarning
        If `k`, `alpha` or `beta` force a degenerate answer, such as near copies, or members
        without an edge into their community.

    See Also
    --------
    neo_cover : The same communities, with outliers, strengths, the cut and the estimates.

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
    >>> nx_neo.neo_communities(G, k=2, alpha=1 / 9, beta=0, seed=0)
    [{0, 1, 2, 3, 4}, {4, 5, 6, 7, 8}]

    With nothing given, k, alpha and beta are estimated:

    >>> len(nx_neo.neo_communities(nx.ring_of_cliques(30, 5), seed=0))
    30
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
    max_iter: int = _MAX_ITER,
    tol: float = _TOL,
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
) -> Cover:
    """Find the communities of `neo_communities`, and return all that is known about them.

    Parameters
    ----------
    G, k, alpha, beta, weight, init, sigma, max_iter, tol, seed, n_jobs, progress
        As for `neo_communities`, which also lists the errors and warnings.

    Returns
    -------
    Cover
        The communities and outliers, each member's strength, the extended normalized cut as
        `objective`, and `alpha` and `beta` as used.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> G = nx.ring_of_cliques(4, 5)
    >>> G.add_node("hermit")
    >>> cover = nx_neo.neo_cover(G, seed=0)
    >>> len(cover.communities), cover.outliers
    (4, {'hermit'})
    """
    stopping, threads, rng = check_stopping(max_iter, tol), count_threads(n_jobs), generator(seed)
    shift = None if is_auto(sigma) else real_number("sigma", sigma, 0, alternative=' or "auto"')
    nodes, whole = read_graph(G, weight)
    given = _read_init(init, nodes, Request.checked(whole.n, k, alpha, beta).k)
    request = Request.checked(whole.n, given.k if given else k, alpha, beta)
    graph, isolated = whole.without_isolated().without_unit(), whole.degree == 0
    given = given and set_aside(given, isolated)
    lrsdp = given is None and init == "lrsdp"

    with Workers(threads) as workers, Progress(progress, phases=4 if lrsdp else 2) as bar:
        with bar.phase("start"):
            start, k, alpha, beta = _start(graph, given, request, rng, workers)
        budget = Budget.of(whole.n, k, alpha, beta).without(whole.n - graph.n)
        with bar.phase("iterate"):
            if not graph.n:
                fit = Fit(cut_kernel(graph, workers).fit(start), [0.0], converged=True)
            elif given and shift is not None:  # the published steps meet the budget themselves
                state = cut_kernel(graph, workers).fit(given.resized(budget.k))
                fit = refine(graph, state, budget, stopping, shift)
            else:
                state = meet_budget(graph, start, budget, workers)
                fit = refine(graph, state, budget, stopping, shift)
        if lrsdp and graph.n:
            with bar.phase("relax"):
                rounded = relax(graph, fit.state, budget)
            with bar.phase("refine"):
                relaxed = refine(graph, rounded, budget, stopping, shift)
            fit = min(fit, relaxed, key=attrgetter("objective"))
        return _cover(nodes, isolated, graph, fit, k, alpha, beta)


def _read_init(init: Any, nodes: Sequence[Hashable], k: int | None) -> Memberships | None:
    """Return the communities that `init` gives, if any."""
    if not isinstance(init, str):
        return read_start(init, nodes, k, "G")
    if init not in ("lrsdp", "multilevel"):
        raise ValueError(
            f'init must be "lrsdp", "multilevel" or a list of k sets of nodes, not {init!r}'
        )
    return None


def _start(
    graph: Graph,
    given: Memberships | None,
    request: Request,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Memberships, int, float, float]:
    """Return a first cover of the linked nodes, and k, alpha and beta as given or estimated."""
    least, most = request.k_range()
    if not graph.n:
        found = Memberships.empty()
    elif request.k is None or request.needs_estimate:
        found = estimate(graph, given, min(least, graph.n), min(most, graph.n), rng, workers)
    else:
        found = given or multilevel(graph, min(least, graph.n), rng, workers)
    k, covered = max(found.k, least), int(np.count_nonzero(found.counts))
    return (
        given if given and graph.n else found,
        k,
        *request.complete(k, found.total - covered, request.n - covered),
    )


def _cover(
    nodes: Sequence[Hashable],
    isolated: Mask,
    graph: Graph,
    fit: Fit[SparseClustering],
    k: int,
    alpha: float,
    beta: float,
) -> Cover:
    """Put back the isolated nodes that the budget calls for, and warn of what was forced."""
    budget, found = Budget.of(len(nodes), k, alpha, beta), fit.state.memberships
    warn_of_placed_isolates(fit.state, budget)
    warn_of_degeneracy(graph, fit.state, budget)
    shares = np.minimum(fit.state.links / graph.degree[found.points], 1)
    largest = np.full(len(nodes) - graph.n, found.sizes.argmax() if found.k else 0, np.int32)
    return Cover._build(
        nodes,
        put_back(found, shares, isolated, largest, budget),
        # A community of isolated nodes has no volume, and counts as a cut of 1.
        history=[max(cut, 0) + k - found.k for cut in fit.history],
        converged=fit.converged,
        alpha=alpha,
        beta=beta,
    )
