"""A guided call keeps its rules, and meets every budget that can be met."""

import networkx as nx
import numpy as np
import oracle
import pytest

from nx_neo._core.budget import Budget
from nx_neo._core.fit import Stopping
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._cut.methods import guided_method
from nx_neo._input.graphs import read_graph

ANY_SIZE = range(1, 1 << 62)


def pairs_of(U):
    return Memberships.from_pairs(np.argwhere(U) @ [1 << 32, 1], *U.shape)


def dense(state):
    return state.memberships.matrix().toarray() > 0


def method(G, probability, chosen, is_open, budget, sizes=ANY_SIZE, fixed=None, sigma=None):
    listed = (probability > 0) | chosen
    found = SoftCover(pairs_of(listed), probability[listed], chosen[listed])
    fixed = Memberships.nobody(0) if fixed is None else pairs_of(fixed)
    graph, stopping = read_graph(G, "weight")[1], Stopping(100, 0)
    return guided_method(
        graph, found, is_open[listed], fixed, budget, sizes, stopping, sigma, Workers()
    )


def balls(G, k, rng):
    """Return distinct connected communities that overlap, with no node of one edge in two."""
    U = np.zeros((len(G), k), bool)
    for j, source in enumerate(rng.choice([v for v in G if G.degree(v) > 1], k)):
        reached = [v for v in nx.bfs_tree(G, source) if G.degree(v) > 1 or not U[v].any()]
        U[reached[: 3 + j], j] = True
    return U


@pytest.mark.parametrize("sigma", [None, 0.0])
@pytest.mark.parametrize("edges", [1, 2])
def test_no_move_breaks_a_rule(edges, sigma):
    lowered = 0
    for seed in range(40):
        rng, G = np.random.default_rng(seed), nx.barabasi_albert_graph(25, edges, seed=seed)
        chosen = balls(G, 6, rng)
        is_open, A = rng.random(chosen.shape) < 0.8, oracle.adjacency(G)
        fixed = chosen & (rng.random(chosen.shape) < 0.1)
        budget = Budget(25, 6, chosen.sum(), chosen.any(axis=1).sum() - seed % 4)
        start, refine, relax = method(
            G, np.full(chosen.shape, 0.5), chosen, is_open, budget, range(3, 9), fixed, sigma
        )
        fit = refine(start)
        assert (dense(start) == chosen).all()
        assert fit.history == sorted(fit.history, reverse=True)
        lowered += fit.objective < start.objective
        for state in fit.state, relax(fit.state), refine(relax(fit.state)).state:
            U = dense(state)
            assert budget.kept_by(state.memberships)
            assert state.objective == pytest.approx(oracle.cut(A, U))
            assert (chosen == U)[~is_open | fixed].all()
            assert set(U.sum(axis=0)) <= set(range(3, 9))
            assert all(nx.is_connected(G.subgraph(np.flatnonzero(column))) for column in U.T)
            assert np.unique(U, axis=1).shape[1] == 6
            assert (U.sum(axis=1)[A.sum(axis=1) == 1] <= 1).all()
    assert lowered > 20


def test_a_request_is_refused_only_if_no_cover_meets_it():
    met = 0
    for seed in range(600):
        rng = np.random.default_rng(seed)
        G = nx.disjoint_union(
            nx.barabasi_albert_graph(9, 1 + seed % 2, seed=seed), nx.path_graph(3)
        )
        least, k = int(rng.integers(1, 5)), int(rng.integers(2, 6))
        most, found_k = least + int(rng.integers(5)), max(k + int(rng.choice([0, 0, -1, 1])), 2)
        chosen = rng.random((12, found_k)).argsort(axis=0) < rng.integers(least, most + 1, found_k)
        fixed = (chosen & (rng.random(chosen.shape) < 0.4))[:, :2]
        covered = int(rng.integers(k, 13))
        budget = Budget(12, k, covered + int(rng.integers(8)), covered)
        probability = rng.random(chosen.shape) * (rng.random(chosen.shape) < 0.5)
        request = G, probability, chosen, probability > 0.5, budget, range(least, most + 1), fixed
        fewest = max(
            np.maximum(fixed.sum(axis=0), least).sum() + (k - 2) * least,
            fixed.sum() + covered - fixed.any(axis=1).sum(),
        )
        if not fewest <= budget.total <= k * most:
            with pytest.raises(ValueError, match=r"(max_size|min_size|fixed).* alpha and beta"):
                method(*request)
            continue
        start, refine, relax = method(*request)
        met += 1
        for state in start, refine(relax(refine(start).state)).state:
            U = dense(state)
            assert budget.kept_by(state.memberships)
            assert set(U.sum(axis=0)) <= set(range(least, most + 1))
            assert U[:, :2][fixed].all()
    assert met > 150


@pytest.mark.parametrize(
    ("change", "flipped"),
    [(1, [6]), (2, [6, 7]), (3, [6, 7, 8]), (-1, [0]), (-2, [0, 1]), (-3, [0, 1, 2])],
)
def test_a_budget_takes_open_pairs_first_and_then_goes_by_probability(change, flipped):
    probability = np.array([[0.9, 0.6, 0.7, 1, 1, 1, 0.1, 0.4, 0.3, 0.2]]).T
    chosen, is_open = probability > 0.5, np.isin(np.arange(10), [0, 6])[:, None]
    budget = Budget(10, 1, 6 + change, 3)
    start = method(nx.complete_graph(10), probability, chosen, is_open, budget).start
    assert np.flatnonzero(dense(start) != chosen).tolist() == flipped


def test_growth_does_not_take_the_leaves_of_a_shared_hub():
    G = nx.star_graph(4)
    nx.add_cycle(G, [0, *range(5, 15)])
    chosen = np.eye(2, dtype=bool)[[0] * 5 + [1] * 10]
    chosen[0] = True
    start = method(G, chosen * 1.0, chosen, ~chosen, Budget(15, 2, 19, 15), range(3, 14)).start
    assert dense(start).sum() == 19
    assert dense(start).sum(axis=1)[:5].tolist() == [2, 1, 1, 1, 1]
