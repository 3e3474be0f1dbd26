import logging
import signal
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import as_sets, assign, budgets, check_contract, groups
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_info

from nx_neo import NEOWarning, neo_kmeans


def blobs(n=300, d=4, k=5, seed=0):
    rng = np.random.default_rng(seed)
    return 2 * rng.normal(size=(k, d))[rng.integers(k, size=n)] + rng.normal(size=(n, d))


def means_of(X, U, w):
    return (U.T * w) @ X / (U.T @ w)[:, None]


def squared_distances(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2)


@st.composite
def requests(draw):
    n, d = draw(st.integers(1, 14)), draw(st.integers(1, 3))
    cells = st.lists(st.integers(-3, 3), min_size=n * d, max_size=n * d)
    X = np.reshape(draw(cells), (n, d)).astype(float)
    w = np.array(draw(st.lists(st.sampled_from([0, 0.3, 1, 1, 5]), min_size=n, max_size=n)), float)
    k = draw(st.integers(1, n))
    X[: draw(st.integers(0, 3))] *= 1000
    beta = draw(st.sampled_from([0, 0.1, 0.29, 0.8, "auto"]))
    least = -0.5 if beta == "auto" else -beta
    alpha = draw(st.sampled_from([least, 0, k - 1, "auto"]) | st.floats(least, k - 1))
    assume(w.any())
    assume(alpha == "auto" or budgets(n, alpha, -least if beta != "auto" else 1)[0] >= k)
    return X, w, draw(st.sampled_from([k, k, "auto"])), alpha, beta


@pytest.mark.filterwarnings("ignore:X has only", "ignore:.*near copies")
@settings(max_examples=max(settings().max_examples, 150))
@given(requests(), st.sampled_from(["dense", "sparse", "dense kernel", "sparse kernel"]))
def test_contract(request, form):
    X, w, k, alpha, beta = request
    data = X @ X.T if "kernel" in form else X
    data = sp.csr_array(data) if "sparse" in form else data
    options = {"sample_weight": w, "kernel": "precomputed" if "kernel" in form else "linear"}
    cover = neo_kmeans(data, k, alpha, beta, n_init=2, seed=0, **options)
    plain = neo_kmeans(data, k, alpha, beta, n_init=2, seed=0, init="k-means++", **options)

    check_contract(cover, len(cover) if k == "auto" else k, alpha, beta, w == 0)
    U = cover.membership.toarray()
    weighty = U[:, U.T @ w > 0]
    objective = (w[:, None] * weighty * squared_distances(X, means_of(X, weighty, w))).sum()
    assert cover.objective == pytest.approx(objective, abs=1e-6)
    assert (np.diff(cover.history) < 0).all()
    assert cover.objective <= plain.objective
    assert (cover.alpha, cover.beta) == (plain.alpha, plain.beta)
    if "kernel" not in form:
        np.testing.assert_allclose(cover.centers[U.T @ w > 0], means_of(X, weighty, w), atol=1e-9)
        assert np.isfinite(cover.centers).all()


@pytest.mark.filterwarnings("ignore:.*near copies")
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    ("n", "k", "alpha", "beta"),
    [(300, 5, 0.3, 0.1), (300, 5, -0.1, 0.1), (300, 19, 6, 0.02), (4000, 21, 1.5, 0.05)],
)
def test_takes_the_steps_of_the_paper(form, n, k, alpha, beta):
    X, w = blobs(n), np.random.default_rng(1).uniform(0.5, 2, n)
    cover = neo_kmeans(form(X), k, alpha, beta, sample_weight=w, init=X[:k], max_iter=4, tol=0)
    centers, history = X[:k], []
    for _ in cover.history:
        U = assign(w[:, None] * squared_distances(X, centers), *budgets(n, alpha, beta))
        centers = means_of(X, U, w)
        history.append((w[:, None] * U * squared_distances(X, centers)).sum())
    assert groups(cover) == as_sets(U)
    assert cover.history == pytest.approx(history, rel=1e-10)
    assert (cover.n_iter, cover.converged) == (4, False)


