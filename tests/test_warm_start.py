"""A warm start changes what has changed, and nothing else."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from graphs import blocks, covers, f1, neighbours, nested, noise, partition, planted, rate

from nx_neo import Cover, NEOWarning, neo_cover
from nx_neo.quality import average_f1

RING = nx.ring_of_cliques(8, 8)
kinds = pytest.mark.parametrize("kind", [lambda cover: cover, list], ids=["Cover", "list"])


def share_kept(before, after):
    return np.mean([c in after for c in before])


@pytest.mark.parametrize(
    "G",
    [
        pytest.param(nx.les_miserables_graph(), id="novel"),
        pytest.param(planted(1000, 40, 0.4, 0.02, mixing=0.3)[0], id="hard"),
        pytest.param(neighbours([[0, 0], [5, 0], [0, 5]], 200)[0], id="neighbours"),
    ],
)
def test_an_unchanged_graph_keeps_its_cover_and_a_new_clique_is_all_that_is_added(G):
    old, G = neo_cover(G, seed=0), G.copy()
    assert all(cover == old for cover in covers(G, init=old))
    G.add_edges_from(combinations([(i,) for i in range(8)], 2))
    for cover in covers(G, init=old):
        assert (share_kept(old, cover), len(cover)) == (1, len(old) + 1)


@kinds
def test_a_few_new_edges_leave_most_communities_as_they_were(kind):
    G, _ = planted(2000, 50, 0.1, 0, average_degree=16)
    old = neo_cover(G, seed=0)
    G.add_edges_from(np.random.default_rng(0).integers(2000, size=(100, 2)).tolist())
    assert min(share_kept(old, cover) for cover in covers(G, init=kind(old))) >= 0.9


@pytest.mark.parametrize("shape", [(4, 50, 0.7, 0.4), (4, 50, 0.5, 0.2), (8, 40, 0.3, 0.06)])
def test_dense_blocks_that_are_given_rightly_stay(shape):
    for seed in range(10):
        G, truth = partition(*shape, seed)
        assert average_f1(truth, neo_cover(G, init=truth, seed=seed)) > 0.97


def changed(k, change):
    G, truth = partition(k, 40, 0.4, 0.04 / k)
    old, rng = neo_cover(G, seed=0), np.random.default_rng(0)
    if change == "split":
        G.remove_edges_from(product(range(20), range(20, 40)))
        truth[:1] = blocks(20, 20)
    elif change == "merge":
        G.add_edges_from(pair for pair in product(range(40), range(40, 80)) if rng.random() < 0.4)
        truth[:2] = blocks(80)
    elif change == "death":
        G.remove_edges_from(combinations(range(40), 2))
        truth[:1] = []
    else:
        G.remove_edges_from(list(G.edges(0)))
        G.add_edges_from((0, node) for node in range(40, 55))
        truth[:2] = [truth[0] - {0}, truth[1] | {0}]
    return G, truth, old


@kinds
@pytest.mark.parametrize("k", [4, 20])
@pytest.mark.parametrize("change", ["split", "merge", "death", "move"])
def test_what_edges_alone_have_changed_is_followed(change, k, kind):
    G, truth, old = changed(k, change)
    for cover in covers(G, init=kind(old)):
        assert len(cover) == len(truth)
        # The members of a dead community may follow their remaining edges.
        assert average_f1(truth, [c & set().union(*truth) for c in cover]) > 0.99


@kinds
def test_a_graph_that_has_turned_into_noise_is_warned_of(kind):
    with pytest.warns(NEOWarning, match="no communities"):
        assert len(neo_cover(noise(160, 16), init=kind(changed(4, "move")[2]), seed=0)) == 1


@kinds
def test_a_clique_that_is_cut_in_two_becomes_two(kind):
    G = nx.caveman_graph(4, 12)
    old = neo_cover(G, seed=0)
    G.remove_edges_from(product(range(6), range(6, 12)))
    assert rate((G, blocks(6, 6, 12, 12, 12)), init=kind(old)) == 1


def test_plain_sets_act_as_a_cover_of_them():
    G, _, old = changed(4, "split")
    assert neo_cover(G, init=list(old), seed=0) == neo_cover(G, init=Cover(list(old)), seed=0)


def test_a_given_k_stays():
    G, _, old = changed(4, "split")
    assert len(neo_cover(G, 4, init=old, seed=0)) == 4


def test_a_warm_start_follows_a_graph_whose_nodes_come_and_go():
    G, truth = planted(1000, 20, 0.2, 0.02, average_degree=20)
    only_there = [c.difference(*(t for t in truth if t is not c)) for c in truth]
    before = G.subgraph(set(G) - truth[0] - set(range(200)))
    after = G.subgraph(set(G) - only_there[1] - set(range(900, 1000)))
    warm, cold = neo_cover(after, init=neo_cover(before, seed=0), seed=0), neo_cover(after, seed=0)
    assert len(warm.outliers) <= len(cold.outliers) + 10
    assert average_f1(cold, warm) > 0.93
    assert max(len(c & truth[0]) / len(c | truth[0] & set(after)) for c in warm) > 0.8


def with_former_outliers_linked():
    G = nx.compose(RING, nx.empty_graph(range(64, 72)))
    return G, nx.compose(G, nx.complete_graph(range(64, 72))), blocks(*[8] * 9)


@pytest.mark.parametrize(
    ("before", "after", "truth"),
    [
        (RING, RING.subgraph(range(57)), blocks(*[8] * 7)),
        with_former_outliers_linked(),
        (RING, nx.disjoint_union(RING, nx.complete_bipartite_graph(9, 9)), blocks(*[8] * 8, 18)),
    ],
    ids=["death", "birth among outliers", "birth without triangles"],
)
def test_communities_come_and_go_with_their_nodes(before, after, truth):
    assert f1((after, truth), init=neo_cover(before, seed=0)) > 0.99


def test_a_warm_start_may_have_more_communities_than_linked_nodes():
    G = nx.empty_graph(13)
    G.add_edge(0, 1)
    with pytest.warns(NEOWarning):
        assert len(neo_cover(G, 3, 0, init=[{0, 1}] * 3, seed=0)) == 3


def test_a_warm_start_on_the_same_graph_keeps_k():
    G = nx.les_miserables_graph()
    assert {len(cover) for cover in covers(G, init=neo_cover(G, 9, 0.1, 0, seed=0))} == {9}


@kinds
@pytest.mark.parametrize("seed", range(3))
def test_a_continuum_is_not_broken_into_its_patches(kind, seed):
    G, _ = neighbours([[0, 0, 0, 0], [20, 0, 0, 0], [0, 20, 0, 0]], 200, seed=seed)
    old = neo_cover(G, seed=0)
    assert neo_cover(G, init=kind(old), seed=1) == old


@pytest.mark.parametrize("seed", range(3))
def test_a_large_sparse_community_splits(seed):
    G, truth = partition(3, 300, 0.04, 0.002, seed)
    old = neo_cover(G, seed=0)
    G.remove_edges_from(product(range(150), range(150, 300)))
    assert f1((G, blocks(150, 150) + truth[1:]), init=old) > 0.97


def rewired(G, share, seed=0):
    G, rng, edges = G.copy(), np.random.default_rng(seed), list(G.edges)
    count = round(share * len(edges))
    G.remove_edges_from(edges[i] for i in rng.choice(len(edges), count, replace=False))
    G.add_edges_from(rng.choice(list(G), (count, 2)).tolist())
    return G


@pytest.mark.parametrize("k", [2, 4, 16, 32])
@pytest.mark.parametrize("given", [False, True], ids=["k free", "k given"])
@pytest.mark.filterwarnings("ignore:with k=32")
def test_the_scale_of_init_outlasts_a_small_change(k, given):
    G, _ = nested()
    old = neo_cover(G, k, seed=0)
    for cover in covers(rewired(G, 0.01), k if given else "auto", init=old):
        assert abs(len(cover) - k) <= k // 16
        assert average_f1(old, cover) > 0.95


@pytest.mark.parametrize("change", ["split", "merge", "death"])
def test_a_change_that_comes_in_small_steps_is_followed(change):
    before, _ = partition(4, 40, 0.4, 0.01)
    after, truth, cover = changed(4, change)
    flips = list(nx.symmetric_difference(before, after).edges)
    flips = np.random.default_rng(0).permutation(flips)
    for step in np.array_split(flips, 10):
        for u, v in step.tolist():
            (before.remove_edge if before.has_edge(u, v) else before.add_edge)(u, v)
        cover = neo_cover(before, init=cover, seed=0)
    assert average_f1(truth, [c & set().union(*truth) for c in cover]) > 0.99


@kinds
def test_a_clique_among_members_of_other_communities_is_born(kind):
    G, truth = partition(12, 40, 0.25, 0.005)
    old, clique = neo_cover(G, seed=0), set(range(0, 480, 40))
    G.add_edges_from(combinations(clique, 2))
    assert f1((G, [*truth, clique]), init=kind(old)) > 0.98


@kinds
def test_new_members_of_old_communities_found_none_of_their_own(kind):
    G, truth = planted(1000, 20, 0.2, 0.02, average_degree=20)
    old = neo_cover(G.subgraph(range(300, 1000)), seed=0)
    assert {len(cover) for cover in covers(G, init=kind(old))} == {len(truth)}


def test_lost_edges_make_no_copies_and_no_communities_of_outliers():
    G = nx.disjoint_union_all([RING, *[nx.path_graph(2)] * 30])
    old = neo_cover(G, seed=0)
    G.remove_edges_from([(2, 3), (64, 65)])
    assert all(cover == old for cover in covers(G, init=old))


def test_communities_that_have_lost_all_that_told_them_apart_become_one():
    G = nx.compose(RING, nx.complete_graph([*range(8), 100]))
    old = Cover([{*range(8), 100}, *blocks(*[8] * 8)], G)
    assert rate((RING, blocks(*[8] * 8)), init=old) == 1


def test_a_saved_cover_resumes_as_the_original_does(tmp_path):
    G, _ = nested()
    old, later = neo_cover(G, 2, seed=0), rewired(G, 0.01)
    old.save(tmp_path / "old.json")
    loaded = Cover.load(tmp_path / "old.json")
    assert neo_cover(later, init=loaded, seed=0) == neo_cover(later, init=old, seed=0)


def test_another_unit_of_weight_is_no_change():
    G = nx.les_miserables_graph()
    old = neo_cover(G, resolution=2, seed=0)
    scaled = nx.Graph((u, v, {"weight": 0.3 * w}) for u, v, w in G.edges(data="weight"))
    assert neo_cover(scaled, init=old, seed=1) == old


def test_members_who_have_become_foes_part():
    G = nx.ring_of_cliques(4, 12)
    old = neo_cover(G, seed=0)
    G.add_edges_from(product(range(6), range(6, 12)), weight=-1)
    assert rate((G, blocks(6, 6, 12, 12, 12)), init=old) == 1


def test_outliers_that_join_into_a_component_are_not_left_out():
    G = nx.disjoint_union_all([RING, *[nx.path_graph(2)] * 3])
    old = neo_cover(G, seed=0)
    G.add_edges_from([(65, 66), (67, 68)])
    assert rate((G, blocks(*[8] * 8, 6)), init=old) == 1
