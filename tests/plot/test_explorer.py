"""What `explore` does without a browser."""

import copy
import sys

import networkx as nx
import pytest
from pictures import caves
from scipy.sparse import csr_array

from nx_neo import Cover, explore


def test_the_input_is_not_changed():
    G, communities = caves(3, 4)
    nx.set_node_attributes(G, [1, 2], "tags")
    before = copy.deepcopy((G, communities))
    explore(G, communities)
    assert nx.utils.graphs_equal(G, before[0])
    assert communities == before[1]


def written(page, tmp_path):
    page.save(tmp_path / "page.html")
    return (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", [{}, {"attributes": ["town"]}, {"label": "town"}])
def test_only_the_named_attributes_get_into_the_file(options, tmp_path):
    G = nx.path_graph(3)
    G.add_node(0, town="Digne", salary="confidential")
    G.edges[0, 1]["letter"] = G.graph["owner"] = "confidential"
    text = written(explore(G, [G], **options), tmp_path)
    assert ("Digne" in text) == bool(options)
    assert "confidential" not in text


def test_all_named_attributes_get_into_the_file(tmp_path):
    G, keys = nx.path_graph(3), [f"{'a long question ' * 6}{i}" for i in range(14)]
    G.add_node(0, **dict.fromkeys(keys, 0))
    text = written(explore(G, [G], attributes=keys), tmp_path)
    assert all(f"{key}: 0" in text for key in keys)


def test_the_page_of_a_subgraph_lacks_the_names_of_other_communities(tmp_path):
    page = explore(
        nx.path_graph(6).subgraph(range(3)), [range(3), range(2, 6)], names=["Ours", "Theirs"]
    )
    assert "Ours" in written(page, tmp_path)
    assert "Theirs" not in written(page, tmp_path)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"communities": [set()]}, ValueError, "nothing to explore"),
        ({"communities": [{"0"}]}, ValueError, "holds '0', which is not in G"),
        ({"communities": [Cover([{0}]), Cover([{0, 1}])]}, ValueError, "from coarse to fine"),
        ({"names": ["a", "b"]}, ValueError, "names must have 1 items"),
        ({"attributes": "town"}, TypeError, "attributes must be a list"),
        ({"attributes": ["town"]}, ValueError, "attributes holds 'town', which no node"),
        ({"attributes": [["town"]]}, TypeError, r"holds \['town'\], which is not the name of"),
        ({"label": "town"}, ValueError, "label is 'town', which no node"),
        ({"label": {0: "Digne"}}, TypeError, "label is .* not the name of a node attribute"),
        ({"title": None}, TypeError, "title must be text"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        explore(nx.path_graph(3), **{"communities": [{0, 1}]} | options)


def test_too_much_is_refused():
    with pytest.raises(ValueError, match="at most 200,000 nodes, not 200,001: explore a part"):
        explore(csr_array((200_001, 200_001)), [range(3)])
    with pytest.raises(ValueError, match="at most 1,000,000 memberships, not 1,001,000"):
        explore(nx.path_graph(1000), [set(range(1000))] * 1001)


def test_missing_bokeh_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "bokeh", None)
    with pytest.raises(ImportError, match=r"pip install bokeh.*\[explore\]"):
        explore(nx.path_graph(3), [{0}])


def test_an_old_bokeh_is_refused(monkeypatch):
    monkeypatch.setattr("bokeh.__version__", "3.7.0")
    with pytest.raises(ImportError, match=r"bokeh 3\.9 or later, not 3\.7\.0"):
        explore(nx.path_graph(3), [{0}])
