import copy
import json
import re
import warnings
from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from nx_neo import (
    Cover,
    community_graph,
    planted_cover_graph,
    set_community_attributes,
    track_communities,
)


def column(G, key="community"):
    return [value for _, value in G.nodes(data=key)]


def test_format():
    G = nx.path_graph(5)
    set_community_attributes(G, [{0, 1}, set(), np.array([1, 2, 3, 3])])
    assert column(G) == [0, 0, 2, 2, -1]
    assert column(G, "community_count") == [1, 2, 1, 1, 0]
    assert column(G, "community_all") == [";0;", ";0;2;", ";2;", ";2;", ";"]


@pytest.mark.parametrize(
    ("write", "read"), [(nx.write_gexf, nx.read_gexf), (nx.write_graphml, nx.read_graphml)]
)
@pytest.mark.parametrize("name", ["community", '<a & "b"> é'])
def test_round_trip(write, read, name, tmp_path):
    G = nx.les_miserables_graph()
    set_community_attributes(G, nx.community.k_clique_communities(G, 4), name)
    assert {0, 1, 2} <= set(column(G, f"{name}_count"))
    write(G, tmp_path / "graph")
    H = read(tmp_path / "graph")
    for key, kind in [(name, int), (f"{name}_count", int), (f"{name}_all", str)]:
        assert dict(H.nodes(data=key)) == dict(G.nodes(data=key))
        assert {type(value) for value in column(H, key)} == {kind}


def test_text_tells_community_1_from_11():
    G = nx.empty_graph(12)
    set_community_attributes(G, [{j, 0} for j in G])
    assert [v for v, text in G.nodes(data="community_all") if re.fullmatch(".*;1;.*", text)] == [
        0,
        1,
    ]


@pytest.mark.parametrize(("weight", "main"), [("weight", 1), (None, 0), ("other", 2)])
def test_main_community_holds_most_edge_weight(weight, main):
    G = nx.star_graph(5)
    G.edges[0, 3]["weight"] = G.edges[0, 4]["other"] = 3
    G.edges[0, 5].update(weight=9, other=9)  # the heaviest, but not to a community of node 0
    set_community_attributes(G, [{0, 1, 2}, {0, 3}, {0, 4}, {5}], weight=weight)
    assert G.nodes[0]["community"] == main


def test_parallel_edges_add_up():
    G = nx.MultiGraph([(0, 1), (0, 2), (0, 2)])
    set_community_attributes(G, [{0, 1}, {0, 2}])
    assert column(G) == [1, 0, 1]


def test_member_without_edges_gets_its_lowest_community():
    G = nx.empty_graph(2)
    set_community_attributes(G, [{1}, {0}, {0}])
    assert column(G) == [1, 0]


def test_no_communities():
    G = nx.path_graph(2)
    set_community_attributes(G, [])
    assert column(G) == [-1, -1]


def test_cover_gives_the_strongest_whatever_the_node_order():
    G = nx.path_graph("abcde")
    cover = SimpleNamespace(
        nodes=list("dcba"),
        communities=[set("abc"), set("bcd")],
        strength=csr_array(([0.0, 0.5, 0.5, 0.1, 0.9, 1.0], [1, 0, 1, 0, 1, 0], [0, 1, 3, 5, 6])),
    )
    set_community_attributes(G, cover)
    assert column(G) == [0, 1, 0, 1, -1]


