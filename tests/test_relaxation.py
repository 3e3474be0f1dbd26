from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from nx_neo._engine.budget import Budget
from nx_neo._engine.iteration import Stopping, iterate
from nx_neo._engine.memberships import Memberships, pack
from nx_neo._engine.selection import listed_prices, select
from nx_neo._engine.threads import Workers
from nx_neo._geometry.sparse import SparseKernel
from nx_neo._relaxation._counts import AllowedCounts
from nx_neo._relaxation.initialise import relax_densely, relax_on_support
from nx_neo._relaxation.problem import Problem
from nx_neo._relaxation.projected import Point, ProjectedSolver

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
