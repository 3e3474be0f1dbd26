import itertools
import os
import pickle
import signal
import sys
import threading
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import nx_neo
from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import Workers
from nx_neo._neo.assignment import listed_prices, select
from nx_neo._neo.iteration import iterate
from nx_neo._neo.sparse import SparseKernel
from nx_neo._sdp._counts import AllowedCounts
from nx_neo._sdp.alm import Lagrangian
from nx_neo._sdp.initialise import relax_densely, relax_on_support
from nx_neo._sdp.instance import Instance
from nx_neo._sdp.problem import Problem
from nx_neo._sdp.projected import Point, ProjectedSolver

ONE_THREAD = Workers(1)


@dataclass
class Operator:
    K: np.ndarray
    weights: np.ndarray

    @property
    def diagonal(self):
        return self.weights * self.K.diagonal()

    def multiply(self, V):
        roots = np.sqrt(self.weights)[:, None]
        return roots * (self.K @ (roots * V))


def sparse_kernel(B, weights, diagonal, workers=ONE_THREAD):
    B = sp.csr_array(B, dtype=float)
    indptr, indices = B.indptr.astype(np.int64), B.indices.astype(np.int32)
    return SparseKernel(indptr, indices, B.data, weights, diagonal, workers, offset=1.0)


def cut_kernel(A, workers=ONE_THREAD):
    return sparse_kernel(A, A.sum(axis=1).astype(float), np.zeros(A.shape[0]), workers)


def pairs_of(mask):
    return Memberships.from_pairs(pack(*np.nonzero(mask)), *mask.shape)


def all_pairs(budget):
    return pairs_of(np.ones((budget.n, budget.k)))


def random_start(budget, rng):
    prices = listed_prices(all_pairs(budget), rng.random(budget.n * budget.k))
    return select(prices, budget, ONE_THREAD)


def random_support(start, rng):
    return start.union(pairs_of(rng.random((start.n, start.k)) < 0.5))


def random_kernel(n, rng):
    K = rng.normal(size=(n, n))
    return Operator(K + K.T, rng.uniform(0.2, 5, n))


def as_sparse(operator):
    w = operator.weights
    return sparse_kernel(operator.K * np.outer(w, w), w, operator.diagonal)


class TestProjectedSolver:
    @pytest.mark.parametrize(("total", "covered"), [(16, 12), (14, 10), (20, 3), (9, 9)])
    def test_gradient_matches_finite_differences(self, total, covered):
        rng = np.random.default_rng(0)
        problem = Problem.dense(random_kernel(12, rng), 3)
        start = problem.embed(random_start(Budget(12, 3, total, covered), rng))
        solver = ProjectedSolver(problem, start, total, covered, unit_columns=True)
        solver.multipliers = rng.normal(size=12)
        weights = problem.weights[problem.points]

        def slope(u):
            t, f = problem.columns.rescale(u, np.ones(3), 12)
            product = problem.multiply(u)
            return solver.slope_at(Point(u, product, t, f, (weights * u) @ product))

        u = rng.uniform(0.05, 0.3, 36)
        differences = [(slope(u + h).value - slope(u - h).value) / 2e-6 for h in 1e-6 * np.eye(36)]
        gradient = weights * slope(u).gradient
        np.testing.assert_allclose(gradient, differences, rtol=1e-5, atol=1e-5)
        np.testing.assert_allclose(slope(u).radial, (gradient * u).reshape(3, 12).sum(axis=1))

    @pytest.mark.parametrize(
        ("total", "covered"), [(30, 20), (20, 20), (22, 18), (40, 2), (15, 15), (80, 20), (7, 0)]
    )
    def test_projection_is_the_nearest_allowed_point(self, total, covered):
        n, k, rng = 20, 4, np.random.default_rng(1)
        weights = np.exp(rng.normal(size=n))
        allowed = AllowedCounts(weights, k, total, covered)
        for spread in 0.1, 30, 1:
            z = rng.normal(1, spread, n)
            excess, squared = allowed.excess(z)
            f = z - excess
            assert f.sum() == pytest.approx(total)
            assert np.minimum(f, 1).sum() >= covered - 1e-6
            assert -1e-12 <= f.min() <= f.max() <= k + 1e-12
            assert squared == pytest.approx(weights @ excess**2)
            # No allowed point, split into min(f, 1) and the rest, lies further towards z.
            furthest = linprog(
                -np.tile(weights * excess, 2),
                A_ub=[[-1] * n + [0] * n],
                b_ub=[-covered],
                A_eq=[[1] * 2 * n],
                b_eq=[total],
                bounds=[(0, 1)] * n + [(0, k - 1)] * n,
            )
            assert -furthest.fun == pytest.approx(weights * excess @ f, abs=1e-5)

    @pytest.mark.parametrize("uniform", [False, True])
    def test_product_on_a_support_is_the_dense_product(self, uniform):
        rng = np.random.default_rng(2)
        operator = random_kernel(30, rng)
        if uniform:
            operator = Operator(-3.0 * (operator.K > 0), np.ones(30))
        support = pairs_of(rng.random((30, 4)) < 0.5)
        problem = Problem.on_support(as_sparse(operator), support)
        place = problem.points, problem.by_pair(np.arange(4))
        U = np.zeros((30, 4))
        U[place] = rng.random(support.total)
        expected = (operator.K * operator.weights) @ U
        np.testing.assert_allclose(problem.multiply(U[place]), expected[place], atol=1e-5)


