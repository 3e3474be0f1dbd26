import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nx_neo import Cover, quality

COLUMNS = ["community", "value", "count", "expected", "p_value"]


def graph(values):
    G = nx.empty_graph(len(values))
    nx.set_node_attributes(G, dict(enumerate(values)), "tag")
    return G


def test_it_is_fishers_test_corrected_for_every_pair():
    values = np.array(list("aaaaaaaabbabbbbbbbcccccccdccca"))
    sets = [set(range(8)), set(range(6, 18)), set(range(18, 27))]
    rows = []
    for j, members in enumerate(sets):
        inside = np.isin(range(30), list(members))
        for value in "abcd":
            table = stats.contingency.crosstab(~inside, values != value).count
            p = stats.fisher_exact(table, "greater").pvalue
            rows.append((j, value, table[0, 0], inside.sum() * (values == value).mean(), p))
    expected = pd.DataFrame(rows, columns=COLUMNS).sort_values(["community", "p_value"])
    expected["p_value"] = stats.false_discovery_control(expected["p_value"])
    found = quality.enrichment(graph(values.tolist()), Cover(sets), "tag")
    expected = expected[expected["count"] > 0].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert found.query("p_value < 0.05")["value"].tolist() == list("abc")


def test_a_missing_value_says_nothing():
    G = graph([*"aaabbb", None, np.nan, pd.NA, pd.NaT])
    G.add_node(10)
    found = quality.enrichment(G, [{0, 1, 2, 6, 7, 8, 10}, {9}], "tag")
    assert found.to_numpy().tolist() == [[0, "a", 3, 1.5, pytest.approx(2 / 20)]]


def test_a_collection_is_a_set_of_tags_and_values_keep_their_types():
    G = graph([["x", "x", 1], ("x", None), {"1", (2, 3)}, np.array([1]), "xx", []])
    before = copy.deepcopy(G.nodes[0])
    found = quality.enrichment(G, [G], "tag")
    counts = dict(zip(found["value"], found["count"], strict=True))
    assert counts == {"x": 2, 1: 2, "1": 1, (2, 3): 1, "xx": 1}
    assert G.nodes[0] == before


@pytest.mark.parametrize(("values", "sets"), [("ab", []), ("ab", [set()]), ([[], []], [{0}])])
def test_nothing_to_count_gives_an_empty_table(values, sets):
    found = quality.enrichment(graph(values), sets, "tag")
    assert (len(found), list(found)) == (0, COLUMNS)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"attribute": "Tag"}, ValueError, r"no node of G has a value for 'Tag'.*\['tag'\]"),
        ({"attribute": ["tag"]}, TypeError, "name of one node attribute"),
        ({"G": np.eye(2)}, TypeError, "G must be a networkx graph"),
        ({"G": graph(["a", [["b"]]])}, TypeError, r"node 1 has the value \[\['b'\]\]"),
        ({"communities": [{7}]}, ValueError, r"communities\[0\] holds 7"),
    ],
)
def test_bad_input_gets_its_cause(change, error, message):
    with pytest.raises(error, match=message):
        quality.enrichment(**{"G": graph("ab"), "communities": [{0}], "attribute": "tag"} | change)
