"""Node features: how they are read, when they count, and what they must leave alone."""

import copy
import tracemalloc
import warnings
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from nx_neo import NEOWarning, neo_communities, neo_cover, neo_hierarchy
from nx_neo._features.factors import find_factors
from nx_neo._input.features import read_features

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

N = 400
GROUP = np.arange(N) // 100


def planted(k=4, inside=4.5, outside=2.5, seed=0):
    """Equal groups with these mean degrees. By default the edges misplace many nodes."""
    size = N // k
    return nx.planted_partition_graph(k, size, inside / size, outside / (N - size), seed=seed)


def embedding(seed=0, label=GROUP):
    rng = np.random.default_rng(seed)
    return 3 * np.eye(label.max() + 1)[label] + rng.normal(size=(len(label), label.max() + 1))


def f1(found, label=GROUP):
    truth = [set(np.flatnonzero(label == j).tolist()) for j in np.unique(label)]
    return np.mean([max(2 * len(t & c) / (len(t) + len(c)) for c in found) for t in truth])


def read(values):
    G = nx.empty_graph(len(values))
    nx.set_node_attributes(G, dict(enumerate(values)), "x")
    return read_features(G, ["x"], list(G), None)[0]


def words(rng):
    return [{f"{j}-{w}" for w in rng.integers(30, size=4)} | {rng.integers(99)} for j in GROUP]


INFORMATIVE = {
    "embedding": embedding,
    "among noise": lambda rng: np.column_stack([embedding(rng), rng.normal(size=(N, 10))]),
    "sparse": lambda _: sp.coo_array(np.eye(4)[GROUP]),
    "tags": lambda rng: pd.DataFrame({"words": words(rng)}),
    "mixed, with gaps": lambda rng: pd.DataFrame(
        {"kind": np.array(list("abcd"))[GROUP], "age": rng.normal(size=N), "x": [*embedding(rng)]}
    ).mask(rng.random((N, 3)) < 0.3),
}
NOISE = {
    "one column": lambda rng: rng.normal(size=N),
    "wide": lambda rng: rng.normal(size=(N, 500)),
    "heavy tails": lambda rng: rng.standard_cauchy((N, 20)),
    "category": lambda rng: pd.Series(rng.choice(list("abcde"), N)),
    "names": lambda _: pd.Series(map(str, range(N))),
    "constant": lambda _: np.full((N, 2), 0.1),
    "missing": lambda _: pd.Series([None] * N),
    "none": lambda _: [],
}


@pytest.mark.parametrize("name", INFORMATIVE)
def test_informative_features_mend_faint_edges(name):
    errors, plain = [], []
    for seed in range(4):
        G, features = planted(seed=seed), INFORMATIVE[name](np.random.default_rng(seed))
        found = neo_communities(G, 4, features=features, seed=seed)
        errors.append(1 - f1(found))
        plain.append(1 - f1(neo_communities(G, 4, seed=seed)))
    assert np.mean(errors) < min(np.mean(plain) / 2, 0.06)


@pytest.mark.parametrize("given", [{}, {"beta": 0}, {"k": 4, "alpha": 0, "beta": 0}])
def test_features_help_whatever_is_given(given):
    found = [
        neo_communities(planted(seed=seed), **given, features=embedding(seed), seed=seed)
        for seed in range(4)
    ]
    assert np.mean(list(map(f1, found))) > 0.94


def test_the_hierarchy_holds_the_cover_with_features():
    G, X = planted(), embedding()
    expected = neo_communities(G, features=X, seed=0)
    assert expected in [level.communities for level in neo_hierarchy(G, features=X, seed=0)]


@pytest.mark.parametrize("name", NOISE)
def test_noise_changes_nothing(name):
    G = planted(inside=8)
    for seed in range(4):
        noise = NOISE[name](np.random.default_rng(seed))
        assert neo_cover(G, features=noise, seed=seed) == neo_cover(G, seed=seed)


@pytest.mark.parametrize("columns", [1, 30])
def test_noise_passes_for_a_factor_in_under_two_runs_of_a_hundred(columns):
    adjacency, rng = nx.to_scipy_sparse_array(planted(), dtype=float), np.random.default_rng(0)
    passed = [
        find_factors(adjacency, rng.normal(size=(N, columns)), np.ones(N, bool), rng) is not None
        for _ in range(200)
    ]
    assert np.mean(passed) < 0.02