class TestInitialiser:
    @settings(max_examples=150, deadline=None, derandomize=True)
    @given(st.data())
    def test_keeps_any_budget_on_any_kernel(self, data):
        n = data.draw(st.integers(1, 8))
        k = data.draw(st.integers(1, n))
        covered = data.draw(st.integers(0, n))
        budget = Budget(n, k, data.draw(st.integers(max(covered, k), n * k)), covered)
        rng = np.random.default_rng(data.draw(st.integers(0, 99)))
        K = data.draw(st.sampled_from([random_kernel(n, rng).K, np.ones((n, n)), np.eye(n)]))
        K = K * data.draw(st.sampled_from([0, 1, 1e-100, 1e100]))
        operator = Operator(K, 10 ** (rng.normal(size=n) * data.draw(st.sampled_from([0, 1, 20]))))
        start = random_start(budget, rng)
        support = random_support(start, rng)
        assert budget.kept_by(relax_densely(operator, start, budget, 50, ONE_THREAD))
        assert budget.kept_by(relax_on_support(as_sparse(operator), start, support, budget, 50))

    def test_frees_a_stalled_iteration(self):
        A = nx.to_scipy_sparse_array(nx.les_miserables_graph(), weight=None)
        kernel, budget = cut_kernel(A), Budget.of(77, 4, 0.2, 0)

        def refined(start):
            return iterate(kernel.fit, start, budget, Stopping(100, 0), ONE_THREAD).state

        stalled = [refined(random_start(budget, np.random.default_rng(seed))) for seed in range(5)]
        freed = [
            refined(relax_on_support(kernel, state.memberships, all_pairs(budget), budget, 60))
            for state in stalled
        ]
        assert sum(s.objective for s in freed) < 0.8 * sum(s.objective for s in stalled)

    def test_same_for_any_thread_count_and_power_of_two(self):
        rng = np.random.default_rng(3)
        A = sp.csr_array((rng.random(60_000), rng.integers(3000, size=(2, 60_000))))
        budget = Budget.of(3000, 12, 0.5, 0.01)
        start = random_start(budget, rng)
        support = random_support(start, rng)
        alone = relax_on_support(cut_kernel(A + A.T), start, support, budget, 20)
        with Workers(3) as workers:
            kernel = cut_kernel((A + A.T) * 2.0**40, workers)
            shared = relax_on_support(kernel, start, support, budget, 20)
        assert not np.array_equal(alone.pairs, start.pairs)
        np.testing.assert_array_equal(shared.pairs, alone.pairs)


def projected(*args, **options):
    return nx_neo.solve_lrsdp(*args, seed=0, **options)


def alm(*args, **options):
    return nx_neo.solve_lrsdp(*args, method="alm", seed=0, **options)


def convex(*args, **options):
    pytest.importorskip("cvxpy")
    return nx_neo.solve_sdp(*args, **options)


def square(relaxation):
    return relaxation.Z if hasattr(relaxation, "Z") else relaxation.Y @ relaxation.Y.T


