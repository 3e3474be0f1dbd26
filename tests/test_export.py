import copy
import re
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from nx_neo import set_community_attributes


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
        ({"weight": "bad"}, ValueError, "-1"),
        ({"name": 3}, TypeError, "name .* 3"),
        ({"name": ""}, ValueError, "name=''"),
        ({"name": "label"}, ValueError, "name='label'"),
        ({"name": "a\0"}, ValueError, "name="),
        ({"G": np.eye(3)}, TypeError, "G must be a networkx graph"),
    ],
)
def test_bad_input_changes_nothing(arguments, error, message):
    G = nx.path_graph(3)
    G.edges[1, 2]["bad"] = -1
    before = copy.deepcopy(G)
    with pytest.raises(error, match=message):
        set_community_attributes(**{"G": G, "communities": [{0, 1}]} | arguments)
    assert nx.utils.graphs_equal(G, before)
