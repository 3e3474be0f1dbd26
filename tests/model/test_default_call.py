"""What the model finds when it is told nothing, or little. Any unexpected warning fails a test."""

import warnings

import networkx as nx
import numpy as np
import pytest
from graphs import (
    bipartite,
    block_model,
    blocks,
    cliques,
    copies,
    covers,
    exact,
    f1,
    from_chances,
    heavy_tailed,
    noise,
    partition,
    planted,
    rate,
    same_block,
    similarities,
    windmill,
)

from nx_neo import NEOWarning, neo_communities, neo_cover, planted_cover_graph
from nx_neo.generators import _planted_cover_matrix
from nx_neo.quality import average_f1


def heavier(case, nodes, weight):
    case[0].add_edges_from(nx.complete_graph(nodes).edges, weight=weight)
    return case


PLAIN = {
    "two triangles": cliques(*blocks(3, 3), chained=True),
    "a bow tie": windmill(2, 4),
    "a windmill": windmill(5, 6),
    "small cliques sharing two": cliques(range(6), range(4, 10)),
    "a windmill whose hub is no surprise": windmill(20, 4),
    "a windmill of triangles": windmill(10, 3),
    "a windmill of many blades": windmill(200, 4),
    "cliques sharing three": cliques(range(10), range(7, 17)),
    "a ring of overlaps": cliques(*[[(7 * i + j) % 70 for j in range(10)] for i in range(10)]),
    "a long chain": cliques(*blocks(*[5] * 1000), chained=True),
    "very unequal cliques": cliques(*blocks(100, 50, 20, 10, 5), chained=True),
    "a dominant clique": cliques(*blocks(100, 5)),
    "disjoint triangles": cliques(*blocks(*[3] * 20)),
    "a heavy clique": heavier(cliques(*blocks(8, 8)), range(8), 20),
    "a heavy edge": heavier(cliques(*blocks(*[5] * 10), chained=True), (1, 2), 1e6),
    "correlations": similarities(120, 6),
    "weights of 3 and 2": ((2 + same_block(40, 10)) * (1 - np.eye(40)), blocks(*[10] * 4)),
}


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("k_given", [False, True])
def test_what_anyone_can_see_is_found(name, k_given):
    assert exact(PLAIN[name], len(PLAIN[name][1]) if k_given else "auto")


@pytest.mark.parametrize("weight", [1.001, 1.2, 20])
def test_the_light_clique_has_the_shared_nodes(weight):
    assert exact(heavier(cliques(range(10), range(8, 18)), range(10), weight))


@pytest.mark.parametrize(
    ("case", "least"),
    [
        pytest.param(planted(1000, 50, 3, 0, average_degree=50), 0.95, id="four memberships"),
        pytest.param(bipartite(), 0.98, id="no triangles"),
        pytest.param(planted(1000, 2, 0, 0, mixing=0.3, average_degree=5), 0.85, id="faint"),
        pytest.param(planted(600, 10, 0.3, 0.05, mixing=0.25), 0.7, id="faint overlap"),
        pytest.param(heavy_tailed(2000, 4, 0.3, 10), 0.8, id="few, large and with hubs"),
    ],
)
def test_planted_communities_are_recovered(case, least):
    assert f1(case) > least


@pytest.mark.parametrize("size", [3, 4, 5])
def test_neighbours_in_a_ring_of_small_cliques_stay_apart(size):
    assert f1((nx.ring_of_cliques(30, size), blocks(*[size] * 30))) > 0.97


def test_a_search_that_is_catching_up_goes_on():
    """Under heavy overlap, true seeds score worse than none at all for several rounds."""
    assert f1(planted(1000, 50, 3, 0, average_degree=40)) > 0.6


@pytest.mark.parametrize(("n", "k", "degree"), [(20_000, 32, 12), (40_000, 16, 16)])
def test_no_large_sparse_community_is_lost(n, k, degree):
    A, truth = _planted_cover_matrix(n, k, 0.1, 0.03, mixing=0.3, average_degree=degree, seed=6)
    truth = [set(members.tolist()) for members in truth]
    assert np.mean([average_f1(truth, cover) for cover in covers(A, seeds=2)]) > 0.94


def test_small_regions_beside_a_large_one_are_found_as_well():
    large, truth = planted(5000, 100, 0.2, 0, average_degree=16)
    G = nx.disjoint_union_all([large, *[windmill(3, 6)[0]] * 4])
    blades = [set(c) for c in nx.find_cliques(G.subgraph(range(5000, len(G))))]
    for cover in covers(G, seeds=2):
        assert all(blade in cover for blade in blades)
        assert average_f1(truth + blades, cover) > 0.95