def blobs(n=12):
    rng = np.random.default_rng(4)
    X = rng.normal(size=(n, 2)) + 4 * (np.arange(n) % 2)[:, None]
    return X @ X.T, rng.uniform(0.5, 2, n)


def kernel_objective(K, w, clusters):
    return sum(
        w[rows] @ K.diagonal()[rows] - w[rows] @ K[np.ix_(rows, rows)] @ w[rows] / w[rows].sum()
        for rows in map(list, clusters)
    )


@pytest.mark.parametrize("solve", [projected, alm, convex])
class TestEverySolver:
    @pytest.mark.parametrize(
        ("k", "alpha", "beta", "optimum"), [(2, 0.2, 0, -1.937268), (3, 0.3, 0.05, -2.859959)]
    )
    def test_reaches_the_published_optima(self, solve, k, alpha, beta, optimum):
        K, w = nx_neo.graph_kernel(nx.les_miserables_graph(), sigma=0, weight=None)
        found = solve(K, k, alpha, beta, sample_weight=w)
        assert found.objective == pytest.approx(optimum, rel=1e-5 if solve is convex else 1e-3)

    def test_reports_what_its_matrix_gives(self, solve):
        K, w = blobs()
        found = solve(K, 3, 0.27, 0.1, sample_weight=w)
        Z, f, g = square(found), found.f, found.g
        assert found.infeasibility < 1e-4
        assert found.objective == pytest.approx(f @ (w * K.diagonal()) - (K * Z).sum(), rel=1e-3)
        assert (Z.diagonal() / w).sum() == pytest.approx(3, abs=1e-4)
        np.testing.assert_allclose(Z.sum(axis=1), w * f, atol=1e-9)
        assert f.mean() == pytest.approx(1.27, abs=1e-4)
        assert g.mean() > 0.9 - 1e-4
        assert (g <= np.minimum(f, 1)).all()
        assert min(Z.min(), np.linalg.eigvalsh(Z)[0]) > -1e-4

    def test_sigma_adds_a_constant(self, solve):
        def cut(sigma):
            K, w = nx_neo.graph_kernel(nx.karate_club_graph(), sigma)
            return solve(K, 2, 0.2, 0, sample_weight=w).objective + 2 - sigma * (1.2 * 34 - 2)

        assert cut(1) == pytest.approx(cut(0), abs=2e-3)

    @pytest.mark.parametrize(
        ("kernel_unit", "weight_unit"), [(1e-200, 1e200), (1e60, 1), (1, 1e-60)]
    )
    def test_units_do_not_matter(self, solve, kernel_unit, weight_unit):
        K, w = blobs()
        plain = solve(K, 2, 0.25, 0, sample_weight=w)
        scaled = solve(sp.coo_array(K * kernel_unit), 2, 0.25, 0, sample_weight=w * weight_unit)
        assert scaled.objective / kernel_unit / weight_unit == pytest.approx(plain.objective, 1e-3)

    @pytest.mark.parametrize(
        ("beta", "idle_total", "same"), [(0, 3, (0.25, 0)), (0.4, 0, (0.5, 0.25))]
    )
    def test_rows_of_weight_zero_stay_out(self, solve, beta, idle_total, same):
        K, w = blobs(15)
        w[:3] = 0
        found = solve(K, 2, 0.2, beta, sample_weight=w)
        without = solve(K[3:, 3:], 2, *same, sample_weight=w[3:])
        assert found.objective == pytest.approx(without.objective, rel=1e-3)
        assert not square(found)[:3].any()
        assert found.f[:3].sum() == pytest.approx(idle_total)

    @pytest.mark.parametrize(
        ("n", "k", "alpha", "beta"),
        [
            (1, 1, 0, 0),
            (6, 1, 0, 0),
            (6, 1, -0.5, 0.5),
            (6, 6, 0, 0),
            (6, 3, 2, 0),
            (6, 2, 0, 0.99),
        ],
    )
    @pytest.mark.parametrize("unit", [0, 1])
    def test_extreme_budgets(self, solve, n, k, alpha, beta, unit):
        found = solve(unit * blobs(n)[0], k, alpha, beta)
        assert found.infeasibility < 1e-4
        assert found.f.sum() == pytest.approx((1 + alpha) * n, abs=1e-3)

    def test_warns_by_how_much_it_stops_short(self, solve):
        K, w = nx_neo.graph_kernel(nx.karate_club_graph())
        with pytest.warns(nx_neo.NEOWarning, match="raise max_iter") as caught:
            found = solve(K, 3, 0.3, 0, sample_weight=w, max_iter=50 if solve is convex else 1)
        assert f"by {found.infeasibility:.2g}:" in str(caught[0].message)
        assert caught[0].filename == __file__

    def test_is_read_only_and_independent_of_its_input(self, solve):
        K, w = blobs()
        K.flags.writeable = w.flags.writeable = False
        found = solve(K, 2, 0.25, 0, sample_weight=w)
        copy = pickle.loads(pickle.dumps(found))
        found.f[:] = 0
        np.testing.assert_array_equal(found.f, copy.f)
        assert repr(copy) == repr(found)
        with pytest.raises(AttributeError, match="read-only"):
            found.objective = 0

    @pytest.mark.parametrize(
        ("change", "error", "message"),
        [
            ({"K": np.triu(np.ones((4, 4)))}, ValueError, r"K\[0, 1\]"),
            ({"K": np.full((4, 4), np.nan)}, ValueError, r"K\[0, 0\] is nan"),
            ({"K": np.ones((4, 3))}, ValueError, "K must be a square"),
            ({"k": 5}, ValueError, "k must be at most"),
            ({"k": "auto"}, TypeError, "k must be an integer"),
            ({"alpha": "auto"}, TypeError, "alpha must be a finite number"),
            ({"alpha": 1.5}, ValueError, "alpha must be at most"),
            ({"beta": 1}, ValueError, "beta"),
            ({"alpha": -0.6, "beta": 0.7}, ValueError, "leaves 1.6 memberships"),
            ({"sample_weight": [1, 1, -1, 1]}, ValueError, r"sample_weight\[2\]"),
            ({"sample_weight": [0, 0, 1, 0]}, ValueError, "rows of positive weight, 1, not 2"),
            ({"max_iter": 0}, ValueError, "max_iter"),
            ({"tol": -1}, ValueError, "tol"),
        ],
    )
    def test_refuses_bad_input(self, solve, change, error, message):
        with pytest.raises(error, match=message):
            solve(**{"K": np.eye(4), "k": 2, "alpha": 0, "beta": 0, **change})


