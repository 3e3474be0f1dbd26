"""A negative weight keeps two nodes apart."""

import networkx as nx
import numpy as np
import oracle
import pytest
from graphs import blocks, correlations, f1, noise, rate
from hypothesis import given
from test_contract import calls

from nx_neo import NEOWarning, neo_communities, neo_cover

quiet = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")


def camps(seed):
    """Friendship is random, and only enmity shows the four camps."""
    rng, label = np.random.default_rng(seed), np.arange(400) // 100
    foes = (rng.random((400, 400)) < 0.12) & (label[:, None] != label)
    return np.triu(np.where(foes, -1.0, rng.random((400, 400)) < 0.03), 1), blocks(*[100] * 4)


@pytest.mark.parametrize("given", [(), (4,), (4, 0, 0)], ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_enmity_alone_parts_camps(given, seed):
    assert f1(camps(seed), *given) > 0.93


def test_a_raw_correlation_matrix_runs_as_it_is():
    assert rate(correlations(20, 15)) == 1


def test_variables_that_move_against_each_other_are_kept_apart():
    R, _ = correlations(5, 20)
    sign = np.resize([1] * 10 + [-1] * 10, 100)
    assert rate((R * np.outer(sign, sign), blocks(*[10] * 10)), seeds=12) > 0.8


def test_large_modules_that_move_against_each_other_stay_whole():
    """Each is a component of the backbone, and so has no structure of its own."""
    for seed in range(3):
        rng, module = np.random.default_rng(seed), np.arange(1000) // 100
        factors = np.repeat(rng.normal(size=(5, 200)), 2, axis=0) * np.resize([1, -1], (10, 1))
        R = np.corrcoef(rng.normal(factors[module]))
        assert sorted(neo_communities(R, seed=seed), key=min) == [*map(set, blocks(*[100] * 10))]


@quiet
@given(calls([[1, 1, -1], [-2, -0.1, 0.3, 5], [-1]]))
def test_the_objective_is_the_signed_cut(call):
    G, options = call
    cover, A = neo_cover(G, **options), oracle.adjacency(G)
    U, friends = cover.membership.toarray(), np.maximum(A, 0)
    broken = ((friends @ ~U) * U).sum(axis=0) + (((friends - A) @ U) * U).sum(axis=0)
    volume = abs(A).sum(axis=1) @ U
    cut = np.where(volume > 0, broken / np.maximum(volume, 1e-300), 1).sum()
    assert cover.objective == pytest.approx(cut, abs=1e-7)
    assert oracle.keeps_budgets(U, *oracle.budgets(len(G), cover.alpha, cover.beta))


@pytest.mark.parametrize("seed", range(3))
def test_a_small_camp_of_few_friendships_stays_whole(seed):
    G = noise(400, 12, seed)
    G.add_weighted_edges_from((u, v, -1) for u, v in list(G.edges) if (u < 300) != (v < 300))
    assert f1((G, blocks(300, 100))) > 0.97


@quiet
@pytest.mark.parametrize(
    ("n", "friends", "foes"), [(16, 0.5, 0.5), (30, 0.3, 0.3), (30, 0, 0.4), (200, 0.05, 0.05)]
)
def test_random_signs_make_no_camps(n, friends, foes):
    counts = []
    for seed in range(20):
        chances = [friends, foes, 1 - friends - foes]
        A = np.random.default_rng(seed).choice([1, -1, 0], (n, n), p=chances)
        counts.append(len(neo_communities(np.triu(A, 1), seed=0)))
    assert counts.count(1) >= 18


def test_a_few_nodes_with_only_foes_form_their_camps():
    assert rate((-nx.to_numpy_array(nx.complete_multipartite_graph(5, 4, 3)), blocks(5, 4, 3))) == 1


def test_a_graph_in_which_all_are_foes_is_one_community_with_a_warning():
    with pytest.warns(NEOWarning, match="returned as one community"):
        assert neo_communities(np.eye(12) - 1, seed=0) == blocks(12)
