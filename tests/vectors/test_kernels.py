import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import pairwise_distances, rbf_kernel

import nx_neo
from nx_neo import NEOWarning, graph_kernel, neo_kmeans

X = np.random.default_rng(0).normal(size=(120, 3))
WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, 120)
OPTIONS = {"sample_weight": WEIGHTS, "init": "k-means++", "n_init": 2, "seed": 0}


def assert_same(found, expected):
    assert found.communities == expected.communities
    assert (found.alpha, found.beta) == (expected.alpha, expected.beta)
    assert found.history == pytest.approx(expected.history)
    np.testing.assert_allclose(found.strength.data, expected.strength.data)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, np.ndarray.tolist, sp.coo_array])
@pytest.mark.parametrize("budgets", [(0.3, 0.05), ("auto", "auto")])
def test_inner_products_give_the_linear_result(form, budgets):
    cover = neo_kmeans(form(X @ X.T), 4, *budgets, kernel="precomputed", **OPTIONS)
    assert_same(cover, neo_kmeans(X, 4, *budgets, **OPTIONS))
    assert cover.centers is None


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_rbf_and_callable_are_the_precomputed_gaussian(form):
    expected = neo_kmeans(rbf_kernel(X, gamma=0.2), 3, 0.2, 0.05, kernel="precomputed", **OPTIONS)
    assert_same(neo_kmeans(form(X), 3, 0.2, 0.05, kernel="rbf", gamma=0.2, **OPTIONS), expected)
    called = neo_kmeans(form(X), 3, 0.2, 0.05, kernel=lambda A, B: rbf_kernel(A, B, 0.2), **OPTIONS)
    assert_same(called, expected)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**1015])
def test_the_scale_of_a_kernel_does_not_matter(form, scale):
    plain, scaled = (
        neo_kmeans(form(X @ X.T * s), 3, kernel="precomputed", n_init=1, seed=0) for s in (1, scale)
    )
    assert scaled.communities == plain.communities
    assert scaled.objective == pytest.approx(plain.objective * scale, abs=0, rel=1e-9)


def test_default_gamma_is_one_over_the_total_variance():
    gamma = 1 / np.cov(X.T, aweights=WEIGHTS, ddof=0).trace()
    expected = neo_kmeans(X, 3, 0.2, 0, kernel="rbf", gamma=gamma, **OPTIONS)
    assert_same(neo_kmeans(1e5 * X + 1e9, 3, 0.2, 0, kernel="rbf", **OPTIONS), expected)


def test_rbf_separates_a_ring_from_its_core():
    angles = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    points = np.vstack([4 * np.c_[np.cos(angles), np.sin(angles)], 0.3 * X[:60, :2]])
    cover = neo_kmeans(points, 2, 0, 0, kernel="rbf", gamma=0.3, seed=0)
    assert cover.communities == [set(range(80)), set(range(80, 140))]


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")  # plain steps end in poor communities
@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("sigma", [0, 0.1, 1])
@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("alpha", [0.2, 1.5])
@pytest.mark.parametrize("graph", [nx.karate_club_graph, nx.les_miserables_graph])
def test_graph_kernel_takes_the_steps_of_neo_cover(graph, alpha, weight, sigma, dense):
    G = nx.convert_node_labels_to_integers(graph())
    K, w = graph_kernel(G, sigma, weight=weight)
    options = {"init": [set(range(j, len(G), 4)) for j in range(4)], "tol": 0}
    expected = nx_neo.neo_cover(G, 4, alpha, 0.05, weight=weight, sigma=sigma, **options)
    K = K.toarray() if dense else K
    cover = neo_kmeans(K, 4, alpha, 0.05, kernel="precomputed", sample_weight=w, **options)
    assert cover.communities == expected.communities
    constant = 4 - sigma * (cover.membership.sum() - 4)
    assert np.add(cover.history, constant) == pytest.approx(expected.history)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("ignore:.*near copies")
def test_an_indefinite_kernel_cannot_cycle(form, seed):
    noise = np.random.default_rng(seed).normal(size=(40, 40))
    K = form(noise + noise.T - 5 * np.eye(40))
    cover = neo_kmeans(K, 3, kernel="precomputed", tol=0, max_iter=10**6, seed=0)
    assert cover.converged
    assert (np.diff(cover.history) < 0).all()
    assert ((cover.strength.data >= 0) & (cover.strength.data <= 1)).all()