def test_a_coarse_feature_does_not_blur_fine_communities():
    label, losses = np.arange(N) // 25, []
    for seed in range(4):
        G = planted(16, 7, 2, seed)
        found = neo_communities(G, features=label % 2, seed=seed)
        losses.append(f1(neo_communities(G, seed=seed), label) - f1(found, label))
    assert np.mean(losses) < 0.03


def test_features_place_nodes_without_edges():
    placed, lone = [], range(1, N, 10)
    for seed in range(4):
        G, X = planted(inside=10, seed=seed), embedding(seed)
        G.remove_edges_from(list(G.edges([0, *lone])))
        X[0] = np.nan
        cover = neo_cover(G, features=X, seed=seed)
        assert 0 in cover.outliers
        home = [max(cover.communities, key=lambda c: sum(GROUP[list(c)] == j)) for j in range(4)]
        placed += [node in home[GROUP[node]] for node in lone]
    assert np.mean(placed) > 0.85


def test_classes_that_edges_ignore_divide_only_for_a_k_that_has_room():
    scores = []
    for seed in range(4):
        G, X = planted(2, 12, 1, seed), 2 * embedding(seed, GROUP % 2)
        scores.append(f1(neo_communities(G, 4, features=X, seed=seed)))
        for k in ("auto", 2, 3):
            assert neo_cover(G, k, features=X, seed=seed) == neo_cover(G, k, seed=seed)
        blob = np.random.default_rng(seed).normal(size=(N, 2))
        assert neo_cover(G, 4, features=blob, seed=seed) == neo_cover(G, 4, seed=seed)
    assert np.mean(scores) > 0.9


def test_a_k_above_the_classes_is_still_met():
    assert len(neo_cover(planted(2, 12, 1), 5, features=GROUP % 2, seed=0)) == 5


def test_features_join_signed_weights():
    G, rng = planted(), np.random.default_rng(0)
    for u, v, data in G.edges(data=True):
        data["weight"] = rng.uniform(1, 3) * (-1 if GROUP[u] != GROUP[v] and u % 2 else 1)
    assert f1(neo_communities(G, 4, features=embedding(), seed=0)) > 0.95


def test_the_form_the_order_and_the_threads_do_not_matter():
    G, X = planted(), embedding()
    expected = neo_communities(G, features=X, seed=0, n_jobs=1)
    order = np.random.default_rng(0).permutation(N).tolist()
    shuffled = nx.Graph()
    shuffled.add_nodes_from((node, {"x": X[node].tolist()}) for node in order)
    shuffled.add_edges_from(G.edges)
    for features in (X[order], ["x"], pd.DataFrame(X).iloc[::-1]):
        assert neo_communities(shuffled, features=features, seed=0, n_jobs=3) == expected


def test_the_input_is_not_changed():
    G, X = planted(), embedding()
    X[::7, 0] = np.nan
    for features in (X, pd.DataFrame(X), sp.csr_array(X)):
        before = copy.deepcopy(features)
        neo_cover(G, features=features, seed=0)
        dense = [f.toarray() if sp.issparse(f) else f for f in (features, before)]
        np.testing.assert_array_equal(*dense)


@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.parametrize("make", [nx.empty_graph, nx.path_graph, nx.complete_graph])
def test_tiny_graphs_give_no_evidence_for_a_feature(make, n):
    assert neo_cover(make(n), features=np.arange(n), seed=0) == neo_cover(make(n), seed=0)


def test_values_are_read_by_their_kind():
    np.testing.assert_allclose(read([1, None, 3, np.nan, pd.NA]).ravel(), [-1, 0, 1, 0, 0])
    np.testing.assert_allclose(read([[1.0, 5], None, (3, 5)]), [[-1, 0], [0, 0], [1, 0]])
    np.testing.assert_allclose(read([[0, 0], [1, 1]]), [[-1, -1], [1, 1]])
    np.testing.assert_allclose(read(["ab", "c", None]).toarray(), [[1, 0], [0, 1], [0, 0]])
    (common, rare), (alone, absent) = read([[7, 9], [7]]).toarray()
    assert absent == 0 < common < rare < alone == 1


