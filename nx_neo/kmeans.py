"""Overlapping clusters and outliers in vector data, with any kernel."""

from operator import attrgetter
from typing import Any, Literal

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Seed
from nx_neo._core.zero_weight import set_aside
from nx_neo._input.arguments import (
    Request,
    check_stopping,
    count_threads,
    is_auto,
    real_number,
    whole_number,
)
from nx_neo._input.rows import Kernel, check_clusters, read_init, read_rows
from nx_neo._input.seed import generator
from nx_neo._result.record import Record
from nx_neo._vectors.copies import near_copies, refine_apart, warn_of_copies
from nx_neo._vectors.estimates import estimate, run_pilot
from nx_neo._vectors.outliers import DEVIATIONS
from nx_neo._vectors.relaxing import relax
from nx_neo._vectors.search import MAX_ITER, TOL, best_start, refine
from nx_neo._vectors.space import embed
from nx_neo._vectors.survey import Survey, survey
from nx_neo.cover import Cover


def neo_kmeans(
    X: Any,
    k: int | Literal["auto"] = "auto",
    alpha: float | Literal["auto"] = "auto",
    beta: float | Literal["auto"] = "auto",
    *,
    sample_weight: Any = None,
    kernel: Kernel = "linear",
    gamma: float | None = None,
    init: Any = "lrsdp",
    n_init: int | Literal["auto"] = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    seed: Seed = None,
    n_jobs: int | None = -1,
    progress: bool = False,
) -> Cover:
    """Cluster the rows of `X` by NEO-K-Means: a row may be in several clusters, or in none.

    It minimises the sum over all memberships of w·‖φ(x) − m‖², where w is the row's weight, φ the
    kernel's feature map and m the cluster's weighted mean. There are (1 + alpha)·n memberships,
    and at most beta·n rows have none. With ``alpha = beta = 0`` this is k-means.

    Parameters
    ----------
    X : array-like or SciPy sparse matrix of shape (n, d)
        A row for each point, or the symmetric n×n kernel if ``kernel="precomputed"``. Sparse input
        stays sparse, and float32 vectors stay float32. The result names rows by position.
    k : int or "auto"
        The number of clusters, from 1 to n. ``"auto"`` takes it from `init` if that is a start.
        Otherwise it counts the parts of the rows' neighbour graph that have a valley in the density
        between them: 1 for a single blob, and too few where clusters blend. Weights and repeated
        rows show where the peaks are, but one heavy row is no cluster.
    alpha : float or "auto"
        The overlap, from −beta to k − 1. ``alpha = -beta`` means outliers and no overlap. With
        ``alpha = 0`` and ``beta > 0``, each outlier frees a membership for an overlap. ``"auto"``
        is the default of `estimate_alpha_beta`. Much overlap makes the objective prefer near copies
        of one cluster. They are prevented, unless `k`, `alpha` and `beta` are all given.
    beta : float or "auto"
        The greatest share of outliers, from 0 to below 1. ``"auto"`` is 0 when `alpha` is 0. Far
        rows within this share get no cluster of their own, unless they form a group that is large
        or that `k` has room for. With ``"auto"``, the outliers are the farthest rows, whatever they
        weigh.
    sample_weight : array-like of shape (n,), optional
        Non-negative weights. The budgets count rows, not weight. Rows of weight 0 move no mean:
        they are the first outliers, and beyond that join their nearest cluster.
    kernel : {"linear", "cosine", "rbf", "precomputed"} or callable
        ``"cosine"`` is the linear kernel on rows scaled to length 1, with no n×n matrix. Rows of
        zeros count as rows of weight 0.
        ``"rbf"`` is exp(−gamma·‖x − y‖²). A callable is called once, as ``kernel(X, X)``, and
        returns the n×n matrix. Both take 8n² bytes. A kernel need not be positive semidefinite.
    gamma : float, optional
        For ``"rbf"``. The default is 1 over the sum of the features' variances, without far rows.
    init : {"lrsdp", "k-means++"}, list of k sets of rows, Cover, or array-like of shape (k, d)
        ``"k-means++"`` takes the best of `n_init` starts. ``"lrsdp"`` then solves a low-rank
        semidefinite relaxation from it, on a sample if `X` is large, and never ends worse. Sets
        or a `Cover` are clusters to continue from, and need not keep the budgets. Any other
        array-like is the first centres, for the linear and cosine kernels.
    n_init : int or "auto"
        The number of k-means++ starts. Each runs until a step gains less than 0.1%, and the best
        goes on. On many rows they run on a sample. ``"auto"`` stops when four agree, or at 30,
        falling to 3 as the problem grows. Unless `k`, `alpha` and `beta` are all given, it starts
        instead from the separate groups of `X`, if it has found `k` of them. If `alpha` is
        estimated, the starts are runs of k-means, and the estimate is read off the best.
    max_iter : int
        The most steps of each run. Reaching it sets `Cover.converged` to False.
    tol : float
        A run stops when a step lowers the objective by less than this share of it.
    seed : int, random.Random, NumPy RandomState, Generator or SeedSequence, optional
        The same seed gives the same clusters, for any `n_jobs`.
    n_jobs : int or None
        The number of threads: −1 is all usable CPUs, and None is one.
    progress : bool
        Show a progress bar, which needs tqdm.

    Returns
    -------
    Cover
        Exactly `k` non-empty clusters, largest first, with `centers` for the linear and cosine
        kernels, and the index of a DataFrame as `row_labels`.

    Raises
    ------
    ValueError, TypeError
        If an argument is invalid, or the request cannot fit in memory.

    Warns
    -----
    NEOWarning
        If `X` has fewer than `k` distinct rows, looks like a distance matrix in place of a kernel,
        or has entries so large that the others would vanish beside them. If some clusters are near
        copies of others.

    See Also
    --------
    estimate_alpha_beta, NEOKMeans, neo_cover

    References
    ----------
    Whang, Hou, Gleich and Dhillon, "Non-Exhaustive, Overlapping Clustering", IEEE TPAMI 41(11),
    2019.

    Examples
    --------
    Row 3 lies between two groups, and row 7 far from both:

    >>> import nx_neo
    >>> X = [[0, 0], [0, 1], [1, 0], [3, 0], [5, 0], [6, 0], [6, 1], [3, 7]]
    >>> cover = nx_neo.neo_kmeans(X, k=2, alpha=0, beta=1 / 8, seed=0)
    >>> cover.communities
    [{0, 1, 2, 3}, {3, 4, 5, 6}]
    >>> cover.outliers
    {7}
    """
    stopping, threads, rng = check_stopping(max_iter, tol), count_threads(n_jobs), generator(seed)
    trials = (
        None if is_auto(n_init) else whole_number("n_init", n_init, 1, alternative=' or "auto"')
    )
    rows = read_rows(X, sample_weight, kernel, gamma)
    given, request = read_init(init, rows, Request.checked(rows.n, k, alpha, beta))
    lrsdp = given is None and init == "lrsdp"
    # The papers' objective alone decides only where nothing is left to estimate.
    by_objective = request.k is not None and None not in (request.alpha, request.beta)
    # With a stream each, the stages that run give the same whichever others do.
    surveying, estimating, searching = rng.spawn(3)
    with single_threaded_blas(), Workers(threads) as workers, Progress(progress, 3 + lrsdp) as bar:
        space = embed(rows.X, rows.sample_weight, rows.kernel, rows.gamma, workers)
        with bar.phase("survey"):
            found = Survey.empty()
            # The papers' method uses the survey only to keep its seeds off the outliers.
            if request.needs_estimate or (given is None and (request.beta or not by_objective)):
                found = survey(space.surveyed, request.k, surveying)
            k = int(np.clip(found.groups.k, *request.k_range()))
            start = space.start_from(given, k)
            start = start or (None if by_objective or trials else found.start(k))
            strays = found.strays
        with bar.phase("estimate"):
            overlaps, far = 0, np.zeros(0, bool)
            if request.needs_estimate:
                pilot = run_pilot(space.geometry, k, strays, start, trials, max_iter, estimating)
                overlaps, far = estimate(space.geometry, pilot)
                if request.alpha is None:  # the overlap was read off these very clusters
                    start = start or pilot.memberships
            alpha, beta = request.complete(k, overlaps, int(far.sum()) + space.n_zero_weight)
            whole = Budget.of(rows.n, k, alpha, beta)
            if request.beta is None and space.must_set_aside(far, whole):
                space, start = space.without(far), set_aside(pilot.memberships, far)
                strays = strays[:0]
            geometry, budget = space.geometry, whole.without(space.n_zero_weight)
        with bar.phase("iterate"):
            first = start or best_start(geometry, budget, strays, trials, max_iter, searching)
            fit = refine(geometry, first, budget, stopping)
            if not by_objective and near_copies(fit.state.memberships).nnz:
                pilot = run_pilot(geometry, k, strays, start, trials, max_iter, estimating)
                fit = refine_apart(geometry, pilot, budget, stopping)
        if lrsdp:
            with bar.phase("relax"):
                if rounded := relax(geometry, fit.state, budget, searching):
                    relaxed = refine(geometry, rounded, budget, stopping)
                    if by_objective or not near_copies(relaxed.state.memberships).nnz:
                        fit = min(fit, relaxed, key=attrgetter("objective"))
        warn_of_copies(fit.state.memberships, k, alpha, beta)
        result = space.result(fit, k, alpha, beta, rows.X.dtype)
    return Cover(Record.build(range(rows.n), **result, row_labels=rows.labels))