def test_outliers_with_many_edges_are_not_spread_over_the_communities():
    graphs = [planted_cover_graph(800, 12, 0.2, 0.03, average_degree=16, seed=s) for s in range(6)]
    assert np.mean([cover.alpha for G in graphs for cover in covers(G)]) < 0.237


def test_pendant_nodes_go_with_their_neighbour():
    for seed in range(6):
        G, _ = partition(8, 25, 0.4, 0.01, seed)
        G.add_edges_from((node % 200, node) for node in range(200, 800))
        assert len(neo_cover(G, seed=seed).outliers) < 20


def test_cliques_in_noise_are_found_alone():
    G, truth = cliques(*blocks(*[12] * 5))
    assert f1((nx.compose(G, nx.gnm_random_graph(1000, 4000, seed=2)), truth)) > 0.95


def test_weights_that_are_noise_do_little_harm():
    G, truth = planted(1000, 10, 0.2, 0.05, average_degree=20)
    plain, rng = f1((G, truth)), np.random.default_rng(0)
    nx.set_edge_attributes(G, {edge: rng.lognormal(0, 5) for edge in G.edges}, "weight")
    assert f1((G, truth)) > plain - 0.02 > 0.9


@pytest.mark.parametrize("weight", [None, "weight"])
def test_the_classic_graphs(weight):
    for cover in covers(nx.les_miserables_graph(), weight=weight):
        assert len(cover.communities_of("Valjean")) > 1
        assert "Javert" not in cover.outliers
    for cover in covers(nx.karate_club_graph(), weight=weight):
        assert 2 <= len(cover) <= 4
        assert not set(cover.communities_of(0)) & set(cover.communities_of(33))


@pytest.mark.parametrize(
    "G",
    [
        pytest.param(nx.gnm_random_graph(1000, 5000, seed=0), id="random"),
        pytest.param(nx.gnp_random_graph(100, 0.5, seed=0), id="dense"),
        pytest.param(nx.barabasi_albert_graph(1000, 3, seed=0), id="scale-free"),
        pytest.param(nx.complete_graph(20), id="complete"),
        pytest.param(nx.star_graph(50), id="star"),
    ],
)
def test_a_graph_without_communities_gets_one_and_a_warning(G):
    with pytest.warns(NEOWarning, match="no communities"):
        assert neo_communities(G, seed=0) == [set(G)]


def calibration(G, truth, seed):
    cover = neo_cover(G, seed=seed)
    matches = [max(truth, key=lambda t, c=c: len(t & c) / len(t | c)) for c in cover]
    pairs, nodes = cover.confidence.tocoo(), cover.nodes
    right = [nodes[i] in matches[j] for i, j in zip(pairs.row, pairs.col, strict=True)]
    return np.array([pairs.data, right])


@pytest.mark.parametrize(
    ("k", "alpha", "mixing", "degree"), [(40, 0.5, 0.3, 12), (8, 0.1, 0.35, 10), (8, 0.1, 0.25, 5)]
)
def test_confidence_is_a_probability(k, alpha, mixing, degree):
    options = {"mixing": mixing, "average_degree": degree}
    graphs = [planted_cover_graph(1000, k, alpha, 0, seed=seed, **options) for seed in range(3)]
    said, right = np.hstack([calibration(G, G.graph["communities"], 0) for G in graphs])
    bands = np.digitize(said, [0.6, 0.75, 0.9])
    assert abs(np.bincount(bands, said - right)).sum() / len(said) < 0.12
    assert right[said >= 0.9].mean() > 0.85


def test_the_papers_method_has_no_confidence():
    assert neo_cover(nx.karate_club_graph(), 2, 0.1, 0, seed=0).confidence is None


@pytest.mark.parametrize("n", [12, 20, 30, 50])
def test_small_random_graphs_are_warned_of(n):
    silent = 0
    for seed in range(10):
        with warnings.catch_warnings(record=True, action="always") as seen:
            neo_cover(noise(n, 4, seed), seed=0)
        silent += not seen
    assert silent <= 1


def users_and_items(seed):
    node = np.arange(360)
    chances = np.where(node[:, None] % 3 == node % 3, 0.3, 0.01) * (
        (node[:, None] < 300) != (node < 300)
    )
    G, _ = from_chances(chances, None, seed)
    return G, [{v for v in range(j, 360, 3) if G.degree(v)} for j in range(3)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda s: block_model([200, 20], [[0.1, 0.002], [0.002, 0.6]], s), id="loose"),
        pytest.param(lambda s: block_model([80, 40, 40], 0.01 + 0.4 * np.eye(3), s), id="dominant"),
        users_and_items,
    ],
)
def test_a_group_that_could_pass_for_the_background_is_found_whole(make, seed):
    G, truth = make(seed)
    assert min(average_f1(truth, cover) for cover in covers(G, seeds=4)) > 0.97


