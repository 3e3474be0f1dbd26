from itertools import combinations, product
from math import log, prod

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from nx_neo._scores.rewiring import log_chance
from nx_neo.quality import significance


@pytest.mark.parametrize("degree", [[3, 2, 2, 1, 2, 2], [2, 2, 2, 2, 2, 2], [4, 3, 2, 1, 1, 1]])
def test_the_chance_is_near_that_from_a_count_of_all_graphs(degree):
    pairs = np.array(list(combinations(range(6), 2)))
    graphs = np.array(list(product([0, 1], repeat=len(pairs))))
    graphs = graphs[(graphs @ np.eye(6)[pairs].sum(axis=1) == degree).all(axis=1)]
    for members in np.array([[1.0, 1, 1, 0, 0, 0], [1, 0, 0, 1, 1, 0], [0, 1, 1, 0, 0, 0]]):
        counts = graphs @ members[pairs].prod(axis=1)
        inside = np.unique(counts)
        sets = sparse.csr_array(np.tile(members, (len(inside), 1)))
        exact = (counts[:, None] >= inside).mean(axis=0)
        ratio = np.exp(log_chance(sets, inside, np.array(degree, float))) / exact
        assert 1 / 2 < ratio.min() <= ratio.max() < 3  # too high a chance only costs power


def rewired(G, seed):
    G = nx.Graph(G.edges)
    return nx.double_edge_swap(G, 10 * len(G.edges), max_tries=10**6, seed=seed)


def with_noise(G, seed):
    """Weights that depend on their ends and on chance, but on no community."""
    rng = np.random.default_rng(seed)
    pull = rng.lognormal(size=len(G))
    G.add_weighted_edges_from((u, v, pull[u] * pull[v] * rng.lognormal()) for u, v in list(G.edges))
    return G


@pytest.mark.parametrize(
    "null",
    [
        lambda seed: nx.gnp_random_graph(11, 0.25, seed),
        lambda seed: nx.gnp_random_graph(11, 0.7, seed),
        lambda seed: nx.random_regular_graph(4, 11, seed),
        lambda seed: rewired(nx.barabasi_albert_graph(11, 2, seed), seed),
        lambda seed: with_noise(nx.complete_graph(11), seed),
    ],
    ids=["sparse", "dense", "regular", "hubs", "weighted"],
)
def test_even_a_search_of_all_sets_seldom_finds_one_in_a_random_graph(null):
    every_set = [set(np.flatnonzero(bits).tolist()) for bits in product([0, 1], repeat=11)]
    least = np.array([significance(null(seed), every_set).min() for seed in range(20)])
    assert (least < 0.05).sum() <= 1


@pytest.mark.parametrize(
    "G",
    [
        nx.gnm_random_graph(500, 700, seed=0),
        nx.from_prufer_sequence(np.random.default_rng(0).integers(500, size=498).tolist()),
        nx.bipartite.gnmk_random_graph(100, 400, 1500, seed=0),
        rewired(nx.les_miserables_graph(), 0),
        with_noise(nx.barabasi_albert_graph(300, 4, seed=0), 0),
    ],
    ids=["sparse", "tree", "bipartite", "rewired", "weighted"],
)
def test_what_other_methods_find_in_a_random_graph_is_not_significant(G):
    found = [*nx.community.louvain_communities(G, seed=0), *nx.find_cliques(G)]
    found += nx.community.louvain_communities(G, resolution=5, seed=0)
    assert significance(G, found).min() > 0.05


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.les_miserables_graph()], ids=len)
def test_a_search_finds_nothing_once_a_graph_with_hubs_is_rewired(G):
    for seed in range(10):
        null = rewired(G, seed)
        found = [nx.community.louvain_communities(null, resolution=r, seed=0) for r in (0.5, 1, 2)]
        assert significance(null, [c for cover in found for c in cover]).min() > 0.05


def test_weights_that_only_follow_their_ends_make_no_community():
    pull = np.sort(np.random.default_rng(0).lognormal(size=300))
    sets = [range(start, start + size) for size in (40, 100) for start in range(0, 201, 25)]
    assert significance(np.outer(pull, pull), sets).min() > 0.05