class TestLowRank:
    def test_published_gradient_matches_finite_differences(self):
        rng = np.random.default_rng(5)
        operator = random_kernel(7, rng)
        lagrangian = Lagrangian(Instance(operator, 3, 9.1, 6.3), 2.0)
        lagrangian.multipliers, lagrangian.penalty = rng.normal(size=17), 3.0
        x = rng.random(7 * 6 + 1)
        differences = [
            (lagrangian(x + h)[0] - lagrangian(x - h)[0]) / 2e-6 for h in 1e-6 * np.eye(43)
        ]
        np.testing.assert_allclose(lagrangian(x)[1], differences, rtol=1e-5, atol=1e-5)

    @pytest.mark.parametrize("solve", [projected, alm])
    @pytest.mark.parametrize(("alpha", "beta"), [(0.27, 0), (0, 0.3), (-0.2, 0.2), (2, 0)])
    def test_rounding_keeps_the_budgets(self, solve, alpha, beta):
        K, w = blobs(15)
        w[4] = 0
        cover = solve(K, 3, alpha, beta, sample_weight=w).round()
        assert Budget.of(15, 3, alpha, beta).kept_by(Memberships.from_matrix(cover.membership))
        assert cover.objective == pytest.approx(kernel_objective(K, w, cover.communities))

    def test_continues_from_init(self):
        K, _ = blobs()
        evens, odds = set(range(0, 12, 2)), set(range(1, 12, 2))
        assert projected(K, 2, 0, 0, init=[evens, odds]).Y[:2].argmax(axis=1).tolist() == [0, 1]
        assert projected(K, 2, 0, 0, init=[odds, {0}]).Y[:2].argmax(axis=1).tolist() == [1, 0]

    def test_same_seed_same_factor(self):
        K, w = nx_neo.graph_kernel(nx.karate_club_graph(), 0)
        first, second = (projected(K, 4, 0.2, 0, sample_weight=w).Y for _ in range(2))
        np.testing.assert_array_equal(first, second)

    @pytest.mark.parametrize(
        ("options", "error", "message"),
        [
            ({"method": "admm"}, ValueError, "method must be .* not 'admm'"),
            ({"init": "lrsdp"}, TypeError, "init must be a list of sets"),
            ({"init": [{0}]}, ValueError, "init must hold k=2"),
            ({"init": [{0}, set()]}, ValueError, r"init\[1\] is empty"),
            ({"init": [{0}, {4}]}, ValueError, r"init\[1\] holds 4"),
        ],
    )
    def test_refuses_bad_options(self, options, error, message):
        with pytest.raises(error, match=message):
            projected(np.eye(4), 2, 0, 0, **options)

    def test_refuses_what_cannot_fit_in_memory(self):
        with pytest.raises(ValueError, match="GB of memory"):
            projected(sp.eye_array(200_000), 200_000, 0, 0)

    def test_has_no_square_and_no_public_constructor(self):
        with pytest.raises(AttributeError, match=r"Y @ Y\.T"):
            _ = projected(np.eye(2), 1, 0, 0).Z
        with pytest.raises(TypeError, match="not built directly"):
            nx_neo.Relaxation()


