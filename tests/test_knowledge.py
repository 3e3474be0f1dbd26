"""Negative weights and a greatest size."""

import networkx as nx
import numpy as np
import oracle
import pytest
from graphs import (
    blocks,
    correlations,
    f1,
    noise,
    planted,
    rate,
)
from hypothesis import given
from test_contract import calls

from nx_neo import neo_cover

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


@quiet
def test_the_options_combine():
    G, truth = planted(600, 6, 0, 0, average_degree=20)
    nx.set_node_attributes(G, {v: str(j) for j, c in enumerate(truth) for v in c}, "team")
    known = {min(c) for c in truth[:3]}
    G.add_edge(*sorted(known)[:2], weight=-1)
    cover = neo_cover(G, alpha=0.05, max_size=60, fixed=[known], features=["team"], seed=0)
    assert len(cover[0]) <= 60
    assert any(known <= c for c in cover)
    assert sum(map(len, cover)) == 630


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_size": 2, "fixed": [{0, 1, 2}]}, ValueError, r"fixed\[0\] has 3 .* max_size=2"),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met_names_both_sides(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), seed=0, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_camp_of_few_friendships_stays_whole(seed):
    G = noise(400, 12, seed)
    G.add_weighted_edges_from((u, v, -1) for u, v in list(G.edges) if (u < 300) != (v < 300))
    assert f1((G, blocks(300, 100))) > 0.97