@pytest.mark.parametrize("weight", ["weight", None])
def test_communities_around_hubs_are_significant(weight):
    G = nx.karate_club_graph()
    factions = nx.utils.groups(dict(G.nodes(data="club"))).values()
    assert significance(G, factions, weight=weight).max() < 0.01
    G = nx.les_miserables_graph()
    bishop = {"Myriel", *G["Myriel"]} - {"Valjean"}
    assert significance(G, [bishop], weight=weight) < 0.01


def test_a_shared_hub_does_not_hide_a_community():
    G = nx.gnm_random_graph(300, 600, seed=0)
    G.add_edges_from(combinations([*range(300, 306), 0], 2))
    G.add_edges_from((0, node) for node in range(1, 300, 2))
    alone, with_hub, among_strangers = significance(
        G, [range(300, 306), [0, *range(300, 306)], range(280, 306)]
    )
    assert with_hub <= alone < 1e-6
    assert among_strangers > 0.05


def test_a_fringe_does_not_hide_a_community():
    G = nx.planted_partition_graph(2, 60, 0.25, 0.04, seed=0)
    rng = np.random.default_rng(0)
    G.add_edges_from((leaf, int(rng.integers(120))) for leaf in range(120, 720))
    with_fringe, across = significance(G, [[*range(60), *range(120, 420)], range(0, 720, 2)])
    assert with_fringe < 1e-6
    assert across == 1


def test_small_cliques_are_significant():
    G = nx.gnm_random_graph(1000, 5000, seed=0)
    G.add_edges_from(combinations(range(5), 2))
    assert significance(G, [range(5)]) < 0.01
    assert significance(nx.ring_of_cliques(10, 4), [range(4)]) < 0.01
    assert significance(nx.barbell_graph(5, 0), [range(5)]) < 0.05


def test_a_large_sparse_community_is_significant():
    G = nx.planted_partition_graph(4, 100, 0.1, 0.02, seed=0)
    planted, across = significance(G, [range(100), range(0, 400, 4)])
    assert planted < 1e-10
    assert across == 1


def test_the_value_for_a_lone_clique():
    rivals = log(1365 * 12)  # the sets of 4 among 15 nodes, which get 1/12 of the error rate
    G = nx.disjoint_union(nx.complete_graph(4), nx.cycle_graph(11))
    # The graphs with these degrees are counted by Bender and Canfield's formula, and those of
    # eleven nodes of degree 2 exactly.
    half_wedges = 46 / 34 / 2
    graphs = log(prod(range(1, 34, 2)) / 6**4 / 2**11) - half_wedges - half_wedges**2
    expected = log(3_438_045) - graphs + rivals + log(2)  # the whole graph gets half of the rate
    assert np.log(significance(G, [range(4)])) == pytest.approx(expected, abs=log(2))


@pytest.mark.parametrize("noise", [0, 0.2])
def test_weights_alone_can_make_a_community(noise):
    jitter = np.random.default_rng(0).normal(0, noise, (40, 40))
    A = np.kron(np.eye(4), np.ones((10, 10))) + 2 + jitter + jitter.T
    sets = [range(10), range(5, 15)]
    block, across = p = significance(A, sets)
    assert block < 1e-6
    assert across == 1
    assert significance(np.exp(10 * A), sets).tolist() == p.tolist()
    assert significance(A, sets, weight=None).tolist() == [1, 1]


def test_weights_that_are_noise_cost_nothing():
    G = nx.ring_of_cliques(8, 6)
    plain = significance(G, [range(6)])
    assert significance(with_noise(G, 0), [range(6)]) == pytest.approx(plain, rel=1e-9, abs=0)


def test_loops_and_isolated_nodes_change_nothing():
    G = nx.ring_of_cliques(5, 4)
    plain = significance(G, [range(4)])
    G.add_nodes_from(range(20, 90))
    G.add_edges_from([(0, 0), (9, 9), (20, 20)])
    assert significance(G, [range(4), [*range(4), 20, 21]]) == pytest.approx(np.repeat(plain, 2))


def test_sets_that_say_nothing_get_1():
    G = nx.ring_of_cliques(5, 4)
    assert significance(G, [[], [0], G, [0, 10]]).tolist() == [1, 1, 1, 1]
    assert significance(nx.empty_graph(3), [{0, 1}]).tolist() == [1]
    assert significance(G, []).shape == (0,)
