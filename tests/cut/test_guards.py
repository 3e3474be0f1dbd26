"""With k, alpha and beta given, the result has no giants, whiskers, pieces or copies."""

from itertools import combinations, pairwise
from statistics import fmean

import networkx as nx
import pytest

from nx_neo import neo_cover

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

MISERABLES = nx.les_miserables_graph()
TREE = nx.barabasi_albert_graph(600, 1, seed=0)
SPARSE = nx.powerlaw_cluster_graph(600, 2, 0.6, seed=0)


def covers(G, k, alpha=0, beta=0, seeds=3):
    return [neo_cover(G, k, alpha, beta, seed=seed) for seed in range(seeds)]


def with_whiskers(blocks, size, inside, between, whiskers, whisker_size):
    G = nx.planted_partition_graph(blocks, size, inside, between, seed=0)
    for j in range(whiskers):
        clique = range(len(G), len(G) + whisker_size)
        G.add_edges_from([*combinations(clique, 2), (7 * j, clique[0])])
    return G


def chain(*sizes):
    G = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    G.add_edges_from([(max(a), min(b)) for a, b in pairwise(nx.connected_components(G))])
    return G


@pytest.mark.parametrize(
    ("G", "given", "least", "most"),
    [
        (with_whiskers(4, 300, 0.04, 0.006, 8, 12), (4,), 250, 400),
        (with_whiskers(4, 25, 0.4, 0.06, 8, 5), (4,), 20, 50),
        (with_whiskers(6, 100, 0.12, 0.004, 6, 30), (6,), 1, 400),
        (with_whiskers(2, 300, 0.04, 0.006, 1, 12), (2,), 280, 320),
        (nx.karate_club_graph(), (5, 2), 1, 30),
    ],
    ids=["large blocks", "small blocks", "large whiskers", "one whisker", "heavy overlap"],
)
def test_no_community_is_a_giant_or_a_whisker(G, given, least, most):
    sizes = [len(members) for cover in covers(G, *given) for members in cover]
    assert least <= min(sizes)
    assert max(sizes) <= most


def test_blocks_beside_many_whiskers_seldom_merge_into_a_giant():
    G = with_whiskers(8, 100, 0.12, 0.004, 8, 30)
    assert fmean(len(cover[0]) for cover in covers(G, 8, seeds=20)) < 0.45 * len(G)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_thinnest_of_many_whiskers_are_not_taken_for_clear_parts(k):
    G = nx.barabasi_albert_graph(2000, 3, seed=0)
    for j, size in enumerate(range(4, 16)):
        clique = range(len(G), len(G) + size)
        G.add_edges_from([*combinations(clique, 2), *((j, v) for v in clique[: 1 + j // 3 * 2])])
    assert all(len(cover[1]) > 15 for cover in covers(G, k))


@pytest.mark.parametrize(
    "sizes", [(40, 4, 4, 4, 4), (60, 5, 5, 5), (500, 4, 4, 4, 4)], ids=lambda sizes: str(sizes[0])
)
def test_a_huge_clique_is_not_cut_to_make_up_k(sizes):
    for cover in covers(chain(*sizes), len(sizes)):
        assert list(map(len, cover)) == list(sizes)


def test_a_giant_takes_the_nodes_that_plainly_belong_to_it():
    start = [set(range(90)), set(range(90, 110))]
    assert neo_cover(chain(100, 10), 2, 0, 0, init=start)[0] == set(range(100))


@pytest.mark.parametrize(
    ("G", "given", "seeds", "rate"),
    [*((TREE, (k, 0.2), 3, 1) for k in (12, 20, 30)), (SPARSE, (8, -0.6, 0.6), 40, 0.75)],
)
def test_communities_are_mostly_in_one_piece(G, given, seeds, rate):
    def whole(members):
        return max(map(len, nx.connected_components(G.subgraph(members)))) >= 0.85 * len(members)

    assert fmean(all(map(whole, cover)) for cover in covers(G, *given, seeds=seeds)) >= rate


@pytest.mark.parametrize(
    ("G", "given"),
    [(MISERABLES, (8, 4)), (MISERABLES, (12, 5)), (nx.ring_of_cliques(12, 9), (12, 5))],
)
def test_heavy_overlap_makes_no_near_copies(G, given):
    for cover in covers(G, *given, seeds=10):
        assert all(len(a & b) <= 0.9 * len(a | b) for a, b in combinations(cover, 2))
