"""What a user expects of the answer. Unless a test expects one, any warning fails it."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import blocks, rate, same_block
from oracle import groups

from nx_neo import NEOWarning, neo_communities, neo_cover, planted_cover_graph
from nx_neo.quality import average_f1

seeds = pytest.mark.parametrize("seed", range(3))


def cliques(*sizes, linked=True):
    """Cliques joined in a path by single edges, or not at all, and the set of their node sets."""
    G = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    parts = list(nx.connected_components(G))
    if linked:
        nx.add_path(G, map(min, parts))
    return G, set(map(frozenset, parts))


@seeds
@pytest.mark.parametrize("init", ["lrsdp", "multilevel"])
@pytest.mark.parametrize(("n", "k", "alpha"), [(400, 4, 0.1), (1000, 20, 0.3)])
def test_a_planted_cover_is_recovered(n, k, alpha, init, seed):
    G = planted_cover_graph(n, k, alpha, 0.02, average_degree=16, seed=seed)
    found = neo_communities(G, k, alpha, 0.02, init=init, seed=seed)
    assert average_f1(G.graph["communities"], found) > 0.9


@seeds
@pytest.mark.parametrize("given", [{}, {"k": 12}, {"alpha": 0.2}, {"beta": 0.03}], ids=str)
def test_what_is_not_given_is_estimated(given, seed):
    G = planted_cover_graph(800, 12, 0.2, 0.03, average_degree=16, seed=seed)
    cover = neo_cover(G, seed=seed, **given)
    assert len(cover.communities) == pytest.approx(12, abs=1)
    assert cover.alpha == pytest.approx(0.2, abs=0.08)
    assert cover.beta == pytest.approx(0.03, abs=0.025)
    assert average_f1(G.graph["communities"], cover) > 0.9

    assert neo_cover(G, len(cover), cover.alpha, cover.beta, guided=True, seed=seed) == cover
    again = neo_cover(G, len(cover.communities), cover.alpha, cover.beta, seed=seed)
    assert again.membership.sum() == cover.membership.sum()
    assert average_f1(cover, again) > 0.9


@seeds
def test_disjoint_communities_get_about_no_overlap_or_outliers(seed):
    G = nx.planted_partition_graph(8, 40, 0.4, 0.01, seed=seed)
    cover = neo_cover(G, seed=seed)
    assert cover.alpha + cover.beta < 0.02
    assert cover.beta < 0.02
    assert average_f1(G.graph["partition"], cover) > 0.98


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("sizes", [(6,) * 8, (5, 10, 20, 40), (100, 10, 10)], ids=str)
def test_cliques_stay_whole_even_if_one_is_a_giant(sizes, linked):
    G, parts = cliques(*sizes, linked=linked)
    assert groups(neo_cover(G, len(sizes), 0, 0, seed=0)) == parts


@seeds
def test_isolated_nodes_and_those_with_only_chance_links_are_outliers(seed):
    G, parts = cliques(*[12] * 10)
    for drifter in range(5):
        G.add_edges_from((f"drifter {drifter}", 12 * j + drifter + 1) for j in range(10))
    G.add_node("hermit")
    assert groups(neo_cover(G, seed=seed)) == parts


@seeds
@pytest.mark.parametrize("given", [(), (4, 0, 0)])
def test_weights_decide(given, seed):
    G = nx.complete_graph(40)
    for u, v, data in G.edges(data=True):
        data.update(weight=20 if u // 10 == v // 10 else 1, other=20 if u % 4 == v % 4 else 1)
    by_weight = neo_communities(G, *given, seed=seed)
    by_other = neo_communities(G, *given, weight="other", seed=seed)
    assert by_weight == [set(range(j, j + 10)) for j in range(0, 40, 10)]
    assert by_other == [set(range(j, 40, 4)) for j in range(4)]


@pytest.mark.parametrize(("weight", "count"), [(1, 2), (0.01, 1)])
def test_a_node_is_shared_only_if_its_links_weigh_enough(weight, count):
    G, _ = cliques(*[10] * 5)
    G.add_edges_from(((5, node) for node in range(10, 20)), weight=weight)
    assert len(neo_cover(G, seed=0).communities_of(5)) == count


@seeds
@pytest.mark.parametrize("k", [6, "auto"])
def test_crumbs_do_not_use_up_k(k, seed):
    core = nx.planted_partition_graph(6, 50, 0.3, 0.02, seed=seed)
    G = nx.disjoint_union_all([core, *[nx.path_graph(2)] * 15])
    assert average_f1(core.graph["partition"], neo_communities(G, k, seed=seed)) > 0.95


@seeds
@pytest.mark.parametrize("alpha", [0, 0.2])
def test_whiskers_do_not_use_up_k(alpha, seed):
    G = nx.planted_partition_graph(4, 75, 0.15, 0.025, seed=seed)
    for j in range(8):
        G.add_edges_from([*combinations(range(300 + 4 * j, 304 + 4 * j), 2), (37 * j, 300 + 4 * j)])
    sizes = list(map(len, neo_communities(G, 4, alpha, 0, seed=seed)))
    assert sizes[0] < len(G) / 2
    assert sizes[-1] > 20


@seeds
@pytest.mark.parametrize("given", [(), (4,), (4, 0.2, 0), (6, 0.3, 0.05)], ids=str)
@pytest.mark.parametrize(
    "G",
    [
        pytest.param(nx.karate_club_graph(), id="karate"),
        pytest.param(nx.les_miserables_graph(), id="les miserables"),
        pytest.param(nx.grid_2d_graph(12, 12), id="grid"),
        pytest.param(nx.powerlaw_cluster_graph(300, 3, 0.5, seed=0), id="power law"),
        pytest.param(nx.connected_watts_strogatz_graph(200, 6, 0.1, seed=0), id="small world"),
    ],
)
def test_ordinary_graphs_get_no_degenerate_community(G, given, seed):
    found = neo_communities(G, *given, seed=seed)
    for first, second in combinations(found, 2):
        assert len(first & second) < 0.9 * len(first | second)
    for community in found:
        inside = G.subgraph(community)
        assert not list(nx.isolates(inside))
        assert max(map(len, nx.connected_components(inside))) > len(community) / 2


@pytest.mark.parametrize("function", [neo_communities, neo_cover])
@pytest.mark.parametrize(
    ("G", "given", "message"),
    [
        (nx.karate_club_graph(), (3, 2, 0), "near copies.*lower alpha"),
        (nx.star_graph(9), (3, 0, 0), "no edge into their community.*lower k"),
        (cliques(*[5] * 8, linked=False)[0], (2, 0, 0), "unconnected pieces.*raise k"),
        (nx.disjoint_union(nx.path_graph(3), nx.empty_graph(1)), (1, 0, 0), "isolated.*beta=0.25"),
        (nx.empty_graph(3), (), "isolated.*G has no edges"),
    ],
    ids=["copies", "strangers", "pieces", "isolated", "no edges"],
)
def test_a_forced_degeneracy_warns_at_the_caller(G, given, message, function):
    with pytest.warns(NEOWarning, match=message) as caught:
        function(G, *given, seed=0)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize("init", ["lrsdp", "multilevel"])
def test_every_k_from_one_to_n_works(init):
    G = nx.karate_club_graph()
    for k in range(1, len(G) + 1):
        found = neo_communities(G, k, 0, 0, init=init, seed=0)
        assert len(found) == k
        assert nx.community.is_partition(G, found)


def test_a_rough_start_is_completed_and_corrected():
    G, parts = cliques(8, 8, 8)
    init = [{1, 2, 3, 4, 9}, {10, 11, 12}, {17, 18}]
    assert groups(neo_cover(G, alpha=0, init=init, seed=0)) == parts


def test_lrsdp_finds_lower_cuts():
    G = nx.powerlaw_cluster_graph(1500, 4, 0.3, seed=0)
    ratios = [
        neo_cover(G, 12, 0.3, 0.02, seed=seed).objective
        / neo_cover(G, 12, 0.3, 0.02, seed=seed, init="multilevel").objective
        for seed in range(3)
    ]
    assert np.mean(ratios) < 1


def test_loose_pairs_do_not_take_a_community_from_a_component_that_can_use_it():
    G = nx.disjoint_union(nx.karate_club_graph(), nx.caveman_graph(100, 2))
    assert set().union(*neo_cover(G, 3, seed=0).communities) <= set(range(34))


def test_light_edges_alone_do_not_make_a_node_an_outlier():
    G = nx.ring_of_cliques(6, 8)
    for u, v, data in G.edges(data=True):
        data["weight"] = 100 if min(u % 8, v % 8) >= 4 else 1
    assert not neo_cover(G, 6, seed=0).outliers


def test_the_karate_club_leaders_are_each_in_one_community():
    cover = neo_cover(nx.karate_club_graph(), 2, 0.2, 0, weight=None, seed=0)
    assert sorted([cover.communities_of(0), cover.communities_of(33)]) == [[0], [1]]


@pytest.mark.parametrize("contrast", [1.02, 1.1, 1.3])
@pytest.mark.parametrize(("k", "size"), [(4, 10), (3, 7), (6, 20), (8, 5)])
def test_faint_blocks_of_a_complete_graph_are_cut_apart(k, size, contrast):
    weights = np.where(same_block(k * size, size), contrast, 1) * (1 - np.eye(k * size))
    assert rate((weights, blocks(*[size] * k)), k, 0, 0) == 1


@pytest.mark.parametrize("given", [(3, 0, 0), (3, 0), ("auto", 0)], ids=str)
def test_a_node_with_only_a_self_loop_is_not_placed_in_silence(given):
    G = nx.ring_of_cliques(3, 8)
    G.add_edge("loner", "loner")
    assert neo_cover(G, seed=0).outliers == {"loner"}
    with pytest.warns(NEOWarning, match=r"members \(1\) have no edge into their community"):
        neo_cover(G, *given, seed=0)