def test_ties_go_to_the_lower_row_and_then_the_lower_cluster():
    X = np.array([[-1.0], [1], [0], [0], [-1], [1]])
    assert neo_kmeans(X, 2, 0, 0, init=X[:2]).communities == [{0, 2, 3, 4}, {1, 5}]
    assert neo_kmeans(X, 2, 1 / 6, 0, init=X[:2]).communities == [{0, 2, 3, 4}, {1, 2, 5}]


@pytest.mark.parametrize("max_iter", [3, 300])
@pytest.mark.parametrize("weighted", [False, True])
def test_matches_lloyd(max_iter, weighted):
    X = blobs(1000, k=8)
    w = np.random.default_rng(0).uniform(0.1, 3, len(X)) if weighted else None
    theirs = KMeans(8, init=X[:8], max_iter=max_iter, tol=0).fit(X, sample_weight=w)
    ours = neo_kmeans(X, 8, 0, 0, sample_weight=w, init=X[:8], max_iter=max_iter, tol=0)
    assert groups(ours) == as_sets(theirs.labels_[:, None] == np.arange(8))
    if ours.converged:
        assert ours.objective == pytest.approx(theirs.inertia_)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        read_only,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X.astype(">f8"),
        lambda X: X.astype(np.float32),
        lambda X: [[Fraction(row[0]), *map(Decimal, row[1:])] for row in X],
        sp.csr_matrix,
        sp.csc_array,
        sp.coo_array,
        lambda X: sp.csr_array(X.astype(np.float32)),
        lambda X: X + 1e8,
        lambda X: sp.csr_array(X + np.array([1.7e9, 0, 0, -1e8])),
        lambda X: X * 1e300,
        lambda X: X * 1e-300,
        lambda X: sp.csr_array(X * 1e300),
    ],
)
def test_every_form_gives_the_same_clusters(form):
    X = blobs(200)
    options = {"init": "k-means++", "n_init": 1, "seed": 0}
    expected = neo_kmeans(X, 5, 0.2, 0.05, **options).communities
    assert neo_kmeans(form(X), 5, 0.2, 0.05, **options).communities == expected


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_float32_stays_float32(form):
    assert neo_kmeans(form(blobs().astype(np.float32)), 3, seed=0).centers.dtype == np.float32


def test_a_shuffled_frame_keeps_its_index():
    frame = pd.DataFrame({"x": [0, 1, 2, 10, 11]}, index=list("abcde")).iloc[[3, 0, 4, 2, 1]]
    cover = neo_kmeans(frame, 2, seed=0)
    assert cover.communities == [{1, 3, 4}, {0, 2}]
    assert cover.row_labels.equals(frame.index)
    joined = frame.join(cover.to_pandas(row_labels=True))
    assert joined["community"].to_dict() == {"a": 0, "b": 0, "c": 0, "d": 1, "e": 1}
    assert neo_kmeans(frame.to_numpy(), 2, seed=0).row_labels is None


def test_objective_is_exact_for_tight_clusters_far_apart():
    X = blobs(100, k=1) + np.repeat([[0], [1e9]], 50, axis=0)
    expected = 50 * (X[:50].var(axis=0).sum() + X[50:].var(axis=0).sum())
    assert neo_kmeans(X, 2, 0, 0, seed=0).objective == pytest.approx(expected, rel=1e-6)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kernel", ["linear", "cosine"])
def test_sparse_input_is_never_made_dense(kernel):
    rng = np.random.default_rng(0)
    n, d = 2000, 20_000
    X = sp.csr_array((np.ones(5 * n), rng.integers(d, size=5 * n), 5 * np.arange(n + 1)), (n, d))
    assert peak_bytes(lambda: neo_kmeans(X, 3, kernel=kernel, n_init=1, seed=0)) < n * n * 8 / 2


def test_empty_columns_change_nothing_and_take_no_memory_but_that_of_the_centres():
    X, width = sp.csr_array(blobs()), 1 << 20
    wide = sp.csr_array((X.data, 1000 * X.indices + 7, X.indptr), (300, width))
    cover, narrow = neo_kmeans(wide, 2, seed=0), neo_kmeans(X, 2, seed=0)
    assert cover.communities == narrow.communities
    np.testing.assert_allclose(cover.centers[:, 7:4000:1000], narrow.centers)
    assert np.count_nonzero(cover.centers) == 8
    assert peak_bytes(lambda: neo_kmeans(wide, 2, seed=0)) < 2.5 * cover.centers.nbytes


