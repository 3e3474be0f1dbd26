"""A polars table stands for every table that is read through Narwhals and has no index."""

import re
from datetime import date, timedelta
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from nx_neo import neo_cover, neo_kmeans, quality
from nx_neo._input.features import read_features

pl = pytest.importorskip("polars")  # which has no wheels for free-threaded Python


def test_features_are_read_as_those_of_pandas_are():
    columns = {
        "age": [30, None, 50, 20],
        "kind": ["a", "b", None, "a"],
        "words": [["x", "y"], ["y"], None, []],
        "embedding": [[0.5, 1.0], None, [1.5, 0.0], [0.0, 0.0]],
        "member": [True, None, False, True],
    }
    ours, theirs = (
        read_features(None, make(columns), range(4), None) for make in (pl.DataFrame, pd.DataFrame)
    )
    assert [block.shape[1] for block in ours] == [1, 2, 2, 2, 1]
    for pair in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(*(sp.csr_array(block).toarray() for block in pair))


@pytest.mark.parametrize(
    "values",
    [
        [date(2024, 2, 28), None, date(2024, 3, 1)],
        [Decimal("0.5"), None, Decimal("1.5")],
        [timedelta(0), None, timedelta(hours=1)],
    ],
)
def test_decimals_dates_and_durations_are_numbers(values):
    (found,) = read_features(None, pl.Series(values), range(3), None)
    np.testing.assert_allclose(found.ravel(), [-1, 0, 1])


def test_the_rows_of_features_follow_the_graph():
    order = np.random.default_rng(0).permutation(100).tolist()
    G = nx.empty_graph(order)
    G.add_edges_from(nx.planted_partition_graph(2, 50, 0.2, 0.02, seed=0).edges)
    G.add_node(100)
    teams = pl.Series(["red" if node < 50 else "blue" for node in order] + ["red"])
    cover = neo_cover(G, 2, features=pl.DataFrame({"team": teams.cast(pl.Categorical)}), seed=0)
    assert cover.communities_of(100) == cover.communities_of(0) != cover.communities_of(99)


@pytest.mark.parametrize(
    ("features", "error", "message"),
    [
        (pl.DataFrame({"x": [1, 2]}), ValueError, "2 rows, but G has 3 nodes"),
        (pl.LazyFrame({"x": [1, 2, 3]}), TypeError, "not LazyFrame"),
    ],
)
def test_bad_features_get_their_cause(features, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.path_graph(3), features=features)


def test_vectors_keep_their_column_names():
    X = pl.DataFrame({"height": [0, 0, 9, 9], "width": [5, 6, 5, 6]})
    top = neo_kmeans(X, 2, 0, 0, seed=0).summary(X)["top_columns"]
    assert top.tolist() == [{"height": -1}, {"height": 1}]
    with pytest.raises(ValueError, match="column 'width'"):
        neo_kmeans(X.with_columns(width=np.nan), 2)


def test_enrichment_takes_a_table_and_a_series():
    table = pl.DataFrame({"x": range(6), "type": [*"TTTBB", None]})
    found = quality.enrichment(table, [{0, 1, 2}], table["type"])
    assert found.to_numpy().tolist() == [[0, "T", 3, 1.8, pytest.approx(2 / 10)]]


def test_a_table_of_edges_gets_a_remedy():
    table = pl.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    with pytest.raises(TypeError, match="each row is an edge") as error:
        neo_cover(table)
    G = eval(re.search("`(.*?)`", str(error.value))[1], {"G": table, "np": np, "nx": nx})
    assert list(G.edges) == [("a", "b"), ("b", "c")]
