"""Fixed members and a greatest size."""

import networkx as nx
import oracle
import pytest
from graphs import (
    blocks,
    cliques,
    covers,
    f1,
    neighbours,
    partition,
    planted,
    rate,
)
from hypothesis import given
from hypothesis import strategies as st
from test_contract import WEIGHTS, graphs

from nx_neo import neo_cover, quality

quiet = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")


def test_known_members_guide_the_rest_as_well_as_the_harmonic_function():
    G, truth = partition(4, 150, 0.03, 0.008)
    G = G.subgraph(max(nx.connected_components(G), key=len)).copy()
    known = [set(sorted(c & set(G))[::10]) for c in truth]
    nx.set_node_attributes(G, {v: j for j, c in enumerate(known) for v in c}, "label")
    peer = nx.utils.groups(dict(zip(G, nx.node_classification.harmonic_function(G), strict=True)))
    guided = f1((G, truth), 4, fixed=known)
    assert guided > max(quality.average_f1(truth, peer.values()) - 0.01, f1((G, truth), 4))


def test_a_few_known_groups_leave_the_other_communities_alone():
    G, truth = planted(600, 12, 0.1, 0, average_degree=20)
    assert f1((G, truth), fixed=[set(sorted(c)[:5]) for c in truth[:3]]) > f1((G, truth)) - 0.03


def test_two_sets_in_one_community_divide_it():
    cover = neo_cover(nx.ring_of_cliques(4, 10), fixed=[{2, 3}, {4, 5}], seed=0)
    assert len(cover) == 5
    assert not set(cover.communities_of(2)) & set(cover.communities_of(4))


@quiet
@given(graphs([*WEIGHTS, [1, -1]]), st.data())
def test_each_fixed_set_ends_in_a_community_of_its_own(G, data):
    labels = data.draw(st.lists(st.integers(-6, 2), min_size=len(G), max_size=len(G)))
    fixed = [c for label, c in nx.utils.groups(dict(enumerate(labels))).items() if label >= 0]
    k = data.draw(st.just("auto") | st.integers(max(len(fixed), 1), len(G)))
    budgets = data.draw(st.sampled_from([(), (0, 0)]))
    if k != "auto" and sum(map(len, fixed)) + k - len(fixed) > len(G):
        budgets = ()
    cover = neo_cover(G, k, *budgets, fixed=fixed, seed=0)
    homes = nx.Graph(
        (-1 - i, j) for i, f in enumerate(fixed) for j, c in enumerate(cover) if f <= c
    )
    assert len(nx.max_weight_matching(homes)) == len(fixed)
    assert k in ("auto", len(cover))
    U = cover.membership.toarray()
    assert oracle.keeps_budgets(U, *oracle.budgets(len(G), cover.alpha, cover.beta))


@pytest.mark.parametrize("most", [8, 30, 150])
@pytest.mark.parametrize(
    "G",
    [planted(600, 6, 0.1, 0)[0], neighbours([[0, 0], [9, 0]], 200)[0]],
    ids=["planted", "points"],
)
def test_max_size_is_kept_without_making_outliers(G, most):
    for capped, free in zip(covers(G, max_size=most), covers(G), strict=True):
        assert len(capped[0]) <= most
        assert len(capped.outliers) <= len(free.outliers)


def test_max_size_divides_where_the_graph_is_thinnest():
    G, truth = cliques(*blocks(*[10] * 8))
    G.add_edges_from(
        (u, u + 10 + i) for j in range(0, 80, 20) for u in range(j, j + 5) for i in range(5)
    )
    assert rate((G, truth), max_size=12) == 1


@quiet
@given(graphs(WEIGHTS), st.integers(1, 8))
def test_max_size_holds_on_any_graph(G, most):
    assert len(neo_cover(G, max_size=most, seed=0)[0]) <= most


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
        ({"max_size": 0}, ValueError, "max_size must be an integer of at least 1"),
        ({"max_size": 5, "k": 3}, ValueError, "max_size .* together with k"),
        ({"max_size": 5, "min_size": 6}, ValueError, "min_size=6 is above max_size=5"),
        ({"max_size": 2, "fixed": [{0, 1, 2}]}, ValueError, r"fixed\[0\] has 3 .* max_size=2"),
        ({"max_size": 20, "alpha": 3}, ValueError, "max_size=20 have no room .* alpha"),
        ({"fixed": [{0}, {1}], "k": 1}, ValueError, "fixed has 2 sets, .* k=1"),
        ({"fixed": [{0, 1}, {1}], "alpha": 0}, ValueError, "fixed needs 35 .* alpha=0"),
        ({"fixed": [{0}, set()]}, ValueError, r"fixed\[1\] is empty"),
        ({"fixed": [{"x"}]}, ValueError, r"fixed\[0\] holds 'x', which is not in G"),
        ({"fixed": {0: 1}}, TypeError, "fixed must be a list of sets"),
        ({"fixed": [{0}], "guided": False}, ValueError, "fixed .* guided=False"),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met_names_both_sides(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), seed=0, **options)


def test_a_fixed_member_far_from_its_group_does_not_cost_the_group():
    G, truth = partition(8, 50, 0.25, 0.01)
    G.add_edges_from([(400, 399), (400, 398)])
    fixed = [set(sorted(nodes)[:3]) for nodes in truth]
    fixed[0].add(400)
    assert f1((G, truth), fixed=fixed) > 0.98
