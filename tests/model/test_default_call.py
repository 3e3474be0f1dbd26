"""What the model finds when it is told nothing, or little. Any unexpected warning fails a test."""

import networkx as nx
import numpy as np
import pytest
from graphs import (
    bipartite,
    blocks,
    cliques,
    covers,
    exact,
    f1,
    nested,
    planted,
    same_block,
    similarities,
    windmill,
)

from nx_neo import NEOWarning, neo_communities, neo_cover
from nx_neo._core.memberships import Memberships
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph
from nx_neo._model.hubs import linked_to_all
from nx_neo._model.model import Prior
from nx_neo._model.search import Scored, climb, search
from nx_neo._model.sweeps import chain
from nx_neo.quality import average_f1


def heavier(case, nodes, weight):
    case[0].add_edges_from(nx.complete_graph(nodes).edges, weight=weight)
    return case


PLAIN = {
    "two triangles": cliques(*blocks(3, 3), chained=True),
    "a bow tie": windmill(2, 4),
    "a windmill": windmill(5, 6),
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


def test_a_light_clique_is_found_beside_a_heavy_one_that_it_overlaps():
    assert f1(heavier(cliques(range(10), range(8, 18)), range(10), 20)) > 0.9


@pytest.mark.xfail(strict=True, reason="light edges count for little where weights inform")
def test_the_light_clique_has_the_shared_nodes():
    assert exact(heavier(cliques(range(10), range(8, 18)), range(10), 20))


@pytest.mark.parametrize(
    ("case", "least"),
    [
        pytest.param(planted(1000, 50, 3, 0, average_degree=50), 0.95, id="four memberships"),
        pytest.param(bipartite(), 0.98, id="no triangles"),
        pytest.param(planted(1000, 2, 0, 0, mixing=0.3, average_degree=5), 0.85, id="faint"),
        pytest.param(planted(600, 10, 0.3, 0.05, mixing=0.25), 0.7, id="faint overlap"),
    ],
)
def test_planted_communities_are_recovered(case, least):
    assert f1(case) > least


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


def test_confidence_is_calibrated():
    G, truth = planted(2000, 80, 0.5, 0, mixing=0.3, average_degree=12)
    cover = neo_cover(G, seed=0)
    matches = [max(truth, key=lambda t, c=c: len(t & c) / len(t | c)) for c in cover]
    pairs, nodes = cover.confidence.tocoo(), cover.nodes
    right = np.array([nodes[i] in matches[j] for i, j in zip(pairs.row, pairs.col, strict=True)])
    for band in pairs.data < 0.7, (pairs.data >= 0.7) & (pairs.data < 0.9), pairs.data >= 0.9:
        assert right[band].mean() == pytest.approx(pairs.data[band].mean(), abs=0.2)
    assert neo_cover(G, 80, 0.5, 0, seed=0).confidence is None


def test_threads_change_nothing_on_a_graph_of_many_blocks():
    G, _ = planted(10_000, 200, 0.3, 0.02, mixing=0.3, average_degree=14)
    one, three = (neo_cover(G, seed=0, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert one == three
    assert (one.confidence != three.confidence).nnz == 0


def test_sweeps_pass_over_settled_nodes_but_return_to_them():
    graph, rng = read_graph(nx.ring_of_cliques(30, 10), None)[1], np.random.default_rng(0)
    model = search(graph, Prior(), rng, Workers(), Progress(False, 0))
    doubts = np.array([sample.doubt for sample in chain(model, 11, rng, Workers())])
    passed_over = np.diff(doubts, axis=0) > 0.005
    assert passed_over.mean() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("k", [4, 16])
def test_k_chooses_the_scale(k):
    assert f1((nested()[0], blocks(*[512 // k] * k)), k) > 0.97


def test_a_k_that_is_too_high_breaks_up_no_real_community():
    G, truth = planted(600, 6, 0, 0, average_degree=20)
    assert average_f1(truth, neo_communities(G, 9, seed=0)[:6]) > 0.98
    assert nx.community.is_partition(G, neo_communities(G, 9, 0, seed=0))


def test_resolution_changes_the_scale():
    G = nx.les_miserables_graph()
    counts = [np.mean([len(c) for c in covers(G, resolution=r)]) for r in (0.25, 1, 4, 100)]
    assert all(np.diff(counts) > 1)


def test_communities_below_min_size_merge_or_dissolve():
    G, truth = cliques(*blocks(20, 20, 5, 5), chained=True)
    G.update(nx.complete_graph(range(50, 54)))
    found = neo_communities(G, min_size=8, seed=0)
    assert min(map(len, found)) >= 8
    assert truth[0] in found
    assert not set().union(*found) & set(range(50, 54))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"resolution": 0}, ValueError, "resolution must be above 0"),
        ({"resolution": "2"}, TypeError, "resolution"),
        ({"resolution": 2, "k": 3}, ValueError, "resolution .* together with k"),
        ({"min_size": 0}, ValueError, "min_size"),
        ({"min_size": 35}, ValueError, "min_size must be from 1 to the 34"),
        ({"min_size": 4, "init": [{0}, {33}]}, ValueError, "min_size .* init"),
        ({"guided": "yes"}, ValueError, "guided must be True, False"),
        ({"guided": 1}, TypeError, "guided must be True, False"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), **options)


def test_a_warm_start_follows_a_graph_whose_nodes_come_and_go():
    G, truth = planted(1000, 20, 0.2, 0.02, average_degree=20)
    only_there = [c.difference(*(t for t in truth if t is not c)) for c in truth]
    before = G.subgraph(set(G) - truth[0] - set(range(200)))
    after = G.subgraph(set(G) - only_there[1] - set(range(900, 1000)))
    warm, cold = neo_cover(after, init=neo_cover(before, seed=0), seed=0), neo_cover(after, seed=0)
    assert len(warm.outliers) <= len(cold.outliers) + 10
    assert average_f1(cold, warm) > 0.93
    assert max(len(c & truth[0]) / len(c | truth[0] & set(after)) for c in warm) > 0.8


RING = nx.ring_of_cliques(8, 8)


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
def test_communities_come_and_go_in_a_warm_start(before, after, truth):
    assert f1((after, truth), init=neo_cover(before, seed=0)) > 0.99


def test_a_warm_start_may_have_more_communities_than_linked_nodes():
    G = nx.empty_graph(13)
    G.add_edge(0, 1)
    with pytest.warns(NEOWarning):
        assert len(neo_cover(G, 3, 0, init=[{0, 1}] * 3, seed=0)) == 3


def test_a_warm_start_on_the_same_graph_keeps_k():
    G = nx.les_miserables_graph()
    assert {len(cover) for cover in covers(G, init=neo_cover(G, 9, 0.1, 0, seed=0))} == {9}


def test_a_k_far_too_low_does_not_make_most_members_outliers():
    G, _ = windmill(100, 5)
    for seed in range(8):
        assert len(neo_cover(G, 2, seed=seed).outliers) < len(G) / 10
    with pytest.warns(NEOWarning, match="unconnected pieces: raise k"):
        neo_cover(nx.caveman_graph(20, 8), 2, seed=0)


def test_a_hub_does_not_join_greater_hubs_for_being_linked_to_them_all():
    G = nx.empty_graph(1000)
    G.add_edges_from((giant, node) for giant in range(3) for node in range(giant + 1, 1000))
    G.add_edges_from((3, node) for node in range(4, 200))
    cover = Memberships.from_labels(np.array([0, 0, 0, -1, 1, 1, 1] + [-1] * 993), 2)
    added = linked_to_all(read_graph(G, None)[1], cover)
    assert added.clusters[added.points == 3].tolist() == [1]


def test_a_round_of_seeds_that_loses_is_undone(monkeypatch):
    rng, bar = np.random.default_rng(0), Progress(False, 0)
    with Workers(1) as workers:
        start = Scored.of(search(read_graph(RING, None)[1], Prior(), rng, workers, bar), workers)
        ruined = start.model.keeping(np.arange(start.model.k) == 0)
        monkeypatch.setattr("nx_neo._model.search.add_seeds", lambda *_: ruined)
        monkeypatch.setattr("nx_neo._model.constants.SMALL_ROUNDS", 0)
        assert climb(start, rng, workers, bar) is start


def test_a_min_size_that_the_budget_undoes_is_warned_of():
    with pytest.warns(NEOWarning, match="below min_size=8"):
        neo_cover(RING, alpha=-0.1, min_size=8, seed=0)
