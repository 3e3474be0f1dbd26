import numpy as np
import pytest

from nx_neo import estimate_alpha_beta, neo_kmeans


def blobs(n, d, k, apart, seed=0):
    """Unit Gaussians whose means are all the same distance apart."""
    noise = np.random.default_rng(seed).normal(size=(n, d))
    return np.eye(k, d)[np.arange(n) % k] * apart / np.sqrt(2) + noise


@pytest.mark.parametrize(("d", "k"), [(2, 2), (10, 8), (300, 5)])
def test_separate_blobs_have_no_overlap_and_no_outliers(d, k):
    assert estimate_alpha_beta(blobs(500, d, k, 14), k, seed=0) == (0, 0)


def test_overlap_grows_as_blobs_approach():
    alphas = [estimate_alpha_beta(blobs(1000, 2, 2, apart), 2, seed=0)[0] for apart in (8, 4, 2)]
    assert alphas[0] < 0.01 < alphas[1] < 0.1 < alphas[2] < 0.3


def test_finds_far_rows_and_is_net_of_them():
    X = blobs(1000, 2, 2, 14)
    X[:4] += [[9, 9], [-9, -9], [0, -12], [-12, 0]]
    assert estimate_alpha_beta(X, 2, seed=0) == (-0.004, 0.004)
    assert neo_kmeans(X, 2, seed=0).outliers == {0, 1, 2, 3}
    assert neo_kmeans(X, 2, alpha=0, seed=0).beta == 0


@pytest.mark.parametrize(
    ("strategy", "t"),
    [("spread", None), ("spread", -1), ("spread", 3.5), ("share", None), ("share", 0.3),
     ("between", None), ("between", 0.1)],
)  # fmt: skip
def test_strategies_count_what_they_say(strategy, t):
    n, k = 400, 3
    X = blobs(n, 5, k, 4)
    means = neo_kmeans(X, k, 0, 0, seed=0, tol=0).centers
    distances = np.linalg.norm(X[:, None] - means, axis=2)
    labels, own = distances.argmin(axis=1), distances.min(axis=1)

    def spread(t):
        radii = [own[labels == j].mean() + t * own[labels == j].std() for j in range(k)]
        return (distances <= radii) & (labels[:, None] != np.arange(k))

    ways = means - means[labels, None]
    along = ((X - means[labels])[:, None] * ways).sum(axis=2)
    pairs = {
        "spread": spread(t or 1.9),
        "share": distances / distances.sum(axis=1, keepdims=True) < (t or 1 / (k + 1)),
        "between": spread(1.9) & (along > (1 - (t or 1 / 4)) / 2 * (ways**2).sum(axis=2)),
    }[strategy].sum()
    outliers = (own > own.mean() + 2 * own.std()).sum()
    if strategy == "between":  # each cluster has a fence of its own
        radii = np.bincount(labels, own) / np.bincount(labels)
        far = (distances > radii * (1 + 2 * (own / radii[labels]).std())).all(axis=1)
        outliers = (own > own[~far].max()).sum()
    alpha, beta = estimate_alpha_beta(
        X, k, strategy=strategy, alpha_threshold=t, beta_threshold=2, seed=0
    )
    # The estimate's own run of k-means stops early, so its means differ a little.
    assert (alpha + beta) * n == pytest.approx(pairs, rel=0.05, abs=2)
    assert beta * n == pytest.approx(outliers, abs=4)
    assert beta > 0


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_neo_kmeans_uses_the_estimate_and_giving_it_back_changes_nothing(kernel):
    X = blobs(200, 4, 3, 3)
    options = {"kernel": kernel, "sample_weight": np.arange(200) % 20, "seed": 3}
    cover = neo_kmeans(X, 3, **options)
    assert (cover.alpha, cover.beta) == estimate_alpha_beta(X, 3, **options)
    assert neo_kmeans(X, 3, cover.alpha, cover.beta, **options).communities == cover.communities


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"strategy": "small"}, ValueError, "strategy must be"),
        ({"alpha_threshold": np.nan}, ValueError, "alpha_threshold must be"),
        ({"beta_threshold": -1}, ValueError, "beta_threshold must be"),
        ({"k": "auto"}, TypeError, "k must be"),
        ({"k": 4}, ValueError, "k must be at most"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        estimate_alpha_beta(**{"X": np.eye(3), "k": 2} | options)
