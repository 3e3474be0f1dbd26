"""The semidefinite relaxation of NEO-K-Means, low-rank or convex."""

import math
from operator import attrgetter
from typing import Any, Literal, NoReturn, Self

import numpy as np

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Fit, Stopping
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Floats, Indices, Seed
from nx_neo._core.warnings import warn
from nx_neo._core.zero_weight import set_aside
from nx_neo._input.arguments import Request, check_stopping, real_number, whole_number
from nx_neo._input.communities import read_start
from nx_neo._input.memory import check_fits
from nx_neo._input.rows import Rows, read_rows
from nx_neo._input.seed import generator
from nx_neo._result.record import Record
from nx_neo._sdp.convex import solve_convex
from nx_neo._sdp.instance import Instance
from nx_neo._sdp.low_rank import solve_low_rank
from nx_neo._vectors.search import MAX_ITER, refine
from nx_neo._vectors.seeding import kmeans_plus_plus, shifted
from nx_neo._vectors.space import Space, embed
from nx_neo.cover import Cover

# The peak for each entry of Y. L-BFGS-B keeps twenty earlier vectors, and its bounds as objects.
_BYTES_PER_ENTRY = {"projected": 150, "alm": 600}
_MOST_CONVEX_ROWS = 300  # each step of SCS takes the eigenvalues of an n×n matrix
_RUNS = 10  # of the iteration, which cost little beside the solver
_TO_THE_END = Stopping(MAX_ITER, tol=0)
_SLACK = 1e-9  # so that rounding in (1 + α)n refuses nothing


