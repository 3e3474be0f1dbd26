import copy
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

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


TYPES, CELLS = [*"TTTBB", None], list("uvwxyz")


@pytest.mark.parametrize(
    ("G", "values"),
    [
        (sparse.csr_array((6, 6)), pd.Series(TYPES, CELLS, "category")),
        (sparse.csr_matrix((6, 6)), pd.Categorical(TYPES)),
        (np.ones((6, 2)), np.array(TYPES)),
        (np.ones((6, 2)), pd.Series(TYPES[:5])[::-1]),
        (pd.DataFrame({"x": range(6)}, CELLS), pd.Series(TYPES, CELLS)[::-1]),
        (pd.DataFrame({"x": range(6)}, [0] * 6), pd.Series(TYPES, [0] * 6)),
        (nx.empty_graph(range(5, -1, -1)), pd.Series(TYPES)),
        (nx.empty_graph(range(5, -1, -1)), TYPES[::-1]),
        (nx.empty_graph(6), dict(enumerate(TYPES[:5]))),
    ],
)
def test_values_may_be_given_apart_from_a_graph_or_matrix(G, values):
    sets = [{0, 1, 2}, {2, 3, 4, 5}]
    expected = quality.enrichment(graph(TYPES), sets, "tag")
    assert expected["count"].tolist() == [3, 2, 1]
    pd.testing.assert_frame_equal(quality.enrichment(G, sets, values), expected)


def test_the_nodes_of_an_adjacency_frame_are_its_labels():
    G, values = pd.DataFrame(np.eye(6), CELLS, CELLS), pd.Series(TYPES, CELLS)[::-1]
    found = quality.enrichment(G, [set("uvw")], values)
    assert found.to_numpy().tolist() == [[0, "T", 3, 1.8, pytest.approx(2 / 10)]]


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
        ({"attribute": "Tag"}, ValueError, r"'Tag', which no node of G has.*\['tag'\]"),
        ({"attribute": ["tag"]}, TypeError, "name of one node attribute"),
        ({"G": np.eye(2)}, TypeError, "only a networkx graph has node attributes"),
        ({"G": graph(["a", [["b"]]])}, TypeError, r"is \[\['b'\]\] for the node 1"),
        ({"attribute": [None, np.nan]}, ValueError, "every value of attribute is missing"),
        ({"attribute": pd.Series([1, 2], ["x", "y"])}, ValueError, "must be indexed by node"),
        ({"attribute": pd.DataFrame({"x": [1, 2]})}, TypeError, "not DataFrame"),
        ({"G": np.eye(2), "attribute": np.arange(3)}, TypeError, "length is 3 and G has 2"),
        ({"G": np.eye(2), "attribute": pd.Series([1, 2], [1, 0])}, ValueError, "another order"),
        ({"G": [(0, 1)], "attribute": [1, 2]}, TypeError, "graph or a matrix, not list"),
        ({"communities": [{7}]}, ValueError, r"communities\[0\] holds 7"),
    ],
)
def test_bad_input_gets_its_cause(change, error, message):
    with pytest.raises(error, match=message):
        quality.enrichment(**{"G": graph("ab"), "communities": [{0}], "attribute": "tag"} | change)


def test_the_keys_of_a_counter_are_tags():
    counts = [Counter("aa")] * 3 + [Counter("b")] * 3
    table = quality.enrichment(graph(counts), [{0, 1, 2}, {3, 4, 5}], "tag")
    assert table["value"].tolist() == ["a", "b"]