@pytest.mark.filterwarnings("ignore:.*near copies")
def test_memory_does_not_follow_n_times_k():
    X, k = blobs(20_000), 1000
    peak = peak_bytes(lambda: neo_kmeans(X, k, 0.2, 0.01, init=X[:k], max_iter=2, n_jobs=2))
    assert peak < len(X) * k * 8 / 10


def test_strength_is_as_documented():
    X, w = blobs(), np.random.default_rng(0).uniform(0.5, 2, 300)
    cover = neo_kmeans(X, 4, 0.3, 0.05, sample_weight=w, n_init=1, seed=0)
    U, squared = cover.membership.toarray(), squared_distances(X, cover.centers)
    typical = w @ (U * squared) / (w @ U)
    np.testing.assert_allclose(cover.strength.toarray(), U * typical / (typical + squared))


@pytest.mark.parametrize("exponent", [-1000, 7, 1000])
def test_weights_scaled_by_a_power_of_two(exponent):
    X, w = blobs(), np.random.default_rng(0).uniform(0.5, 2, 300)
    plain = neo_kmeans(X, 4, sample_weight=w, n_init=2, seed=0)
    scaled = neo_kmeans(X, 4, sample_weight=w * 2.0**exponent, n_init=2, seed=0)
    assert scaled.communities == plain.communities
    assert scaled.objective == plain.objective * 2.0**exponent


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_rows_of_weight_zero_are_the_first_outliers_and_then_join_the_nearest(kernel):
    X = np.array([[0.0], [1], [10], [11], [9], [2]])
    options = {"sample_weight": [1, 1, 1, 1, 0, 0], "kernel": kernel, "seed": 0}
    assert neo_kmeans(X, 2, -1 / 3, 1 / 3, **options).outliers == {4, 5}
    assert neo_kmeans(X, 2, **options).outliers == {4, 5}
    assert neo_kmeans(X, 2, 0, 0, **options).communities == [{0, 1, 5}, {2, 3, 4}]


def test_rows_of_weight_zero_move_nothing():
    X = blobs(200)
    alone = neo_kmeans(X, 4, 0.2, 0, n_init=2, seed=0)
    padded = np.vstack([X, 1e6 * blobs(40)])
    cover = neo_kmeans(padded, 4, 0, 1 / 6, sample_weight=[1] * 200 + [0] * 40, n_init=2, seed=0)
    assert cover.communities == alone.communities
    assert cover.history == alone.history


def test_any_number_of_threads_gives_the_same_bits():
    X = blobs(40_000, 16, 30)
    one, three = (neo_kmeans(X, 30, n_init=1, max_iter=4, seed=0, n_jobs=j) for j in (None, 3))
    assert one.history == three.history
    assert (one.strength != three.strength).nnz == 0


def test_calls_from_several_threads_agree():
    X = blobs()
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: neo_kmeans(X, 5, n_init=2, seed=0).history, range(4)))
    assert found == [found[0]] * 4


def test_small_input_starts_no_thread_and_leaves_no_trace(monkeypatch, capsys):
    X, w = blobs(), np.full(300, 3.0)
    limits = threadpool_info()
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    neo_kmeans(X, 5, sample_weight=w, seed=0, n_jobs=4)
    assert (blobs() == X).all()
    assert (w == 3).all()
    assert threadpool_info() == limits
    assert capsys.readouterr() == ("", "")


def test_ctrl_c_ends_the_threads_and_the_next_call_works(caplog):
    X, threads = blobs(30_000), threading.active_count()
    interrupter = logging.Handler()
    interrupter.emit = lambda _: signal.raise_signal(signal.SIGINT)
    caplog.set_level(logging.DEBUG, "nx_neo")
    logging.getLogger("nx_neo").addHandler(interrupter)
    try:
        with pytest.raises(KeyboardInterrupt):
            neo_kmeans(X, 20, 0.1, 0, init=X[:20], n_jobs=2)
    finally:
        logging.getLogger("nx_neo").removeHandler(interrupter)
    assert threading.active_count() == threads
    assert neo_kmeans(X, 20, 0.1, 0, init=X[:20], max_iter=1).n_iter == 1