class TestConvex:
    @pytest.mark.parametrize(("total", "outliers"), [(6, 0), (8, 0), (7, 1), (4, 2)])
    def test_no_clustering_beats_it(self, total, outliers):
        K, w = blobs(6)
        subsets = [rows for size in range(1, 7) for rows in itertools.combinations(range(6), size)]
        best = min(
            kernel_objective(K, w, (a, b))
            for a, b in itertools.combinations_with_replacement(subsets, 2)
            if len(a) + len(b) == total and len({*a, *b}) >= 6 - outliers
        )
        bound = convex(K, 2, total / 6 - 1 + 1e-12, outliers / 6, sample_weight=w).objective
        assert best / 4 < bound <= best + 1e-3

    @pytest.mark.parametrize("apart", [10, 1e4, 1e6])
    def test_holds_and_is_tight_for_groups_far_apart(self, apart):
        X = np.random.default_rng(0).normal(size=(30, 2)) + apart * np.eye(3, 2).repeat(10, axis=0)
        best = 10 * X.reshape(3, 10, 2).var(axis=1).sum()
        assert 0.99 * best < convex(X @ X.T, 3, 0, 0).objective <= best

    @pytest.mark.filterwarnings("ignore:solve_sdp did not converge")
    @pytest.mark.parametrize("loose", [{"max_iter": 30}, {"max_iter": 100}, {"tol": 0.05}])
    def test_holds_however_early_the_solver_stops(self, loose):
        K, w = nx_neo.graph_kernel(nx.les_miserables_graph(), sigma=0, weight=None)
        assert -9 < convex(K, 3, 0.3, 0.05, sample_weight=w, **loose).objective <= -2.859958

    @pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
    def test_ctrl_c_is_a_keyboard_interrupt(self, monkeypatch):
        scs = pytest.importorskip("scs")
        solve, timer = scs.SCS.solve, threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))

        def interrupted(*args, **options):
            timer.start()
            return solve(*args, **options)

        monkeypatch.setattr(scs.SCS, "solve", interrupted)
        with pytest.raises(KeyboardInterrupt):
            convex(blobs(60)[0], 3, 0.2, 0, tol=1e-300)

    def test_refuses_a_z_that_cannot_fit(self):
        with pytest.raises(ValueError, match=r"Z on 1,000,000 rows .* weight 0 out"):
            convex(sp.eye_array(10**6), 2, 0, 0, sample_weight=np.arange(10**6) < 20)

    def test_has_nothing_to_round(self):
        found = convex(np.eye(2), 1, 0, 0)
        assert not hasattr(found, "Y")
        with pytest.raises(TypeError, match="call solve_lrsdp"):
            found.round()

    def test_refuses_a_large_kernel(self):
        with pytest.raises(ValueError, match=r"at most 300 rows .* not 301"):
            nx_neo.solve_sdp(np.eye(301), 2, 0, 0)

    def test_names_the_missing_extra(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "cvxpy", None)
        with pytest.raises(ImportError, match=r"\[sdp\]"):
            nx_neo.solve_sdp(np.eye(2), 1, 0, 0)
