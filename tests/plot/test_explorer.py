"""What `explore` does without a browser."""

import copy
import sys

import networkx as nx
import pytest
from pictures import caves

from nx_neo import Cover, explore, explorer


def test_the_input_is_not_changed():
    G, communities = caves(3, 4)
    nx.set_node_attributes(G, [1, 2], "tags")
    before = copy.deepcopy((G, communities))
    explore(G, communities)
    assert nx.utils.graphs_equal(G, before[0])
    assert communities == before[1]


def test_only_the_chosen_attributes_get_into_the_file(tmp_path):
    G = nx.path_graph(3)
    G.add_node(0, town="Digne", salary="confidential")
    explore(G, [G], attributes=["town"]).save(tmp_path / "page.html")
    written = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "town: Digne" in written
    assert "confidential" not in written


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"communities": [set()]}, ValueError, "nothing to explore"),
        ({"communities": [{"0"}]}, ValueError, "holds '0', which is not in G"),
        ({"communities": [Cover([{0}]), Cover([{0, 1}])]}, ValueError, "from coarse to fine"),
        ({"names": ["a", "b"]}, ValueError, "names must have 1 items"),
        ({"attributes": "town"}, TypeError, "attributes must be a list"),
        ({"attributes": ["town"]}, ValueError, "attributes holds 'town', which no node"),
        ({"title": None}, TypeError, "title must be text"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        explore(nx.path_graph(3), **{"communities": [{0, 1}]} | options)


@pytest.mark.parametrize("things", ["nodes", "memberships"])
def test_too_much_is_refused(things, monkeypatch):
    monkeypatch.setattr(explorer, f"_MOST_{things.upper()}", 2)
    with pytest.raises(ValueError, match=f"at most 2 {things}, not 3: explore a part"):
        explore(nx.path_graph(3), [range(3)])


def test_missing_bokeh_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "bokeh", None)
    with pytest.raises(ImportError, match=r"pip install bokeh.*\[explore\]"):
        explore(nx.path_graph(3), [{0}])


def test_an_old_bokeh_is_refused(monkeypatch):
    monkeypatch.setattr("bokeh.__version__", "3.7.0")
    with pytest.raises(ImportError, match=r"bokeh 3\.9 or later, not 3\.7\.0"):
        explore(nx.path_graph(3), [{0}])