def test_the_best_of_many_starts_beats_one():
    X = 3 * blobs(1500, 5, 30)
    one, many = (neo_kmeans(X, 30, 0, 0, init="k-means++", n_init=n, seed=0) for n in (1, "auto"))
    assert many.objective < 0.995 * one.objective


@pytest.mark.parametrize("seed", range(3))
def test_a_small_cluster_beside_large_ones_gets_a_centre(seed):
    X, labels = make_blobs([10_000, 10_000, 10_000, 25], 8, random_state=seed)
    cover = neo_kmeans(X, 4, 0, 0, init="k-means++", seed=seed)
    planted = sum((labels == j).sum() * X[labels == j].var(axis=0).sum() for j in range(4))
    assert cover.objective <= 1.001 * planted


def test_starts_on_a_sample_find_every_cluster_in_many_dimensions():
    X, labels = make_blobs(8000, 32, centers=16, cluster_std=6, random_state=0)
    best = neo_kmeans(X, 16, 0, 0, init=[X[labels == j].mean(axis=0) for j in range(16)])
    runs = [neo_kmeans(X, 16, 0, 0, init="k-means++", seed=seed) for seed in range(8)]
    assert max(run.objective for run in runs) < 1.001 * best.objective


def test_lrsdp_finds_lower_objectives():
    X = blobs(400, 10, 3)
    ratios = [
        neo_kmeans(X, 6, 0.5, 0.02, n_init=1, seed=seed).objective
        / neo_kmeans(X, 6, 0.5, 0.02, n_init=1, seed=seed, init="k-means++").objective
        for seed in range(4)
    ]
    assert max(ratios) <= 1
    assert min(ratios) < 1


@pytest.mark.filterwarnings("ignore:.*near copies")
@pytest.mark.parametrize(("n", "k"), [(6000, 4), (600, 70)])
def test_lrsdp_on_a_part_of_a_large_problem_keeps_the_budgets_and_ends_no_worse(n, k):
    cover, plain = (
        neo_kmeans(blobs(n), k, 0.3, 0.05, init=init, n_init=1, seed=0)
        for init in ("lrsdp", "k-means++")
    )
    check_contract(cover, k, 0.3, 0.05, np.zeros(n, bool))
    assert cover.objective <= plain.objective


def test_continues_from_sets_or_a_cover():
    X = blobs()
    cover = neo_kmeans(X, 5, 0.2, 0.05, seed=0, tol=0)
    for init in cover, cover.communities:
        again = neo_kmeans(X, "auto", 0.2, 0.05, init=init, tol=0)
        assert (again.communities, again.n_iter) == (cover.communities, 0)
    from_rows = neo_kmeans(X, 3, 0.2, 0.05, init=[{0}, {1}, {2}])
    assert from_rows.communities == neo_kmeans(X, 3, 0.2, 0.05, init=X[:3].tolist()).communities


