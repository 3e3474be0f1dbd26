"""`neo_local` finds all the communities of a node, and reads little else."""

import copy
import random

import networkx as nx
import numpy as np
import pytest

from nx_neo import NEOWarning, neo_local, planted_cover_graph


def f1(found, truth):
    return 2 * len(found & truth) / (len(found) + len(truth))


def shuffled(G, seed):
    rng, H = random.Random(seed), type(G)()
    H.add_nodes_from(rng.sample(list(G), len(G)))
    H.add_edges_from(rng.sample(list(G.edges(data=True)), G.size()))
    return H


class Counted(dict):
    """Edge attributes that count how often they are read."""

    reads = 0

    def get(self, *arguments):
        Counted.reads += 1
        return super().get(*arguments)


class CountingGraph(nx.Graph):
    edge_attr_dict_factory = Counted


@pytest.fixture(scope="module")
def planted():
    G = planted_cover_graph(3000, 60, average_degree=14, seed=0)
    rng = random.Random(0)
    nx.set_edge_attributes(G, {edge: rng.choice([0.1, 0.2, 0.3]) for edge in G.edges}, "weight")
    return G


@pytest.mark.parametrize("size", [20, 100, 600])
def test_a_planted_group_of_any_size_is_found(size):
    G = nx.planted_partition_graph(6000 // size, size, 12 / size, 2 / 6000, seed=0)
    scores = [
        f1(neo_local(G, node, seed=node)[0], G.graph["partition"][node // size])
        for node in range(0, 6000, 750)
    ]
    assert np.mean(scores) > 0.9


@pytest.mark.parametrize("count", [2, 3, 100])
def test_a_shared_node_gets_all_its_cliques_and_the_others_one(count):
    G = nx.windmill_graph(count, 7)
    cliques = [
        frozenset({0, *piece}) for piece in nx.connected_components(G.subgraph(set(G) - {0}))
    ]
    assert set(map(frozenset, neo_local(G, 0, seed=0))) == set(cliques)
    assert neo_local(G, 1, seed=0) == [clique for clique in cliques if 1 in clique]


def test_the_community_with_most_of_the_weight_comes_first():
    large, small = set(range(9)), {0, *range(9, 15)}
    G = nx.compose(nx.complete_graph(large), nx.complete_graph(small))
    nx.set_edge_attributes(G, dict.fromkeys(nx.complete_graph(small).edges, 2), "weight")
    assert neo_local(G, 0, seed=0) == [small, large]
    assert neo_local(G, 0, weight=None, seed=0) == [large, small]


def test_a_collection_gets_the_communities_that_hold_most_of_it():
    G, first, far = nx.ring_of_cliques(500, 6), set(range(6)), set(range(1200, 1206))
    assert neo_local(G, iter([2, 3]), seed=0) == neo_local(G, (2, 3, 1203), seed=0) == [first]
    assert sorted(neo_local(G, np.array([2, 1203]), seed=0), key=min) == [first, far]


def test_a_tuple_that_is_a_node_is_no_collection():
    G = nx.relabel_nodes(nx.barbell_graph(5, 0), {9: (0, 1)})
    assert neo_local(G, (0, 1), seed=0) == [{5, 6, 7, 8, (0, 1)}]


@pytest.mark.parametrize("edges", [[], [("x", "x")], [("x", "y")], [("x", 0, {"weight": 0})]])
def test_a_node_without_a_group_has_no_community(edges):
    G = nx.ring_of_cliques(3, 5)
    G.add_node("x")
    G.add_edges_from(edges)
    assert neo_local(G, "x", seed=0) == []


def test_a_component_without_communities_is_one():
    G = nx.disjoint_union(nx.complete_graph(6), nx.karate_club_graph())
    assert neo_local(G, 0, seed=0) == [set(range(6))]


def test_a_large_random_graph_has_none():
    with pytest.warns(NEOWarning, match="found no community among"):
        assert neo_local(nx.gnm_random_graph(8000, 40_000, seed=0), 0, seed=0) == []


def test_the_edges_read_do_not_grow_with_the_graph_or_with_a_hub_nearby():
    reads = []
    for count in 600, 3000:
        G, Counted.reads = CountingGraph(nx.ring_of_cliques(count, 6)), 0
        G.add_edges_from((-1, node) for node in list(G))
        assert neo_local(G, 603, seed=0)[0] - {-1} == set(range(600, 606))
        reads.append(Counted.reads)
    assert 0 < reads[0] == reads[1]


def test_a_great_hub_gets_the_communities_of_its_heaviest_edges():
    G, heavy = nx.windmill_graph(1000, 6), {0, *range(4996, 5001)}
    nx.set_edge_attributes(G, dict.fromkeys(nx.complete_graph(heavy).edges, 2), "weight")
    with pytest.warns(NEOWarning, match="more than 2,048 neighbours"):
        found, again = (neo_local(H, 0, seed=0) for H in (G, shuffled(G, 0)))
    assert found == again
    assert found[0] == heavy
    assert {len(community) for community in found} == {6}


@pytest.mark.parametrize("label", [int, str, lambda node: frozenset({node}), lambda _: object()])
def test_the_order_of_edges_and_nodes_has_no_effect(planted, label):
    G = nx.relabel_nodes(planted, {node: label(node) for node in planted})
    H = shuffled(G, 0)
    for node in list(G)[::1000]:
        assert neo_local(G, node, seed=1) == neo_local(H, node, seed=1)


def test_every_form_of_a_graph_gives_the_same_answer(planted):
    rng = random.Random(0)
    directed, doubled = nx.DiGraph(), nx.MultiGraph()
    for u, v, weight in planted.edges(data="weight"):
        directed.add_edge(*rng.sample([u, v], 2), weight=weight)
        doubled.add_weighted_edges_from([(u, v, weight * 2.0**1023)] * 2)
    matrices = [nx.to_scipy_sparse_array(G, range(3000)) for G in (planted, directed)]
    view = nx.subgraph_view(planted, filter_node=lambda _: True)
    for node in 7, 1500:
        expected = neo_local(planted, node, seed=0)
        assert expected
        for G in directed, nx.MultiDiGraph(directed), doubled, view, *matrices:
            assert neo_local(G, node, seed=0) == expected


def test_a_data_frame_is_asked_by_label():
    pytest.importorskip("pandas")
    G = nx.les_miserables_graph()
    assert neo_local(nx.to_pandas_adjacency(G), "Marius", seed=0) == neo_local(G, "Marius", seed=0)


def test_negative_edges_part_two_camps():
    camp = np.arange(16) // 8
    assert neo_local(np.where(camp[:, None] == camp, 1, -1), 0, seed=0) == [set(range(8))]


def test_the_graph_is_not_changed():
    G = nx.karate_club_graph()
    before = copy.deepcopy(G)
    neo_local(G, 0, seed=0)
    assert nx.utils.graphs_equal(G, before)


@pytest.mark.parametrize("form", [nx.Graph, nx.to_scipy_sparse_array])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ab", "source 'ab' is not a node"),
        (-1, "source -1 is not a node"),
        (None, "source None is not a node"),
        ((70, 80), r"source \(70, 80\) is not a node"),
        ([0, 99], "source holds 99, which is not a node"),
        (set(), "source is empty"),
    ],
)
def test_an_unknown_source_is_named(form, source, message):
    with pytest.raises(ValueError, match=message):
        neo_local(form(nx.karate_club_graph()), source)


def test_weights_are_checked_as_in_the_whole_graph():
    G = nx.DiGraph([(1, 0, {"weight": "heavy"})])
    with pytest.raises(TypeError, match=r"edge \(1, 0\) of G has weight='heavy'"):
        neo_local(G, 0)
    with pytest.raises(TypeError, match="weight must be the name"):
        neo_local(G, 0, weight=len)
    with pytest.warns(NEOWarning, match="weight='wieght'") as caught:
        neo_local(nx.karate_club_graph(), 0, weight="wieght", seed=0)
    assert len(caught) == 1