DAYS = [date(2024, 2, 28), None, date(2024, 2, 29), date(2024, 3, 3)]
QUANTITIES = {
    "decimals": [Decimal("0.5"), Decimal("NaN"), Decimal("1.5"), 4.5],
    "dates": DAYS,
    "dates of any type": [
        DAYS[0],
        np.datetime64("NaT", "s"),
        datetime(2024, 2, 29),
        np.datetime64(DAYS[3]),
    ],
    "zones": [
        datetime(2024, 1, 1, 0, tzinfo=UTC),
        None,
        datetime(2024, 1, 1, 9, tzinfo=timezone(timedelta(hours=8))),
        datetime(2024, 1, 1, 4, tzinfo=UTC),
    ],
    "times": [time(8), None, time(9), time(12)],
    "durations": [timedelta(0), pd.NaT, np.timedelta64(1, "h"), np.timedelta64(240, "m")],
    "embeddings": [[Decimal(0)], None, [Decimal(1)], [Decimal(4)]],
}
TABLES = {
    "pandas dates": pd.Series(pd.to_datetime(DAYS)),
    "pandas zoned dates": pd.Series(pd.to_datetime(DAYS, utc=True)),
    "pandas periods": pd.Series(pd.to_datetime(DAYS).to_period("D")),
    "pandas durations": pd.Series(pd.to_timedelta([0, None, 1, 4], unit="s")),
    "pandas nullable": pd.Series([0, None, 1, 4], dtype="Int64"),
    "array of dates": np.array(DAYS, "M8[ns]"),
    "array of decimals": np.array(QUANTITIES["decimals"]),
}


@pytest.mark.parametrize("name", [*QUANTITIES, *TABLES])
def test_decimals_dates_and_durations_are_numbers(name):
    found = (
        read(QUANTITIES[name])
        if name in QUANTITIES
        else read_features(None, TABLES[name], range(4), None)[0]
    )
    np.testing.assert_allclose(found, read([0, None, 1, 4]), atol=1e-6)


def test_dates_mend_faint_edges():
    side, scores = GROUP // 2, []
    for seed in range(4):
        days = np.random.default_rng(seed).integers(100, size=N) + 200 * side
        joined = pd.Series([date(2020, 1, 1) + timedelta(day) for day in days.tolist()])
        scores.append(
            f1(neo_communities(planted(2, seed=seed), 2, features=joined, seed=seed), side)
        )
    assert np.mean(scores) > 0.95


@pytest.mark.parametrize(
    "values", [[f"post {i} about cats" for i in range(20)], [*np.linspace(0, 1, 19), "n/a"]]
)
def test_values_that_no_two_nodes_share_get_a_warning(values):
    with pytest.warns(
        NEOWarning, match=r"'x' has values such as '[pn].*20 of its 20.*list of words"
    ):
        read(values)


def test_categories_and_words_get_no_warning():
    with warnings.catch_warnings(action="error"):
        assert read(list("abcde" * 4)).shape == (20, 5)
        assert read([f"post {i} about cats".split() for i in range(20)]).shape == (20, 23)


def test_pandas_columns_may_share_a_name():
    frame = pd.DataFrame([[1, 5], [3, 2]], columns=["x", "x"])
    np.testing.assert_allclose(read_features(None, frame, range(2), None)[0], [[-1, 1], [1, -1]])


