import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_iris, make_blobs

from nx_neo import NEOKMeans, estimate_alpha_beta, neo_kmeans

CORNERS = np.array([[0, 0], [12, 0], [0, 12]])
BLOBS = make_blobs(300, centers=CORNERS, shuffle=False, random_state=0)[0]
THIRDS = [set(range(start, start + 100)) for start in (0, 100, 200)]


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


def scattered(count, nearest, farthest):
    ways = noise(count, 2)
    return (ways.T / np.linalg.norm(ways, axis=1) * np.geomspace(nearest, farthest, count)).T


def found(X, *args, **options):
    cover = neo_kmeans(X, *args, **{"init": "k-means++", "seed": 0} | options)
    return sorted(cover.communities, key=min)


@pytest.mark.parametrize("seed", range(3))
def test_six_rows_and_a_far_one(seed):
    X = np.array([0, 1, 2, 10, 11, 12, 1000])[:, None]
    assert neo_kmeans(X, 2, -1 / 7, 1 / 7, seed=seed).objective == 4
    assert found(X, 2, seed=seed) == [{0, 1, 2}, {3, 4, 5}]


@pytest.mark.parametrize("form", ["dense", "float32", "sparse", "gram", "rbf", "weighted"])
@pytest.mark.parametrize(
    "far",
    [[[300, 0]], [[300, 0]] * 2, scattered(12, 100, 1e7), scattered(130, 300, 900)],
    ids=["one", "one twice", "at all scales", "three in ten"],
)
def test_far_rows_stay_out_whatever_is_given(far, form):
    X, beta = np.vstack([BLOBS, far]), len(far) / (300 + len(far))
    X, options = {
        "dense": (X, {}),
        "float32": (X.astype(np.float32), {}),
        "sparse": (sp.csr_array(X), {}),
        "gram": (X @ X.T, {"kernel": "precomputed"}),
        "rbf": (X, {"kernel": "rbf"}),
        "weighted": (X, {"sample_weight": 1 + np.arange(len(X)) % 3}),
    }[form]
    assert found(X, 3, -beta, beta, **options) == THIRDS
    assert found(X, 3, **options) == THIRDS
    assert found(X, **options) == THIRDS


@pytest.mark.parametrize(("people", "strangers"), [(20, 100), (8, 400)])
def test_strangers_among_known_people_are_outliers(people, strangers):
    person = np.repeat(np.arange(people + strangers), [15] * people + [1] * strangers)
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(people + strangers, 128))[person]
        cover = neo_kmeans(X + 0.5 * rng.normal(size=X.shape), kernel="cosine", seed=seed)
        assert (len(cover), cover.outliers) == (people, set(range(15 * people, len(X))))


@pytest.mark.parametrize("k", [3, "auto"])
@pytest.mark.parametrize("heavy", [1e3, 1e6])
def test_a_heavy_row_does_not_take_the_place_of_a_far_one(k, heavy):
    X, weights = np.vstack([BLOBS, [[40, 40]]]), np.ones(301)
    weights[:300:20] = heavy
    assert neo_kmeans(X, k, sample_weight=weights, seed=0).outliers == {300}
    labels = NEOKMeans(k, random_state=0).fit(X, sample_weight=weights).labels_
    assert np.flatnonzero(labels < 0).tolist() == [300]


def test_a_given_k_finds_a_small_cluster_that_a_sample_misses():
    X, labels = make_blobs([10_000, 10_000, 8], 8, random_state=0)
    assert neo_kmeans(X, 3, seed=0).communities[2] == set(np.flatnonzero(labels == 2))


def test_a_single_start_avoids_far_rows():
    X = np.vstack([BLOBS, scattered(12, 100, 1e7)])
    assert found(X, 3, -12 / 312, 12 / 312, n_init=1) == THIRDS


def test_a_narrow_gaussian_kernel_still_shows_far_rows():
    assert found(np.vstack([BLOBS, scattered(5, 100, 900)]), 3, kernel="rbf", gamma=0.2) == THIRDS