def test_any_number_of_threads_gives_the_same_bits():
    points = np.random.default_rng(0).normal(size=(900, 3))
    one, three = (
        neo_kmeans(points, 4, kernel="rbf", n_init=1, max_iter=5, seed=0, n_jobs=j) for j in (1, 3)
    )
    assert one.history == three.history


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine"])
@pytest.mark.parametrize("form", [np.asarray, np.float32, sp.csr_array])
def test_distances_passed_as_a_kernel_are_warned_of(form, metric):
    with pytest.warns(NEOWarning, match="X looks like a distance matrix"):
        neo_kmeans(form(pairwise_distances(X, metric=metric)), 2, kernel="precomputed", **OPTIONS)


def test_the_remedy_for_distances_gives_the_linear_result():
    K = -pairwise_distances(X, metric="sqeuclidean") / 2
    cover = neo_kmeans(K, 3, 0.2, 0.05, kernel="precomputed", **OPTIONS)
    assert_same(cover, neo_kmeans(X, 3, 0.2, 0.05, **OPTIONS))


@pytest.mark.filterwarnings("error")
def test_similarities_with_a_zero_diagonal_are_not_taken_for_distances():
    K = rbf_kernel(X) - np.eye(120)
    assert len(neo_kmeans(K, 2, kernel="precomputed", **OPTIONS)) == 2


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_cosine_is_the_linear_kernel_on_directions(form):
    lengths = np.geomspace(1e-200, 1e200, 120)[:, None]
    given = form(X * lengths)
    cover = neo_kmeans(given, 4, 0.2, 0.05, kernel="cosine", **OPTIONS)
    expected = neo_kmeans(X / np.linalg.norm(X, axis=1, keepdims=True), 4, 0.2, 0.05, **OPTIONS)
    assert_same(cover, expected)
    np.testing.assert_allclose(cover.centers, expected.centers)
    assert abs(given - form(X * lengths)).max() == 0


@pytest.mark.filterwarnings("ignore:.*near copies")
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_rows_without_a_direction_are_the_first_outliers(form):
    points = form(np.vstack([np.zeros((5, 8)), make_blobs(95, 8, random_state=0)[0]]))
    assert neo_kmeans(points, 3, kernel="cosine", seed=0).outliers == set(range(5))
    assert neo_kmeans(points, 3, 1, 0.05, kernel="cosine", seed=0).outliers == set(range(5))
    crowded = neo_kmeans(points, 3, 1, 0, kernel="cosine", seed=0)
    assert (crowded.membership.sum(axis=1)[:5] == 1).all()
    with pytest.raises(ValueError, match="not all zero"):
        neo_kmeans(form(np.zeros((3, 2))), 1, kernel="cosine")


def test_a_callable_cannot_change_the_input():
    def centered(A, B):
        A -= A.mean(axis=0)
        return A @ A.T

    points = X.copy()
    neo_kmeans(points, 2, kernel=centered, **OPTIONS)
    assert (points == X).all()


@pytest.mark.parametrize("kernel", ["rbf", lambda A, B: pytest.fail("the kernel was built")])
def test_a_kernel_too_large_is_refused_before_it_is_built(kernel):
    with pytest.raises(ValueError, match=r"kernel on 2,000,000 rows would need about 32,000.0 GB"):
        neo_kmeans(np.zeros((2_000_000, 1)), 2, kernel=kernel)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_asymmetry_is_named_unless_it_is_rounding(form):
    K = rbf_kernel(np.random.default_rng(0).normal(size=(600, 2)))
    K[5, 7] *= 1 + 1e-14
    assert neo_kmeans(form(K), 1, 0, 0, kernel="precomputed", init=[{0}]).converged
    K[590, 300] = K[400, 310] = 2
    with pytest.raises(ValueError, match=r"X must be symmetric, but X\[300, 590\] is .* is 2.0"):
        neo_kmeans(form(K), 2, kernel="precomputed")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"kernel": "poly"}, ValueError, "kernel must be"),
        ({"kernel": np.eye(120)}, TypeError, "kernel must be"),
        ({"kernel": "precomputed"}, ValueError, r"X must be a square matrix.*\(120, 3\)"),
        ({"kernel": "rbf", "gamma": 0}, ValueError, "gamma must be a positive"),
        ({"kernel": "rbf", "gamma": "scale"}, TypeError, "gamma must be"),
        ({"gamma": 1}, ValueError, "gamma=1 has no effect"),
        ({"kernel": lambda A, B: 1.0}, ValueError, "must return the 120×120 matrix"),
        ({"kernel": lambda A, B: np.nan * A @ B.T}, ValueError, r"kernel\(X, X\)\[0, 0\] is nan"),
        ({"kernel": lambda A, B: A @ (B + 1).T}, ValueError, r"kernel\(X, X\) must be symmetric"),
    ],
)
def test_bad_kernels_are_named(options, error, message):
    with pytest.raises(error, match=message):
        neo_kmeans(X, 2, **options)