class Relaxation:
    """A solution of the semidefinite relaxation, as `solve_lrsdp` and `solve_sdp` return it.

    With e all ones, W the weights and c_i = w_i·K_ii, the relaxation is::

        minimise    fᵀc − trace(KZ)
        subject to  trace(W⁻¹Z) = k,  Ze = Wf,  eᵀf = (1 + α)n,  eᵀg ≥ (1 − β)n,
                    0 ≤ g ≤ 1,  g ≤ f ≤ k,  Z ≥ 0 entrywise,  Z positive semidefinite

    `solve_sdp` gives `Z`. `solve_lrsdp` gives `Y`, with Z = YYᵀ, and `round`. A relaxation is
    read-only: its arrays are fresh copies. It can be pickled, and read back by the same version of
    nx_neo.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> K, w = nx_neo.graph_kernel(nx.barbell_graph(4, 1), sigma=0)
    >>> relaxation = nx_neo.solve_lrsdp(K, 2, 1 / 9, 0, sample_weight=w, seed=0)
    >>> relaxation.Y.shape
    (9, 2)
    >>> print(relaxation.f.sum().round(2))
    10.0
    """

    _objective: float
    _infeasibility: float
    _f: Floats
    _rows: Indices  # those of positive weight, to which the matrix is cut down
    _matrix: Floats
    _cover: Cover | None

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("a Relaxation is not built directly: call solve_lrsdp or solve_sdp")

    @classmethod
    def _build(
        cls,
        space: Space,
        alpha: float,
        *,
        objective: float,
        infeasibility: float,
        f: Floats,
        total: float,
        matrix: Floats,
        cover: Cover | None = None,
    ) -> Self:
        """Build from a solution on the rows of positive weight, which had `total` to share."""
        n = len(space.zero_weight)
        counts = np.full(n, max((1 + alpha) * n - total, 0) / max(space.n_zero_weight, 1))
        counts[~space.zero_weight] = f
        relaxation = object.__new__(cls)
        vars(relaxation).update(
            _objective=float(np.ldexp(objective, space.exponent)),
            _infeasibility=float(infeasibility),
            _f=counts,
            _rows=np.flatnonzero(~space.zero_weight),
            _matrix=matrix,
            _cover=cover,
        )
        return relaxation

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a Relaxation is read-only, so {name} cannot be set")

    @property
    def objective(self) -> float:
        """fᵀc − trace(KZ), or from `solve_sdp` a certain lower bound on its least value.

        With a graph's kernel, the relaxed cut is this + k − σ(eᵀf − k).
        """
        return self._objective

    @property
    def f(self) -> Floats:
        """Each row's relaxed number of memberships. Rows of weight 0 share what others leave."""
        return self._f.copy()

    @property
    def g(self) -> Floats:
        """How far each row is covered, from 0 for an outlier to 1: min(f, 1)."""
        return np.minimum(self._f, 1)

    @property
    def infeasibility(self) -> float:
        """The largest violation of a constraint, with those on eᵀf and eᵀg divided by n."""
        return self._infeasibility

    @property
    def Y(self) -> Floats:
        """The non-negative n×k factor, from `solve_lrsdp` only."""
        if self._cover is None:
            raise AttributeError("solve_sdp gives Z and no Y: call solve_lrsdp for a factor")
        Y = np.zeros((len(self._f), self._matrix.shape[1]))
        Y[self._rows] = self._matrix
        return Y

    @property
    def Z(self) -> Floats:
        """The n×n solution, from `solve_sdp` only."""
        if self._cover is not None:
            raise AttributeError("solve_lrsdp gives Y and no Z: compute it as Y @ Y.T")
        Z = np.zeros((len(self._f), len(self._f)))
        Z[np.ix_(self._rows, self._rows)] = self._matrix
        return Z

    def round(self) -> Cover:
        """Return the clustering that `Y` rounds to, refined by the NEO-K-Means iteration.

        Rounding takes the pairs that contribute most to `f`, and keeps both budgets.

        Returns
        -------
        Cover
            Its nodes are row numbers, and its objective is that of the kernel, as from
            `neo_kmeans`. Its clusters are in order of size, not that of the columns of `Y`.

        Raises
        ------
        TypeError
            If the relaxation comes from `solve_sdp`, and so has no `Y`.

        Examples
        --------
        >>> import networkx as nx
        >>> import nx_neo
        >>> G = nx.compose(nx.complete_graph(5), nx.complete_graph(range(4, 9)))
        >>> K, w = nx_neo.graph_kernel(G, sigma=0)
        >>> cover = nx_neo.solve_lrsdp(K, 2, 1 / 9, 0, sample_weight=w, seed=0).round()
        >>> [sorted(rows) for rows in cover.communities]
        [[0, 1, 2, 3, 4], [4, 5, 6, 7, 8]]
        """
        if self._cover is None:
            raise TypeError("solve_sdp gives a bound and no Y to round: call solve_lrsdp")
        return self._cover

    def __repr__(self) -> str:
        height = len(self._f)
        width = height if self._cover is None else self._matrix.shape[1]
        return (
            f"<Relaxation: {'Z' if self._cover is None else 'Y'} of {height:,}×{width:,}, "
            f"objective {self.objective:.6g}, infeasibility {self.infeasibility:.1e}>"
        )