@pytest.mark.parametrize("size", [1e6, 1e30, 1e100])
@pytest.mark.parametrize("copies", [1, 2])
def test_far_rows_cannot_hide_in_the_spread_that_they_inflate(size, copies):
    X = np.vstack([noise(20, 3), np.full((copies, 3), size)])
    cover = neo_kmeans(X, 1, seed=0)
    assert cover.communities == [set(range(20))]
    assert cover.objective == pytest.approx(20 * X[:20].var(axis=0).sum())


def test_a_float32_sentinel_leaves_the_other_rows_their_digits():
    X = np.vstack([BLOBS, [[np.finfo(np.float32).max, 0]]]).astype(np.float32)
    assert found(X, 3) == THIRDS


def test_a_float64_sentinel_is_clipped_with_a_warning():
    with pytest.warns(UserWarning, match="so large that the others would vanish"):
        assert found(np.vstack([BLOBS, [[np.finfo(np.float64).max, 0]]]), 3) == THIRDS


def test_the_papers_rule_stays_available():
    X = np.vstack([noise(20, 3), np.full(3, 1e6)])
    assert estimate_alpha_beta(X, 1, seed=0)[1] == 1 / 21
    assert estimate_alpha_beta(X, 1, strategy="spread", seed=0)[1] == 0
    assert estimate_alpha_beta(X, 1, beta_threshold=1e9, seed=0)[1] == 0


@pytest.mark.parametrize("rows", [[10], [10, 70, 120], list(range(5, 150, 15))])
def test_misplaced_decimal_points_in_iris(rows):
    X = load_iris().data.copy()
    X[rows, 0] *= 10
    cover = neo_kmeans(X, 3, seed=0)
    assert cover.outliers == set(rows)
    assert min(map(len, cover.communities)) > 30


def test_rows_between_distant_clusters_take_no_centre():
    """They are no farther from the majority than the clusters are from each other."""
    X = make_blobs(300, centers=100 * CORNERS, shuffle=False, random_state=0)[0]
    X = np.vstack([X, [[600, 600], [300, 0]]])
    assert neo_kmeans(X, 4, seed=0).outliers == {300, 301}


@pytest.mark.parametrize("count", [15, 30, 80])
def test_rows_between_distant_clusters_cannot_hide_behind_each_other(count):
    X = make_blobs(300, centers=100 * CORNERS, shuffle=False, random_state=0)[0]
    X = np.vstack([X, scattered(count, 20, 100)])
    assert found(X, 3) == found(X) == THIRDS


@pytest.mark.parametrize(("count", "d"), [(5, 3), (15, 3), (40, 3), (15, 30)])
def test_strays_beside_distant_clusters_are_no_cluster(count, d):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        blobs = np.repeat(100 * np.eye(3, d), 100, axis=0) + rng.normal(size=(300, d))
        assert found(np.vstack([blobs, rng.uniform(20, 100, (count, d))]), seed=seed)[:3] == THIRDS