def test_hubs_with_a_few_links_into_each_clique_are_no_outliers():
    G, _ = cliques(*blocks(*[8] * 6))
    G.add_edges_from((hub, node) for hub in (-1, -2) for node in range(48) if node % 8 < 3)
    assert not any(cover.outliers for cover in covers(G))


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize("bridges", [0, 1, 5])
@pytest.mark.parametrize(
    "other", [nx.complete_graph(300), noise(200, 100)], ids=["clique", "noise"]
)
def test_what_lies_elsewhere_leaves_a_part_alone(other, bridges):
    part, truth = partition(12, 10, 0.7, 0.04)
    G = nx.disjoint_union(part, other)
    G.add_edges_from((20 * i, 120 + i) for i in range(bridges))
    for cover in covers(G):
        assert average_f1(truth, [c for c in cover if min(c) < 120]) > 0.95


BLURRED = pytest.mark.xfail(strict=True, reason="the single edges are far plainer borders")


@pytest.mark.parametrize("chained", [False, pytest.param(True, marks=BLURRED)])
def test_each_of_many_karate_clubs_is_divided(chained):
    found = covers(copies(nx.karate_club_graph(), 10, chained)[0], seeds=10)
    whole = [any({34 * i, 34 * i + 33} <= c for c in cover) for cover in found for i in range(10)]
    assert np.mean(whole) <= 0.05


@pytest.mark.parametrize("other", [nx.les_miserables_graph(), nx.complete_graph(300)], ids=len)
def test_a_social_network_is_divided_whatever_lies_in_another_component(other):
    for cover in covers(nx.disjoint_union(nx.les_miserables_graph(), other)):
        assert sum(max(c) < 77 for c in cover) >= 5


@pytest.mark.parametrize(("size", "shared", "chance"), [(10, 1, 1), (12, 2, 0.7), (30, 5, 0.3)])
def test_groups_that_share_members_stay_apart_behind_a_plain_border(size, shared, chance):
    pair = 2 * size - shared
    starts = [first + step for first in range(0, 8 * pair, pair) for step in (0, size - shared)]
    truth = [set(range(start, start + size)) for start in starts]
    member = np.array([[node in group for group in truth] for node in range(8 * pair)], float)
    assert f1(from_chances(np.where(member @ member.T, chance, 0.002), truth)) > 0.95


def test_groups_within_larger_groups_share_no_members():
    chances = 0.005 + 0.08 * np.kron(np.eye(4), np.ones((4, 4))) + 0.6 * np.eye(16)
    assert max(cover.alpha for cover in covers(block_model([20] * 16, chances)[0])) < 0.02


def test_a_star_beside_teams_is_a_community():
    G, _ = partition(40, 6, 0.9, 0.004)
    G.add_edges_from((240, node) for node in [*range(241, 280), 0, 50, 100, 150, 200])
    star = set(range(240, 280))
    assert all(max(len(c & star) / len(c | star) for c in cover) > 0.9 for cover in covers(G))


def test_packages_that_share_a_few_utilities_are_found():
    packages = [nx.barabasi_albert_graph(80, 2, seed) for seed in range(5)]
    G, rng = nx.disjoint_union_all(packages), np.random.default_rng(0)
    G.add_edges_from((v, -hub) for v in range(400) for hub in range(1, 7) if rng.random() < 0.2)
    assert f1((G, blocks(*[80] * 5))) > 0.85


def test_towns_that_a_few_roads_join_are_whole():
    G = nx.disjoint_union_all([nx.grid_2d_graph(side, side) for side in (20, 15, 12, 10)])
    G.add_edges_from(np.random.default_rng(0).integers(len(G), size=(12, 2)).tolist())
    assert f1((G, blocks(400, 225, 144, 100))) > 0.95


@pytest.mark.parametrize(
    "G", [nx.les_miserables_graph(), nx.relaxed_caveman_graph(12, 15, 0.3, 0)], ids=len
)
def test_the_seed_does_not_choose_the_scale(G):
    counts = [len(cover) for cover in covers(G, seeds=10)]
    assert max(counts) <= 1.5 * min(counts)


def test_loose_pairs_make_no_outliers_elsewhere():
    G = nx.les_miserables_graph()

    def outliers(pairs):
        H = nx.compose(G, nx.Graph((i, -i) for i in range(1, pairs + 1)))
        return np.mean([len(cover.outliers & set(G)) for cover in covers(H, seeds=60)])

    assert outliers(200) <= min(outliers(1) + 2, 7)