def solve_lrsdp(
    K: Any,
    k: int,
    alpha: float,
    beta: float,
    *,
    sample_weight: Any = None,
    method: Literal["projected", "alm"] = "projected",
    init: Any = None,
    max_iter: int = 200,
    tol: float = 1e-5,
    seed: Seed = None,
) -> Relaxation:
    """Solve the low-rank semidefinite relaxation of weighted kernel NEO-K-Means.

    This is the problem stated under `Relaxation`, with Z = YYᵀ for a non-negative n×k matrix Y.
    It is not convex, so the result is a local optimum and no certain bound: see `solve_sdp`.

    Parameters
    ----------
    K : array-like or SciPy sparse matrix of shape (n, n)
        A symmetric kernel, such as `graph_kernel` returns. It need not be positive semidefinite.
    k : int
        The number of clusters, from 1 to the number of rows of positive weight.
    alpha : float
        The overlap, from −beta to k − 1. The (1 + alpha)·n memberships are not rounded.
    beta : float
        The greatest share of outliers, from 0 to below 1. beta·n is not rounded either.
    sample_weight : array-like of shape (n,), optional
        Non-negative weights. Rows of weight 0 are 0 in `Y`. They are the first outliers, and
        beyond that take one membership each.
    method : {"projected", "alm"}
        ``"alm"`` is the papers' augmented Lagrangian with L-BFGS-B, kept as a reference.
        ``"projected"`` keeps most constraints by projection, and is faster.
    init : list of k sets of rows, or Cover, optional
        The clusters to start from, which need not keep the budgets. By default, the best of ten
        runs of the iteration from k-means++.
    max_iter : int
        The most updates of the Lagrange multipliers.
    tol : float
        The `Relaxation.infeasibility` to reach.
    seed : int, random.Random, NumPy RandomState, Generator or SeedSequence, optional
        For the default start.

    Returns
    -------
    Relaxation
        With `Y` and `round`.

    Raises
    ------
    ValueError, TypeError
        If an argument is invalid, or an n×k problem cannot fit in memory.

    Warns
    -----
    NEOWarning
        If the solver stops short of `tol`.

    See Also
    --------
    neo_cover, neo_kmeans : These use the relaxation as a start, at any size.

    References
    ----------
    Whang, Hou, Gleich and Dhillon, "Non-Exhaustive, Overlapping Clustering", IEEE TPAMI 41(11),
    2019.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> K, w = nx_neo.graph_kernel(nx.les_miserables_graph(), sigma=0, weight=None)
    >>> relaxation = nx_neo.solve_lrsdp(K, 2, 0.2, 0, sample_weight=w, seed=0)
    >>> round(relaxation.objective, 2)
    -1.94
    >>> relaxation.round().membership.nnz
    92
    """
    if not (isinstance(method, str) and method in _BYTES_PER_ENTRY):
        raise ValueError(f'method must be "projected" or "alm", not {method!r}')
    stopping, rng = check_stopping(max_iter, tol), generator(seed)
    rows, k, alpha, beta = _read(K, k, alpha, beta, sample_weight)
    space, instance = _pose(rows, k, alpha, beta)
    check_fits(
        _BYTES_PER_ENTRY[method] * instance.n * k + 8 * rows.n * k,
        f"k={k:,} on {rows.n:,} rows",
        "lower k, or call neo_cover or neo_kmeans, which relax a part of the problem",
    )
    budget = Budget.of(rows.n, k, alpha, beta).without(space.n_zero_weight)
    with single_threaded_blas():
        if init is None:
            start = _best_run(space, budget, rng).state.memberships
        else:
            given = read_start(init, range(rows.n), k, "the rows of K")
            start = set_aside(given, space.zero_weight).resized(k)
        V, rounded = solve_low_rank(instance, start, method, stopping, budget)
        fit = refine(space.geometry, rounded, budget, _TO_THE_END)
        f, result = instance.counts(V), space.result(fit, k, alpha, beta, float)
        relaxation = Relaxation._build(
            space,
            alpha,
            objective=f @ instance.kernel.diagonal - (V * instance.kernel.multiply(V)).sum(),
            infeasibility=instance.infeasibility((V * V).sum(), f),
            f=f,
            total=instance.total,
            matrix=np.sqrt(rows.sample_weight[~space.zero_weight, None]) * V,
            cover=Cover(Record.build(range(rows.n), **result, row_labels=rows.labels)),
        )
    if relaxation.infeasibility > stopping.tol:
        _warn_unfinished("solve_lrsdp", relaxation, max_iter, tol)
    return relaxation