@pytest.mark.parametrize("n", [600, 6000])
def test_noise_among_many_clusters_is_left_out(n):
    for seed in range(3):
        X = make_blobs(n, 5, centers=20, center_box=(-100, 100), random_state=seed)[0]
        X = np.vstack([X, np.random.default_rng(seed).uniform(-200, 200, (n // 3, 5))])
        cover = neo_kmeans(X, init="k-means++", seed=seed)
        assert (len(cover), cover.outliers) == (20, set(range(n, len(X))))


def test_a_small_cluster_is_not_spent_on_halving_a_large_one():
    """That has the lower objective, which rules only if k, alpha and beta are all given."""
    X = make_blobs([5000, 20], centers=[[0, 0], [11, 0]], shuffle=False, random_state=0)[0]
    assert found(X) == found(X, 2) == [set(range(5000)), set(range(5000, 5020))]
    assert min(map(len, found(X, 2, 0, 0))) > 2000


def test_two_wide_clusters_on_either_side_of_a_tight_one_are_no_strays():
    centers = np.array([[0], [-20], [20]]) * np.ones(20) / np.sqrt(20)
    X = make_blobs([300, 50, 50], centers=centers, cluster_std=[0.3, 2, 2], random_state=0)[0]
    assert [len(cluster) for cluster in neo_kmeans(X, seed=0)] == [300, 50, 50]


def test_a_wide_cluster_whose_fence_holds_a_tight_one_is_no_strays():
    options = {"centers": [[0, 0], [12, 0]], "cluster_std": [0.2, 3]}
    for seed in range(5):
        assert len(found(make_blobs([1000, 60], **options, random_state=seed)[0])) == 2


def test_a_large_wide_cluster_beside_tight_ones_gets_a_centre_that_k_has_room_for():
    for seed in range(4):
        centers = 9 * np.eye(3, 30, -1)
        X, labels = make_blobs(
            [250] * 3, centers=centers, cluster_std=[1.6, 0.4, 0.4], random_state=seed
        )
        cover = neo_kmeans(X, 3, seed=seed)
        assert not cover.outliers
        assert sorted(np.bincount(labels[list(cluster)]).argmax() for cluster in cover) == [0, 1, 2]


def test_a_far_row_is_a_cluster_only_if_its_copies_weigh_as_much_as_one():
    few, many = (np.vstack([BLOBS, np.full((count, 2), -999)]) for count in (10, 200))
    assert found(few) == THIRDS
    assert found(many) == [*THIRDS, set(range(300, 500))]


def test_a_given_beta_keeps_seeds_off_rows_that_are_not_far_from_the_majority():
    X = make_blobs(300, centers=[[0, 0], [12, 0], [2000, 0]], shuffle=False, random_state=0)[0]
    X = np.vstack([X, X[-1] + scattered(30, 300, 900)])
    assert all(found(X, 3, -1 / 11, 1 / 11, seed=seed) == THIRDS for seed in range(4))


@pytest.mark.parametrize("count", [200, 400])
def test_a_given_beta_keeps_seeds_off_noise_among_many_clusters(count):
    X = make_blobs(600, 5, centers=20, center_box=(-100, 100), random_state=0)[0]
    X = np.vstack([X, np.random.default_rng(0).uniform(-200, 200, (count, 5))])
    beta = count / len(X)
    assert neo_kmeans(X, 20, -beta, beta, seed=0).outliers == set(range(600, len(X)))


@pytest.mark.parametrize(("size", "width"), [(4, 1), (10, 1), (30, 20)])
def test_a_far_group_is_a_cluster_if_k_has_room(size, width):
    X = np.vstack([BLOBS, 1000 + width * noise(size, 2), [[-900, 0]]])
    with_group = [*THIRDS, set(range(300, 300 + size))]
    assert found(X, 3) == THIRDS
    assert found(X, 4)[-1] >= set(range(300, 303))
    if width == 1:
        assert found(X, 4) == found(X) == with_group


def test_two_far_rows_of_six_are_a_large_group():
    assert found([[0], [1], [2], [3], [100], [101]], 2) == [{0, 1, 2, 3}, {4, 5}]


def test_a_large_far_group_is_a_cluster_even_if_others_must_share_one():
    cover = neo_kmeans(np.vstack([BLOBS, 1000 + noise(150, 2)]), 2, seed=0)
    assert cover.communities == [set(range(300)), set(range(300, 450))]


@pytest.mark.parametrize("d", [2, 10, 100])
def test_wide_clusters_beside_a_tight_majority_are_no_outliers(d):
    X, _ = make_blobs([600, 60, 60], d, cluster_std=[0.05, 1, 1], random_state=4)
    assert len(neo_kmeans(X, 3, seed=0).outliers) < 10


def test_wide_clusters_that_touch_a_tight_majority_are_no_outliers():
    X, _ = make_blobs([600, 60, 60], cluster_std=[1, 3, 3], random_state=37)
    assert estimate_alpha_beta(X, 3, seed=0)[1] == 0
    for seed in range(20, 30):
        X, _ = make_blobs([600, 60, 60], cluster_std=[1, 3, 3], random_state=seed)
        assert estimate_alpha_beta(X, 3, seed=0)[1] < 0.02


def test_rows_that_mostly_repeat_do_not_make_outliers_of_the_rest():
    assert not neo_kmeans(np.vstack([np.zeros((300, 2)), noise(100, 2)]), 4, seed=0).outliers
