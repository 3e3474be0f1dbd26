import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_digits, make_blobs

from nx_neo import neo_kmeans


def count(X, **options):
    return len(neo_kmeans(X, init="k-means++", n_init=1, seed=0, **options).communities)


@pytest.mark.parametrize(
    ("sizes", "d"),
    [([4] * 3, 5), ([10] * 3, 5), ([100] * 2, 10), ([50] * 13, 10), ([20] * 60, 16),
     ([30] * 4, 500), ([2000, 100, 20], 5), ([3000] * 3, 4)],
)  # fmt: skip
def test_separate_blobs_are_counted(sizes, d):
    assert count(make_blobs(sizes, d, random_state=1)[0]) == len(sizes)


@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (10, 2), (1000, 1), (1000, 2), (50, 500)])
@pytest.mark.parametrize("law", ["normal", "uniform", "lognormal"])
def test_one_blob_is_one_cluster(law, shape):
    assert count(getattr(np.random.default_rng(0), law)(size=shape)) == 1


@pytest.mark.parametrize("shape", [(5000, 30), (6000, 3), (8000, 1)])
def test_a_large_blob_is_one_cluster(shape):
    assert count(np.random.default_rng(0).normal(size=shape)) == 1


def test_evenly_scattered_rows_are_seldom_divided():
    samples = (np.random.default_rng(seed).uniform(size=(600, 1 + seed % 2)) for seed in range(30))
    assert sum(count(X) > 1 for X in samples) <= 1


def test_large_blobs_are_counted():
    assert count(make_blobs(15_000, 30, centers=3, random_state=0)[0]) == 3


@pytest.mark.parametrize("tiny", [[10, 10, 10], [4, 5, 10]])
def test_tiny_clusters_beside_large_ones_are_counted(tiny):
    sizes = [4000, 4000, *tiny]
    assert sum(count(make_blobs(sizes, 8, random_state=seed)[0]) == 5 for seed in range(4)) >= 3


def test_a_thousand_people_with_six_faces_each():
    rng, person = np.random.default_rng(0), np.arange(6000) % 1000
    X = rng.normal(size=(1000, 128))[person] + 0.5 * rng.normal(size=(6000, 128))
    cover = neo_kmeans(X, kernel="cosine", init="k-means++", seed=0)
    exact = sum(cluster == set(range(min(cluster), 6000, 1000)) for cluster in cover)
    assert exact >= 980


def test_twenty_topics_of_low_rank():
    counts = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        Z = rng.normal(size=(20, 20))[np.arange(800) % 20] + 0.55 * rng.normal(size=(800, 20))
        X = Z @ rng.normal(size=(20, 384)) + 1.5 * rng.normal(size=(800, 384))
        counts.append(count(X, kernel="cosine"))
    assert 18 <= min(counts) <= max(counts) <= 21


@pytest.mark.parametrize("cells", [30, 100])
def test_weights_on_a_grid_show_its_peaks_as_repeated_rows_do(cells):
    prices = np.linspace(0, 100, cells)[:, None]
    demand = np.exp(-((prices - [12, 35, 62, 88]) ** 2) / 32) @ [300, 150, 250, 200]
    for seed in range(3):
        sales = 1 + np.random.default_rng(seed).poisson(demand)
        assert count(prices, sample_weight=sales) == count(np.repeat(prices, sales, 0)) == 4


@pytest.mark.parametrize("grid", [True, False])
def test_random_weights_make_no_peaks(grid):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = np.arange(200.0)[:, None] if grid else rng.normal(size=(200, 2))
        assert count(X, sample_weight=rng.lognormal(0, 1.5, 200)) == 1


def test_blobs_that_overlap_are_told_apart_by_the_valley_between_them():
    assert count(make_blobs(2000, centers=[[0, 0], [4, 0]], random_state=0)[0]) == 2


def test_a_stray_row_made_twice_is_not_counted():
    X = make_blobs(200, centers=[[0, 0], [100, 0]], random_state=0)[0]
    assert count(np.vstack([X, [[50, 50]] * 2])) == 2


@pytest.mark.parametrize(("d", "spread"), [(1, 3), (2, 1), (3, 1)])
def test_rounded_values_are_no_clusters(d, spread):
    X = np.random.default_rng(0).normal(0, spread, (1000, d)).round()
    assert count(X) == count(sp.csr_array(X / 10)) == 1
    assert count(np.vstack([X, X + 10 * spread])) == 2


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("kernel", ["linear", "cosine", "rbf", "precomputed"])
@pytest.mark.parametrize("even", [True, False])
def test_repeated_rows_are_no_clusters(k, kernel, even):
    for seed in range(3):
        X = make_blobs(90, centers=15 * np.eye(k, 5), random_state=seed)[0]
        X = np.repeat(X, 6 if even else np.random.default_rng(seed).geometric(0.2, 90), axis=0)
        assert count(X @ X.T if kernel == "precomputed" else X, kernel=kernel) == k


@pytest.mark.parametrize(("levels", "d"), [(2, 3), (2, 12), (3, 2), (4, 1), (4, 3), (5, 4), (7, 2)])
def test_noise_on_a_coarse_scale_is_one_cluster(levels, d):
    for seed in range(3):
        X = np.random.default_rng(seed).integers(levels, size=(500, d))
        assert count(X) == count(sp.csr_array(X)) == count((X - X.mean(0)) / X.std(0)) == 1


@pytest.mark.parametrize("d", [3, 8])
def test_two_camps_on_a_coarse_scale_are_counted(d):
    for seed in range(3):
        answers = np.random.default_rng(seed).normal(np.repeat([[2], [4]], 400, 0), 0.6, (800, d))
        assert count(answers.round().clip(1, 5)) == 2


def test_a_column_that_tells_the_groups_is_not_taken_for_rounding():
    assert count(np.c_[8 * (np.arange(300) % 2), np.random.default_rng(0).normal(size=300)]) == 2


def test_the_end_of_a_long_tail_is_no_cluster():
    assert count(np.random.default_rng(2).lognormal(0, 1.5, (1000, 1))) == 1


def test_digits_do_not_all_merge():
    assert 4 <= count(load_digits().data) <= 14


@pytest.mark.parametrize("kernel", ["linear", "cosine", "rbf", "precomputed"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_every_kernel_is_counted(kernel, form):
    X = make_blobs(200, 8, centers=4, random_state=0)[0]
    assert count(form(X @ X.T if kernel == "precomputed" else X), kernel=kernel) == 4


def test_the_count_leaves_room_for_a_given_alpha():
    assert count(np.random.default_rng(0).normal(size=(100, 2)), alpha=1.5) == 3


def test_giving_the_estimates_back_changes_nothing():
    X = np.vstack([make_blobs(300, cluster_std=1.5, random_state=42)[0], [[200, 0]]])
    cover = neo_kmeans(X, seed=0)
    assert (len(cover), cover.outliers) == (3, {300})
    assert neo_kmeans(X, 3, cover.alpha, cover.beta, seed=0) == cover