def solve_sdp(
    K: Any,
    k: int,
    alpha: float,
    beta: float,
    *,
    sample_weight: Any = None,
    max_iter: int = 100_000,
    tol: float = 1e-6,
) -> Relaxation:
    """Solve the convex relaxation of weighted kernel NEO-K-Means, for a lower bound.

    No clustering with exactly (1 + alpha)·n memberships and at most beta·n outliers has a lower
    objective. The bound is computed from the dual, so it holds however early the solver stops, and
    `tol` only says how tight it is. The budgets are not rounded: to bound a clustering with m
    memberships and room for b outliers, pass ``alpha = m / n - 1`` and ``beta = b / n``.

    It needs CVXPY (the extra ``sdp``), and takes at most 300 rows of positive weight.

    Parameters
    ----------
    K, k, alpha, beta, sample_weight
        As for `solve_lrsdp`.
    max_iter : int
        The most iterations of the solver, SCS.
    tol : float
        Its absolute and relative tolerance.

    Returns
    -------
    Relaxation
        With `Z`, and the bound as its `objective`. The problem is stated there.

    Raises
    ------
    ValueError, TypeError
        If an argument is invalid, or `K` has too many rows.
    ImportError
        If CVXPY is not installed.

    Warns
    -----
    NEOWarning
        If the solver stops short of `tol`.

    Examples
    --------
    >>> import networkx as nx
    >>> import nx_neo
    >>> K, w = nx_neo.graph_kernel(nx.barbell_graph(4, 1), sigma=0)
    >>> bound = nx_neo.solve_sdp(K, 2, 1 / 9, 0, sample_weight=w)
    >>> cover = nx_neo.solve_lrsdp(K, 2, 1 / 9, 0, sample_weight=w, seed=0).round()
    >>> round(bound.objective, 2), round(cover.objective, 2)
    (-1.94, -1.87)
    """
    stopping = check_stopping(max_iter, tol)
    rows, k, alpha, beta = _read(K, k, alpha, beta, sample_weight)
    space, instance = _pose(rows, k, alpha, beta)
    if instance.n > _MOST_CONVEX_ROWS:
        raise ValueError(
            f"K must have at most {_MOST_CONVEX_ROWS} rows of positive weight for solve_sdp, "
            f"not {instance.n:,}: call solve_lrsdp"
        )
    check_fits(8 * rows.n**2, f"Z on {rows.n:,} rows", "leave the rows of weight 0 out of K")
    # Any clustering that has at least these budgets shows which costs are too high to matter.
    ample = Budget(
        instance.n, k, math.ceil(instance.total - _SLACK), math.ceil(instance.covered - _SLACK)
    )
    reached = _best_run(space, ample, generator(0)).objective
    X, bound, converged = solve_convex(instance, reached, stopping)
    roots = np.sqrt(rows.sample_weight[~space.zero_weight])
    f = X @ roots / roots
    relaxation = Relaxation._build(
        space,
        alpha,
        objective=bound,
        infeasibility=max(
            instance.infeasibility(X.trace(), f), -X.min(), -np.linalg.eigvalsh(X)[0]
        ),
        f=f,
        total=instance.total,
        matrix=X * np.outer(roots, roots),
    )
    if not converged:
        _warn_unfinished("solve_sdp", relaxation, max_iter, tol)
    return relaxation


def _read(
    K: Any, k: object, alpha: object, beta: object, sample_weight: Any
) -> tuple[Rows, int, float, float]:
    k = whole_number("k", k, 1)
    alpha, beta = real_number("alpha", alpha), real_number("beta", beta, 0)
    rows = read_rows(K, sample_weight, "precomputed", None, "K")
    Request.checked(rows.n, k, alpha, beta)
    return rows, k, alpha, beta


def _pose(rows: Rows, k: int, alpha: float, beta: float) -> tuple[Space, Instance]:
    """State the relaxation on the rows of positive weight, and refuse it if it has no solution."""
    space = embed(rows.X, rows.sample_weight, "precomputed", None, Workers())
    n = rows.n - space.n_zero_weight
    if k > n:
        raise ValueError(f"k must be at most the number of rows of positive weight, {n}, not {k}")
    # Rows of weight 0 are the first outliers, and the rest of them take one membership each.
    covered = min((1 - beta) * rows.n, n)
    total = min(covered + (alpha + beta) * rows.n, n * k)
    if total < k - _SLACK:
        raise ValueError(
            f"alpha={alpha} leaves {total:.6g} memberships, too few for k={k} clusters: "
            "raise alpha or lower k"
        )
    return space, Instance(space.geometry, k, total, covered)


def _best_run(space: Space, budget: Budget, rng: np.random.Generator) -> Fit[Any]:
    metric = shifted(space.geometry, rng)
    starts = (kmeans_plus_plus(metric, budget.k, rng) for _ in range(_RUNS))
    runs = (refine(space.geometry, start, budget, _TO_THE_END) for start in starts)
    return min(runs, key=attrgetter("objective"))


def _warn_unfinished(solver: str, relaxation: Relaxation, max_iter: int, tol: float) -> None:
    warn(
        f"{solver} did not converge, and misses a constraint by {relaxation.infeasibility:.2g}: "
        f"raise max_iter={max_iter} or tol={tol}"
    )