def estimate_alpha_beta(
    X: Any,
    k: int,
    *,
    strategy: Literal["between", "spread", "share"] = "between",
    alpha_threshold: float | None = None,
    beta_threshold: float = 6.0,
    sample_weight: Any = None,
    kernel: Kernel = "linear",
    gamma: float | None = None,
    seed: Seed = None,
    n_jobs: int | None = -1,
) -> tuple[float, float]:
    """Estimate the overlap and the share of outliers of vector data, from a run of k-means.

    With the default thresholds and the same seed, these are what ``neo_kmeans(X, k)`` uses.

    Parameters
    ----------
    X : array-like or SciPy sparse matrix of shape (n, d)
        As for `neo_kmeans`.
    k : int
        The number of clusters.
    strategy : {"between", "spread", "share"}
        Which (row, cluster) pairs count as overlap, where δ is the distance to the cluster's mean
        and t is `alpha_threshold`:

        - ``"spread"``, the papers' rule for small overlap: the row is not a member, and δ is at
          most t standard deviations above the members' average. t is 1.9 by default. It takes
          tuning, from −1 for data of many dimensions to 3.5.
        - ``"share"``, the papers' rule for large overlap: δ is less than the share t of the row's
          distances to all means, by default 1/(k + 1). The row's own cluster counts too, so even
          clusters that are far apart give about 1.
        - ``"between"``: ``"spread"`` holds at 1.9, and the row lies in the middle t of the way
          from its own mean to the cluster's, by default the middle quarter. It finds no overlap
          between clusters that are far apart, in any number of dimensions.
    alpha_threshold : float, optional
        The t of the strategy.
    beta_threshold : float
        A row is an outlier if its distance to its own mean is more than this many standard
        deviations above the average. The papers use 6, and also 3. ``"spread"`` and ``"share"``
        apply just this rule. ``"between"`` applies it to each cluster at its own width, and
        also finds the far rows that would take a centre or inflate the deviation.
    sample_weight, kernel, gamma, seed, n_jobs
        As for `neo_kmeans`. Weights move the means, but each row is counted once, and rows of
        weight 0 count as outliers.

    Returns
    -------
    alpha, beta : float
        Ready for `neo_kmeans`. `alpha` is net of outliers, so it is −beta if nothing overlaps.

    Examples
    --------
    >>> import numpy as np
    >>> import nx_neo
    >>> noise = np.random.default_rng(0).normal(size=(1000, 2))
    >>> sides = np.repeat([[-1, 0], [1, 0]], 500, axis=0)
    >>> nx_neo.estimate_alpha_beta(noise + 10 * sides, k=2, seed=0)
    (0.0, 0.0)
    >>> alpha, beta = nx_neo.estimate_alpha_beta(noise + 1.5 * sides, k=2, seed=0)
    >>> round(alpha, 1), beta
    (0.1, 0.0)
    """
    if not (isinstance(strategy, str) and strategy in ("between", "spread", "share")):
        raise ValueError(f'strategy must be "between", "spread" or "share", not {strategy!r}')
    if alpha_threshold is not None:
        alpha_threshold = real_number("alpha_threshold", alpha_threshold)
    beta_threshold = real_number("beta_threshold", beta_threshold, 0)
    threads, (surveying, estimating) = count_threads(n_jobs), generator(seed).spawn(2)
    rows, k = read_rows(X, sample_weight, kernel, gamma), whole_number("k", k, 1)
    request = Request.checked(rows.n, k, "auto", "auto")
    check_clusters(rows, k, estimating=strategy == "between")
    with single_threaded_blas(), Workers(threads) as workers:
        space = embed(rows.X, rows.sample_weight, rows.kernel, rows.gamma, workers)
        found = Survey.empty()
        if strategy == "between":
            found = survey(space.surveyed, k, surveying, max(beta_threshold, DEVIATIONS))
        pilot = run_pilot(
            space.geometry, k, found.strays, found.start(k), None, MAX_ITER, estimating
        )
        overlaps, far = estimate(space.geometry, pilot, strategy, alpha_threshold, beta_threshold)
    return request.complete(k, overlaps, int(far.sum()) + space.n_zero_weight)