@pytest.mark.parametrize("key", ["community", "community_count", "community_all"])
def test_existing_attribute_is_replaced_only_on_request(key):
    G = nx.path_graph(3)
    G.nodes[2][key] = "mine"
    with pytest.raises(ValueError, match=f"node 2 .* '{key}'.* overwrite=True"):
        set_community_attributes(G, [{0, 1, 2}])
    assert dict(G.nodes(data=True)) == {0: {}, 1: {}, 2: {key: "mine"}}

    set_community_attributes(G, [{0, 1, 2}], "neo")
    assert G.nodes[2] == {key: "mine", "neo": 0, "neo_count": 1, "neo_all": ";0;"}
    set_community_attributes(G, [{0}], "neo", overwrite=True)
    assert G.nodes[2] == {key: "mine", "neo": -1, "neo_count": 0, "neo_all": ";"}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"communities": [{0}, {1, 7}]}, ValueError, r"communities\[1\] holds 7"),
        ({"communities": [0, 1, 1]}, TypeError, r"communities\[0\]"),
        ({"weight": "bad"}, ValueError, "bad=inf"),
        ({"name": 3}, TypeError, "name .* 3"),
        ({"name": ""}, ValueError, "name=''"),
        ({"name": "label"}, ValueError, "name='label'"),
        ({"name": "a\0"}, ValueError, "name="),
        ({"G": np.eye(3)}, TypeError, "G must be a networkx graph"),
    ],
)
def test_bad_input_changes_nothing(arguments, error, message):
    G = nx.path_graph(3)
    G.edges[1, 2]["bad"] = np.inf
    before = copy.deepcopy(G)
    with pytest.raises(error, match=message):
        set_community_attributes(**{"G": G, "communities": [{0, 1}]} | arguments)
    assert nx.utils.graphs_equal(G, before)


def test_a_cover_without_strengths_and_a_directed_graph_go_by_edge_weight():
    G = nx.DiGraph([(0, 1), (0, 2), (2, 0)])
    set_community_attributes(G, Cover([{0, 1}, {0, 2}]))
    assert column(G) == [1, 0, 1]


def test_a_cover_is_asked_for_its_nodes_once():
    class Counting(SimpleNamespace):
        @property
        def nodes(self):
            self.calls += 1
            return list(range(9))

    cover = Counting(calls=0, communities=[range(9)], strength=csr_array(np.ones((9, 1))))
    set_community_attributes(nx.path_graph(9), cover)
    assert cover.calls == 1


def test_conversions_that_networkx_has_cached_are_dropped():
    G = nx.path_graph(2)
    if not hasattr(G, "__networkx_cache__"):
        pytest.skip("networkx has had a cache since 3.3")
    G.__networkx_cache__["backends"] = "stale"
    set_community_attributes(G, [{0}])
    assert not G.__networkx_cache__


@pytest.mark.parametrize("write", [nx.write_gexf, nx.write_graphml])
def test_a_planted_graph_is_written_as_the_manual_says(write, tmp_path):
    G = planted_cover_graph(30, 2, seed=0)
    set_community_attributes(G, G.graph.pop("communities"))
    write(G, tmp_path / "graph")
    assert ";0;1;" in (tmp_path / "graph").read_text()


@pytest.mark.parametrize("weight", ["weight", None])
def test_community_graph_agrees_with_networkx(weight):
    G = nx.karate_club_graph()
    G.add_edge(11, 11, weight=3)
    G.add_node(34)
    sets = [set(range(14)), set(range(10, 24)), {*range(20, 35)}, {34}, set(), {0, 11, 12, 33}]
    H = community_graph(G, sets, weight=weight)
    assert column(H, "members") == list(map(len, sets))
    assert column(H, "shared") == [5, 8, 6, 1, 0, 4]
    expected = {
        (i, j): {"weight": nx.cut_size(G, a, b, weight), "shared": len(a & b)}
        for (i, a), (j, b) in combinations(enumerate(sets), 2)
    }
    expected[2, 3]["weight"] = min(data["weight"] or 99 for data in expected.values())
    assert dict(H.edges) == {pair: data for pair, data in expected.items() if any(data.values())}


@pytest.mark.parametrize("weight", [5e-324, 1e308])
def test_community_graph_takes_any_weight_whose_sum_is_finite(weight):
    G = nx.Graph([(0, 1, {"weight": weight})])
    assert list(community_graph(G, [{0}, {1}]).edges(data="weight")) == [(0, 1, weight)]


def test_community_graph_refuses_a_sum_that_overflows():
    G = nx.MultiGraph([(0, 1, {"weight": 1e308})] * 4)
    assert not community_graph(G, [{0, 1}]).edges
    with pytest.raises(ValueError, match="more than a float can hold: divide"):
        community_graph(G, [{0}, {1}])


