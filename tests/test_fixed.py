"""Sets of nodes that are known to belong together."""

import warnings

import networkx as nx
import oracle
import pytest
from graphs import f1, partition, planted
from hypothesis import given
from hypothesis import strategies as st
from test_contract import WEIGHTS, graphs

from nx_neo import NEOWarning, neo_cover, quality

quiet = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")


def test_known_members_guide_the_rest_as_well_as_the_harmonic_function():
    G, truth = partition(4, 150, 0.03, 0.008)
    G = G.subgraph(max(nx.connected_components(G), key=len)).copy()
    known = [set(sorted(c & set(G))[::10]) for c in truth]
    nx.set_node_attributes(G, {v: j for j, c in enumerate(known) for v in c}, "label")
    peer = nx.utils.groups(dict(zip(G, nx.node_classification.harmonic_function(G), strict=True)))
    guided = f1((G, truth), 4, fixed=known)
    with warnings.catch_warnings(action="ignore", category=NEOWarning):
        unaided = f1((G, truth), 4)
    assert guided > max(quality.average_f1(truth, peer.values()) - 0.01, unaided)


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


def test_a_fixed_member_far_from_its_group_does_not_cost_the_group():
    G, truth = partition(8, 50, 0.25, 0.01)
    G.add_edges_from([(400, 399), (400, 398)])
    fixed = [set(sorted(nodes)[:3]) for nodes in truth]
    fixed[0].add(400)
    assert f1((G, truth), fixed=fixed) > 0.98


def test_a_known_member_that_is_shared_does_not_cost_the_overlap():
    G, truth = planted(1000, 20, 0.3, 0.02)
    assert f1((G, truth), fixed=[set(sorted(c)[::10]) for c in truth]) > 0.85


@quiet
def test_many_sets_beside_a_hub_each_stay_in_their_clique():
    G = nx.compose(nx.ring_of_cliques(200, 10), nx.star_graph([2000, *range(2000)]))
    cover = neo_cover(G, fixed=[{node} for node in range(0, 2000, 5)], seed=0)
    assert len(cover) == 400
    assert sum(len({node // 10 for node in c - {2000}}) == 1 for c in cover) >= 390


@quiet
def test_the_leaves_of_a_hub_between_many_sets_are_still_placed():
    cover = neo_cover(nx.star_graph(400), fixed=[{leaf} for leaf in range(1, 201)], seed=0)
    assert (len(cover), cover.outliers) == (200, set())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"fixed": [{0}, {1}, {2}]}, {"fixed"}),
        ({"fixed": [{0}, {1}, {2}], "alpha": 0.1}, {"fixed", "alpha"}),
        ({"fixed": [{0}, {1}, {2}], "alpha": -0.5, "beta": 0.5}, {"fixed", "alpha", "beta"}),
    ],
    ids=str,
)
def test_the_warning_of_small_communities_names_only_what_was_given(options, named):
    with pytest.warns(NEOWarning) as caught:
        neo_cover(nx.ring_of_cliques(4, 8), min_size=8, seed=0, **options)
    (message,) = (str(w.message) for w in caught if "below min_size" in str(w.message))
    assert {name for name in ("fixed", "alpha", "beta", "guided") if name in message} == named


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fixed": [{0}, {1}], "k": 1}, ValueError, "fixed has 2 sets, .* k=1"),
        ({"fixed": [{0, 1}, {1}], "alpha": 0}, ValueError, "fixed needs 35 .* alpha=0"),
        ({"fixed": [{0}, set()]}, ValueError, r"fixed\[1\] is empty"),
        ({"fixed": [{"x"}]}, ValueError, r"fixed\[0\] holds 'x', which is not in G"),
        ({"fixed": {0: 1}}, TypeError, "fixed must be a list of sets"),
        ({"fixed": [{0}], "guided": False}, ValueError, "fixed .* guided=False"),
    ],
    ids=str,
)
def test_sets_that_cannot_be_kept_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), seed=0, **options)