@pytest.mark.parametrize(
    ("form", "width"), [(sp.csr_array, 1 << 20), (sp.coo_array.toarray, 1 << 15)]
)
def test_empty_columns_change_nothing_and_take_no_memory(form, width):
    G, covers, peaks = planted(), [], []
    for columns in 4, width:
        entries = np.ones(N), (np.arange(N), GROUP * (columns // 4))
        features = form(sp.coo_array(entries, (N, columns)))
        tracemalloc.start()
        covers.append(neo_cover(G, features=features, seed=0, n_jobs=1))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert covers[0] == covers[1]
    assert peaks[1] < 1.5 * peaks[0]


def tags(rng):
    """Each group uses its own hundred tags eight times as often as the others."""
    own = GROUP[:, None] == np.arange(400) % 4
    return sp.csr_array(rng.random(own.shape) < np.where(own, 0.08, 0.01), dtype=float)


@pytest.mark.parametrize("make", [tags, embedding])
def test_telling_features_outvote_many_edges_that_say_little(make):
    scores = []
    for seed in range(4):
        G, features = planted(4, 11, 20, seed), make(np.random.default_rng(seed))
        scores.append(f1(neo_communities(G, 4, features=features, seed=seed)))
    assert np.mean(scores) > 0.9


@pytest.mark.parametrize("make", [tags, embedding])
def test_features_decide_where_the_edges_are_random(make):
    scores = []
    for seed in range(4):
        G, features = nx.gnm_random_graph(N, 5 * N, seed), make(np.random.default_rng(seed))
        scores.append(f1(neo_communities(G, 4, features=features, seed=seed)))
    assert np.mean(scores) > 0.9


def test_noise_does_not_decide_where_the_edges_are_random():
    G, noise = nx.gnm_random_graph(N, 5 * N, 0), np.random.default_rng(0).normal(size=(N, 20))
    assert neo_cover(G, 4, features=noise, seed=0) == neo_cover(G, 4, seed=0)


def test_weak_features_do_not_drown_edges_that_tell_more():
    label, losses = np.arange(1200) // 200, []
    for seed in range(4):
        G = nx.planted_partition_graph(6, 200, 0.04, 0.007, seed=seed)
        weak = 0.8 * np.eye(6)[label] + np.random.default_rng(seed).normal(size=(1200, 6))
        found = neo_communities(G, 6, features=weak, seed=seed)
        losses.append(f1(neo_communities(G, 6, seed=seed), label) - f1(found, label))
    assert np.mean(losses) < 0.02


@pytest.mark.parametrize(("inside", "outside", "noise"), [(20, 0, 1), (12, 12, 0.5), (12, 12, 1)])
def test_stray_edges_are_told_from_noisy_features(inside, outside, noise):
    rng, G = np.random.default_rng(0), planted(2, inside + outside, outside)
    rows = (2 * (GROUP // 2) - 1 + noise * rng.normal(size=N))[:, None]
    found = find_factors(nx.to_scipy_sparse_array(G, dtype=float), rows, np.ones(N, bool), rng)
    assert found.fidelity == pytest.approx(inside / (inside + 2 * outside), abs=0.08)
    assert found.signal == pytest.approx([1 / (1 + noise**2)], abs=0.1)


def test_a_frame_may_lack_nodes_and_have_others():
    frame = pd.DataFrame({"x": [3, 1, 99], "c": pd.Categorical([5, 6, 7])}, index=[2, 0, "other"])
    numbers, categories = read_features(None, frame, range(3), None)
    np.testing.assert_allclose(numbers.ravel(), [-1, 0, 1])
    np.testing.assert_allclose(categories.toarray(), [[0, 1], [0, 0], [1, 0]])


@pytest.mark.parametrize(
    ("features", "error", "message"),
    [
        ("ragged", TypeError, r"pass \['ragged'\]"),
        (["age"], ValueError, "'age', which no node of G has.*'ragged'"),
        (["ragged"], ValueError, "2 numbers for the node 0 but 1 for 1"),
        (["nested"], TypeError, "for the node 0.*flat collection"),
        ({0: 1}, TypeError, "not dict"),
        (np.ones((2, 2)), ValueError, "2 rows, but G has 3 nodes"),
        (np.ones((3, 2, 2)), TypeError, r"shape \(3, 2, 2\)"),
        ([[1], [1, 2], [3]], ValueError, "differ in length"),
        (np.array(list("abc")), TypeError, "real numbers"),
        (np.array([0, np.inf, 1]), ValueError, "infinite value for the node 1"),
        (sp.csr_array([[0], [0], [np.inf]]), ValueError, "infinite value for the node 2"),
        (pd.Series(map(Decimal, ["0", "inf", "1"])), ValueError, "infinite value for the node 1"),
        (pd.Series([1, 2], [0, 0]), ValueError, "two rows labelled 0"),
        (pd.Series([1, 2], ["0", "1"]), ValueError, "indexed by node"),
    ],
)
def test_bad_features_get_an_error_that_names_the_cause(features, error, message):
    G = nx.path_graph(3)
    G.add_nodes_from([(0, {"ragged": [0.5, 1], "nested": [[1]]}), (1, {"ragged": [0.5]})])
    with pytest.raises(error, match=message):
        neo_cover(G, features=features)


def test_a_matrix_has_no_node_attributes():
    with pytest.raises(TypeError, match="only a networkx graph"):
        neo_cover(np.ones((3, 3)), features=["age"])


def test_features_that_foes_differ_in_count_without_any_positive_edge():
    side, scores = GROUP % 2, []
    for seed in range(4):
        near = np.random.default_rng(seed).random((N, N)) < 0.02
        foes = np.triu(near & (side[:, None] != side))
        found = neo_communities(
            -1.0 * (foes | foes.T), 2, features=embedding(seed, side), seed=seed
        )
        scores.append(f1(found, side))
    assert np.mean(scores) > 0.95
