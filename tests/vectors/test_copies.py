from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from oracle import check_contract
from sklearn.datasets import make_blobs

from nx_neo import NEOWarning, neo_kmeans


def blobs(seed=0):
    return make_blobs(300, 20, centers=5, cluster_std=[1, 1, 3, 3, 3], random_state=seed)


def likeness(cover):
    return max(len(a & b) / len(a | b) for a, b in combinations(cover.communities, 2))


@pytest.mark.parametrize("form", ["dense", "float32", "sparse", "gram", "sparse gram"])
@pytest.mark.parametrize(
    ("k", "alpha", "beta"), [(5, 0.4, "auto"), (5, 1, "auto"), (5, 2.5, "auto"), ("auto", 1, 0.05)]
)
def test_no_near_copies_if_anything_is_estimated(form, k, alpha, beta):
    for seed in range(3):
        X = blobs(seed)[0].astype(np.float32 if form == "float32" else np.float64)
        X, kernel = (X @ X.T, "precomputed") if "gram" in form else (X, "linear")
        X = sp.csr_array(X) if "sparse" in form else X
        cover = neo_kmeans(X, k, alpha, beta, kernel=kernel, seed=seed)
        check_contract(cover, 5, alpha, beta, np.zeros(300, bool))
        assert likeness(cover) <= 0.9
        assert (np.diff(cover.history) < 0).all()


def test_an_estimated_overlap_makes_no_copies_of_clusters_that_blend():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(400, 60)) * rng.lognormal(0, 0.3, (400, 1))
        assert likeness(neo_kmeans(X, 10, n_init=2, seed=seed)) <= 0.9


def test_each_blob_keeps_a_cluster_of_its_own():
    X, labels = blobs()
    members = neo_kmeans(X, 5, 0.4, seed=0).membership.toarray()
    shares = np.array([members[labels == j].sum(axis=0) for j in range(5)]) / members.sum(axis=0)
    assert sorted(shares.argmax(axis=1)) == list(range(5))


def test_with_all_given_the_objective_decides_and_warns():
    X = blobs()[0]
    with pytest.warns(NEOWarning, match="alpha=0.4 .* near copies.*lower alpha or k") as caught:
        cover = neo_kmeans(X, 5, 0.4, 0, seed=0)
    assert caught[0].filename == __file__
    assert likeness(cover) > 0.9
    assert cover.objective < neo_kmeans(X, 5, 0.4, seed=0).objective


def test_copies_that_alpha_forces_are_warned_of():
    with pytest.warns(NEOWarning, match=r"some communities \(5\) are near copies"):
        assert neo_kmeans(blobs()[0], 5, 4, seed=0).membership.sum() == 1500