def test_a_center_that_attracts_nothing_is_refilled():
    X = blobs()
    assert len(neo_kmeans(X, 3, 0, 0, init=[X[0], X[1], X[0] + 1e6]).communities[2]) > 1


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_fewer_distinct_rows_than_k_warns_at_the_caller(form, kernel):
    X = form(np.tile([[0.1, 0], [0.7, 0.3]], (100, 1)))
    with pytest.warns(NEOWarning, match="only 2 distinct rows.*lower k") as caught:
        cover = neo_kmeans(X, 5, kernel=kernel, seed=0)
    assert caught[0].filename == __file__
    assert len(cover.communities) == 5
    assert cover.objective == pytest.approx(0, abs=1e-9)
    assert (cover.strength.data == 1).all()
    with warnings.catch_warnings(action="error"):
        cover = neo_kmeans(X, 2, kernel=kernel, seed=0)
    assert cover.communities == [set(range(0, 200, 2)), set(range(1, 200, 2))]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"X": [[0, 1], [2, np.nan], [np.nan, 0]]}, ValueError, r"X\[1, 1\] is nan"),
        ({"X": sp.csr_array([[0, 1], [np.inf, 0]])}, ValueError, r"X\[1, 0\] is inf"),
        ({"X": [[0, 1], [2, "3"]]}, TypeError, r"X\[1, 1\] is '3'"),
        ({"X": [[0, 1], [None, 3]]}, TypeError, r"X\[1, 0\] is None"),
        ({"X": [[0, 1], [10**400, 3]]}, ValueError, "X holds a number too large"),
        ({"X": pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})}, TypeError, r"\(column 'b'\) is 'x'"),
        ({"X": np.ma.masked_equal([[0, 1], [2, 3]], 2)}, ValueError, r"X\[1, 0\] is masked"),
        ({"X": [[1j, 0], [0, 1]]}, TypeError, "X must hold real numbers"),
        ({"X": [[0, 1], [2]]}, ValueError, "X must have rows of equal length"),
        ({"X": [1, 2, 3]}, ValueError, r"X must be a matrix.*\(3,\).*reshape"),
        ({"X": np.empty((0, 3))}, ValueError, "X must have at least one row"),
        ({"X": np.empty((3, 0))}, ValueError, "X must have at least one row"),
        ({"sample_weight": [1, -2, -3]}, ValueError, r"sample_weight\[1\] is -2"),
        ({"sample_weight": [1, 1, np.inf]}, ValueError, r"sample_weight\[2\] is inf"),
        ({"sample_weight": [0, 0, 0]}, ValueError, "sample_weight is zero for all rows"),
        ({"sample_weight": [1, 1]}, ValueError, "sample_weight must hold one number for each"),
        ({"k": 0}, ValueError, "k must be"),
        ({"k": 4}, ValueError, "k must be at most"),
        ({"k": 2.5}, TypeError, "k must be"),
        ({"k": True}, TypeError, "k must be"),
        ({"k": "many"}, ValueError, 'k must be an integer .* or "auto"'),
        ({"alpha": 1.5}, ValueError, "alpha must be at most"),
        ({"beta": np.nan}, ValueError, "beta must be"),
        ({"init": "multilevel"}, ValueError, "init must be"),
        ({"init": None}, TypeError, "init must be"),
        ({"init": [{0}, {3}]}, ValueError, r"init\[1\] holds 3"),
        ({"init": [{0}, set()]}, ValueError, r"init\[1\] is empty"),
        ({"init": [{0}]}, ValueError, "init must hold k=2 sets"),
        ({"init": np.eye(2)}, ValueError, r"init must be k centres, of shape \(2, 3\)"),
        ({"init": [[0, 0, 0], [0, 0, np.nan]]}, ValueError, r"init\[1, 2\] is nan"),
        ({"init": np.eye(3)[:2], "kernel": "rbf"}, ValueError, "init can be centres only"),
        ({"n_init": 0}, ValueError, "n_init must be"),
        ({"max_iter": 0}, ValueError, "max_iter must be"),
        ({"tol": -1}, ValueError, "tol must be"),
        ({"n_jobs": 0}, ValueError, "n_jobs must be"),
        ({"seed": "0"}, TypeError, "seed must be"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        neo_kmeans(**{"X": np.eye(3), "k": 2} | options)


@pytest.mark.filterwarnings("ignore:.*near copies")
def test_centers_far_beyond_the_data_keep_the_contract():
    X = blobs().astype(np.float32)
    cover = neo_kmeans(X, 3, 1.5, 0, init=[X[0], [1e300] * 4, [-1e30] * 4])
    assert cover.membership.sum() == 750


def test_requests_that_cannot_fit_are_refused():
    with pytest.raises(ValueError, match=r"alpha=50000.*GB"):
        neo_kmeans(np.zeros((1_000_000, 1)), 100_000, 50_000, 0)
    with pytest.raises(ValueError, match=r"estimate for k=500,000.*GB"):
        neo_kmeans(np.zeros((1_000_000, 1)), 500_000)
    with pytest.raises(ValueError, match=r"k=1,000 centres.*GB"):
        neo_kmeans(sp.csr_array((1000, 2_000_000_000)), 1000)
