import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_neo
from nx_neo import quality
from nx_neo._input.communities import WarmStart, node_sets, read_start

M = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]])
MATRICES = {
    "integers": M,
    "booleans": M > 0,
    "shares": M / M.sum(axis=1, keepdims=True),
    "transposed": M.T,
    "one column": M[:, :1],
    "one-hot pairs": np.eye(2)[[0, 1, 1, 0]],
    "lists": M.tolist(),
    "masks": list(M.T > 0),
    "series": [pd.Series(column) for column in M.T],
    "sparse array": sparse.csr_array(M),
    "sparse matrix": sparse.coo_matrix(M),
    "sparse rows": list(sparse.csr_matrix(M)),
    "todense": sparse.csr_matrix(M).todense(),
    "frame": pd.DataFrame(M),
    "lists of shares": (M / 3).tolist(),
}


@pytest.mark.parametrize("form", MATRICES)
@pytest.mark.parametrize(
    "call",
    [
        lambda matrix: quality.average_f1([{0, 1}], matrix),
        lambda matrix: quality.normalized_cut(nx.path_graph(6), matrix),
        lambda matrix: nx_neo.set_community_attributes(nx.path_graph(6), matrix),
        lambda matrix: nx_neo.draw_communities(nx.path_graph(6), matrix),
    ],
    ids=["comparison", "score", "export", "drawing"],
)
def test_a_membership_matrix_is_refused(call, form):
    with pytest.raises(TypeError, match=r"not a membership matrix.*nonzero"):
        call(MATRICES[form])


@pytest.mark.parametrize(
    "rows",
    [
        np.array([[0, 1, 2], [2, 3, 4]]),
        np.array([[0, 1]]),
        [[0], [1]],
        [[0, 1], [1]],
        [{0, 1}, {0, 1}],
        [[0.25, 0.5], [0.5, 1.5]],
        [[(0, 1), (1, 1)], [(0, 0), (1, 0)]],
    ],
    ids=str,
)
def test_rows_of_nodes_are_not_taken_for_a_matrix(rows):
    assert node_sets(rows) == [set(row) for row in rows]


@pytest.fixture
def earlier():
    """The communities abcd, efg and hi, and the outlier j."""
    G = nx.union_all(map(nx.complete_graph, ["abcd", "efg", "hi", "j"]))
    return nx_neo.neo_cover(G, 3, -0.1, 0.1, seed=0)


def test_the_remedies_for_a_table_and_for_labels_give_the_communities(earlier):
    table = earlier.to_pandas()
    labels = table["community"][:-1].to_numpy()
    names = {"table": table, "labels": labels, "nodes": earlier.nodes, "nx": nx}
    for given, remedy in (table, r"table\.query.*"), (labels, r"nx\.utils\.groups\(dict.*"):
        with pytest.raises(TypeError, match=remedy) as caught:
            node_sets(given)
        assert node_sets(eval(re.search(remedy, str(caught.value))[0], names)) == list(earlier)


def rows_of(start):
    return start.matrix().toarray().T.tolist()


def test_a_cover_starts_a_graph_whose_nodes_have_changed(earlier):
    assert rows_of(read_start(earlier, "xhabj", None, "G")) == [[0, 0, 1, 1, 0], [0, 1, 0, 0, 0]]
    assert WarmStart.read(earlier, "xhabj", None).new.tolist() == [True, False, False, False, False]
    assert WarmStart.read([{"a"}], "xa", None).new.tolist() == [True, False]


def test_k_may_count_a_community_that_is_gone(earlier):
    assert read_start(earlier, "xhab", 2, "G").sizes.tolist() == [2, 1]
    assert rows_of(read_start(earlier, "xhab", 3, "G"))[2] == [1, 0, 0, 0]
    with pytest.raises(ValueError, match="k=4 sets, not 3"):
        read_start(earlier, "xhab", 4, "G")


def test_plain_sets_and_unrelated_covers_are_refused(earlier):
    with pytest.raises(ValueError, match=r"init\[0\] holds '[cd]', which is not in G"):
        read_start(earlier.communities, "xhab", None, "G")
    with pytest.raises(ValueError, match="no member of init is in G"):
        read_start(earlier, "xyz", None, "G")