def test_a_triangle_beside_noise_makes_no_outliers():
    with pytest.warns(NEOWarning, match="each component is returned as one"):
        found = neo_communities(nx.disjoint_union(noise(1000, 12), nx.complete_graph(3)), seed=0)
    assert list(map(len, found)) == [1000, 3]


@pytest.mark.parametrize("spread", [0.1, 1])
def test_no_community_is_lost_for_being_lighter_than_the_others(spread):
    G, truth = planted(600, 12, 0.2, 0, average_degree=20)
    level = np.random.default_rng(0).lognormal(0, spread, 12)
    for u, v, data in G.edges(data=True):
        data["weight"] = max(
            (w for w, c in zip(level, truth, strict=True) if {u, v} <= c), default=1
        )
    for cover in covers(G):
        assert min(max(len(t & c) / len(t | c) for c in cover) for t in truth) > 0.7


@pytest.mark.parametrize("means", [(8, 0.5), (100, 0)])
def test_weights_alone_show_the_groups_of_a_sparse_graph(means):
    rng = np.random.default_rng(0)
    weights = 1 + rng.poisson(np.where(same_block(400, 50), *means))
    A = np.triu(weights * (rng.random((400, 400)) < 0.08), 1)
    assert f1((A + A.T, blocks(*[50] * 8))) > 0.85


def test_weights_find_what_the_edges_alone_do_not():
    G, truth = noise(400, 16), blocks(*[100] * 4)
    nx.set_edge_attributes(
        G, {(u, v): 1 + 9 * (u // 100 == v // 100) for u, v in G.edges}, "weight"
    )
    assert f1((G, truth)) > 0.8


def test_separate_stars_are_each_a_community():
    with pytest.warns(NEOWarning, match="each component is returned as one"):
        assert rate(copies(nx.star_graph(9), 6)) == 1


@pytest.mark.parametrize(
    "G",
    [copies(nx.star_graph(9), 6, chained=True)[0], nx.balanced_tree(3, 5), nx.path_graph(200)],
    ids=["stars", "tree", "path"],
)
def test_a_tree_is_divided_at_its_bottlenecks_with_a_warning(G):
    with pytest.warns(NEOWarning, match="chance would make bottlenecks"):
        cover = neo_cover(G, seed=0)
    assert all(nx.is_connected(G.subgraph(c)) for c in cover)
    assert nx.community.modularity(G, cover) > 0.7
    assert cover.confidence is None


def test_threads_change_nothing_on_a_graph_of_many_blocks():
    G, _ = planted(10_000, 200, 0.3, 0.02, mixing=0.3, average_degree=14)
    one, three = (neo_cover(G, seed=0, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert one == three
    assert (one.confidence != three.confidence).nnz == 0


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"resolution": 0}, ValueError, "resolution must be above 0"),
        ({"resolution": "2"}, TypeError, "resolution"),
        ({"resolution": 2, "k": 3}, ValueError, "resolution .* together with k"),
        ({"min_size": 0}, ValueError, "min_size"),
        ({"min_size": 35}, ValueError, "min_size must be from 1 to the 34"),
        ({"resolution": 2, "init": [{0}, {33}]}, ValueError, "resolution .* init"),
        ({"guided": "yes"}, ValueError, "guided must be True, False"),
        ({"guided": 1}, TypeError, "guided must be True, False"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), **options)


@pytest.mark.filterwarnings("ignore:.*one community is a giant")
def test_a_k_far_too_low_does_not_make_most_members_outliers():
    G, _ = windmill(100, 5)
    for seed in range(8):
        assert len(neo_cover(G, 2, seed=seed).outliers) < len(G) / 10
    with pytest.warns(NEOWarning, match="144 members of communities are left out: raise k"):
        neo_cover(nx.caveman_graph(20, 8), 2, seed=0)


@pytest.mark.parametrize("seed", range(3))
def test_many_communities_are_found_where_most_edges_are_noise(seed):
    sizes = np.repeat([30, 60, 120], [16, 8, 4])
    chances = 6 / sizes.sum() + np.diag(4.5 / sizes)
    assert f1(block_model(sizes, chances, seed)) > 0.6


@pytest.mark.filterwarnings("ignore:.*are whiskers")
@pytest.mark.parametrize("weight", [None, "weight"])
def test_a_partition_leaves_no_pendant_node_behind_a_shared_hub(weight):
    G = nx.les_miserables_graph()
    for cover in covers(G, alpha=0, weight=weight, seeds=10):
        assert nx.community.is_partition(G, cover)
        assert all(nx.is_connected(G.subgraph(community)) for community in cover)