def test_communities_that_only_share_a_node_are_joined_by_a_positive_weight():
    G = nx.Graph([(0, 1, {"weight": 0.25})])
    G.add_node(2)
    assert community_graph(G, [{0, 2}, {1}, {2}])[0][2] == {"weight": 0.25, "shared": 1}
    assert community_graph(G, [{2}, {2}])[0][1] == {"weight": 1, "shared": 1}


def test_community_graph_adds_both_directions():
    G = nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")])
    for form in G, nx.to_pandas_adjacency(G):
        H = community_graph(form, [{"a"}, {"b"}, {"c"}])
        assert list(H.edges(data="weight")) == [(0, 1, 2), (1, 2, 1)]


@pytest.mark.parametrize(
    ("write", "read"), [(nx.write_gexf, nx.read_gexf), (nx.write_graphml, nx.read_graphml)]
)
def test_community_graph_survives_in_a_file(write, read, tmp_path):
    nodes = ["<a & b>", "\0\ud800", (1, "é"), 7]
    H = community_graph(nx.path_graph(nodes), [nodes[:3], nodes[2:]])
    write(H, tmp_path / "graph")
    back = read(tmp_path / "graph", node_type=int)
    assert column(back, "label") == [r"\x00\ud800, <a & b>, (1, 'é')", "(1, 'é'), 7"]
    assert (back[0][1]["weight"], back[0][1]["shared"], column(back, "members")) == (2, 1, [3, 2])


def through_file(write, read):
    def round_trip(G, path):
        write(G, path)
        return read(path)

    return round_trip


def through_json(G, path):
    # networkx 3.4 and 3.5 warn that a later version calls the edges by another key.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return nx.node_link_graph(json.loads(json.dumps(nx.node_link_data(G))))


FORMATS = {
    "GEXF": through_file(nx.write_gexf, nx.read_gexf),
    "GraphML": through_file(nx.write_graphml, nx.read_graphml),
    "GML": through_file(nx.write_gml, nx.read_gml),
    "JSON": through_json,
}


def returned_graphs():
    """A graph of each kind that the library makes or writes to, with every attribute in use."""
    G = nx.path_graph(["<a & b>", 'é "c"', "d", "e", "f", "g"])
    G.edges["e", "f"]["weight"] = -0.5
    sets = [list(G)[:4], ["e"], ["f", "g"]]
    overview = community_graph(G, sets)
    set_community_attributes(G, sets)
    planted = planted_cover_graph(30, 2, seed=0)
    set_community_attributes(planted, planted.graph.pop("communities"))
    tracked = track_communities([sets, [list(G)[:2], list(G)[2:4]], sets], gap=1)
    return {"overview": overview, "marked": G, "planted": planted, "tracked": tracked}


@pytest.mark.parametrize("kind", ["overview", "marked", "planted", "tracked"])
@pytest.mark.parametrize("form", FORMATS)
def test_every_graph_survives_every_format(form, kind, tmp_path):
    G = returned_graphs()[kind]
    back = FORMATS[form](G, tmp_path / "graph")
    assert (len(back), back.size(), type(back)) == (len(G), G.size(), type(G))
    twin = dict(zip(G, back, strict=True))  # files keep the order, but may make the nodes text
    for node, data in G.nodes(data=True):
        assert str(twin[node]).replace(" ", "") == str(node).replace(" ", "")
        kept = dict(data)
        if form == "GML" and "label" in kept:  # which GML fills with the node itself
            assert back.nodes[twin[node]]["top_members"].startswith(kept.pop("label"))
        assert kept.items() <= back.nodes[twin[node]].items()
    for u, v, data in G.edges(data=True):
        assert data.items() <= back[twin[u]][twin[v]].items()


@pytest.mark.parametrize("form", ["GraphML", "GML", "JSON"])
def test_a_planted_truth_is_refused_aloud(form, tmp_path):
    with pytest.raises((nx.NetworkXError, TypeError), match=r"list|set|not a string|support"):
        FORMATS[form](planted_cover_graph(30, 2, seed=0), tmp_path / "graph")


def test_a_community_graph_too_dense_for_memory_is_refused():
    with pytest.raises(ValueError, match="200,000 communities of one node"):
        community_graph(nx.path_graph(2), [{0}] * 200_000)
