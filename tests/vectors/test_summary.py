import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from nx_neo import Cover, neo_kmeans

X = np.random.default_rng(0).normal(size=(90, 8))
X[:40, 2] += 9
X[40:70, 5] -= 9
X[:, 7] = 3
FRAME = pd.DataFrame(X, columns=list("abcdefgh"), index=np.arange(90)[::-1])


@pytest.mark.parametrize("form", [np.asarray, np.float32, np.ndarray.tolist, sp.coo_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_cluster_has_its_size_overlap_and_standardised_means(form, kernel):
    cover = neo_kmeans(X, 3, 0.1, 0.05, kernel=kernel, seed=0)
    table, members = cover.summary(form(X)), cover.membership.toarray()
    assert table["size"].tolist() == members.sum(axis=0).tolist()
    assert table["shared"].tolist() == members[members.sum(axis=1) > 1].sum(axis=0).tolist()
    covered = X[members.any(axis=1), :7]
    for top, rows in zip(table["top_columns"], members.T, strict=True):
        scores = (X[rows, :7].mean(axis=0) - covered.mean(axis=0)) / covered.std(axis=0)
        assert list(top) == np.argsort(-abs(scores))[:5].tolist()
        assert list(top.values()) == pytest.approx(scores[list(top)], abs=0.006)


def test_columns_have_their_names_and_may_be_others_than_were_clustered():
    cover = neo_kmeans(FRAME, 3, seed=0)
    assert [next(iter(top)) for top in cover.summary(FRAME)["top_columns"][:2]] == ["c", "f"]
    assert [list(top) for top in cover.summary(FRAME[["c", "h"]])["top_columns"]] == [["c"]] * 3


def test_a_far_row_hides_no_column():
    rows = np.vstack([X, 1e9 * np.eye(8)[2]])
    assert next(iter(neo_kmeans(rows, 3, seed=0).summary(rows)["top_columns"][0])) == 2


def test_empty_columns_keep_the_others_their_numbers():
    rows = sp.hstack([sp.csr_array((90, 1000)), sp.csr_array(X)], format="csr")
    assert next(iter(neo_kmeans(rows, 3, seed=0).summary(rows)["top_columns"][0])) == 1002


def test_square_vectors_and_graphs_are_told_apart():
    cover = neo_kmeans(X[:8], 2, seed=0)
    assert "top_columns" in cover.summary(X[:8])
    assert "top_members" in cover.summary(nx.path_graph(8))
    assert "top_members" in neo_kmeans(X[:9], 2, seed=0).summary(1 - np.eye(9))
    assert "top_columns" in Cover([range(40), range(40, 90)]).summary(X)


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        (X[:50], ValueError, "the 90 rows that were clustered, not 50"),
        (FRAME.sort_index(), ValueError, r"pass X.loc\[cover.row_labels\]"),
        (FRAME.assign(name="x"), TypeError, r"\(column 'name'\) is 'x'"),
    ],
)
def test_other_rows_are_refused(rows, error, message):
    with pytest.raises(error, match=message):
        neo_kmeans(FRAME, 3, seed=0).summary(rows)
