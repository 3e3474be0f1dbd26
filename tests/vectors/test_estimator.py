import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import nx_neo
from nx_neo import NEOKMeans, neo_kmeans

X = np.random.default_rng(0).normal(size=(200, 3))
BUDGETS_COUNT_ROWS = "the budgets count rows, so a weight of 2 is not a repeated row"


@pytest.mark.filterwarnings("ignore:X has only")
def test_scikit_learn_checks():
    excused = {
        "check_sample_weight_equivalence_on_dense_data": BUDGETS_COUNT_ROWS,
        "check_sample_weight_equivalence_on_sparse_data": BUDGETS_COUNT_ROWS,
    }
    results = check_estimator(NEOKMeans(3, n_init=2), expected_failed_checks=excused, on_skip=None)
    assert {check["check_name"] for check in results if check["status"] == "xfail"} == set(excused)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_attributes_describe_the_cover(form):
    model = NEOKMeans(4, alpha=0.5, beta=0.1, random_state=0).fit(form(X))
    cover = neo_kmeans(form(X), 4, 0.5, 0.1, seed=0)
    U = cover.membership.toarray()
    distances = np.linalg.norm(X[:, None] - cover.centers, axis=2)
    nearest_own = np.where(U, distances, np.inf).argmin(axis=1)
    assert (model.membership_.toarray() == U).all()
    assert (model.cluster_centers_ == cover.centers).all()
    assert model.inertia_ == cover.objective
    assert (model.labels_ == np.where(U.any(axis=1), nearest_own, -1)).all()
    assert (model.labels_ == -1).sum() == 20
    assert (model.predict(form(X)) == model.labels_).all()
    np.testing.assert_allclose(model.transform(form(X)), distances)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sp.csr_array])
@pytest.mark.parametrize(("alpha", "beta"), [(0.4, 0.1), (-0.1, 0.1), (0, 0), (2, 0)])
def test_fitted_rows_are_predicted_their_own_memberships(form, alpha, beta):
    model = NEOKMeans(4, alpha=alpha, beta=beta, tol=0, random_state=0).fit(form(X))
    assert (model.predict_membership(form(X)) != model.membership_).nnz == 0
    alone = sp.vstack([model.predict_membership(form(X[[row]])) for row in range(20)])
    assert (alone != model.membership_[:20]).nnz == 0


@pytest.mark.parametrize(("beta", "clusters"), [(0, 1), (0.05, 0), ("auto", 0)])
def test_a_new_far_row_is_an_outlier_unless_none_were_allowed(beta, clusters):
    model = NEOKMeans(3, beta=beta, random_state=0).fit(X)
    assert model.predict_membership([[50, 0, 0]]).sum() == clusters
    nearest = model.cluster_centers_[:, 0].argmax()
    assert model.predict([[50, 0, 0]]) == (nearest if clusters else -1)
    assert model.transform([[50, 0, 0]]).argmin() == nearest


@pytest.mark.parametrize("form", [np.asarray, np.float32, sp.csr_array, np.round])
@pytest.mark.parametrize(
    "options",
    [{}, {"alpha": 0}, {"beta": 0.1}, {"alpha": 1.5}, {"alpha": 0.3, "beta": 0.2, "max_iter": 1}],
    ids=str,
)
def test_predict_gives_the_labels_of_the_fitted_rows(form, options):
    rows = form(np.vstack([X, [[90, 0, 0]]]))
    model = NEOKMeans(4, n_init=1, random_state=0, **options)
    labels = model.fit_predict(rows)
    assert (model.predict(rows) == labels).all()
    assert [model.predict(rows[[row]])[0] for row in range(190, 201)] == labels[190:].tolist()
    assert (labels[-1] == -1) == (options.get("alpha") != 0)


def test_after_a_fit_with_weights_far_rows_are_predicted_as_outliers():
    rows, weights = np.vstack([X, 90 * np.eye(3)]), 1 + np.arange(203) % 3
    model = NEOKMeans(3, random_state=0).fit(rows, sample_weight=weights)
    assert np.flatnonzero(model.labels_ == -1).tolist() == [200, 201, 202]
    assert (model.predict(rows) == model.labels_).all()


def test_new_rows_like_the_fitted_ones_are_no_outliers():
    model = NEOKMeans(2, random_state=0).fit(X[:30])
    assert model.predict_membership(X[30:]).sum(axis=1).all()


def test_score_is_that_of_kmeans():
    model, w = NEOKMeans(3, alpha=0.5, beta=0.1, random_state=0).fit(X[:100]), np.arange(200)
    squared = model.transform(X).min(axis=1) ** 2
    assert model.score(X) == pytest.approx(-squared.sum())
    assert model.score(X, sample_weight=w) == pytest.approx(-w @ squared)


def test_a_grid_search_runs_and_auto_finds_the_count():
    points = make_blobs(150, 5, centers=4, random_state=0)[0]
    search = GridSearchCV(NEOKMeans(random_state=0), {"n_clusters": [2, "auto"]}, cv=2).fit(points)
    assert search.best_params_ == {"n_clusters": "auto"}
    assert search.transform(points).shape == (150, 4)


def test_sparse_results_are_features_for_scikit_learn():
    cover, model = neo_kmeans(X, 3, seed=0), NEOKMeans(3, random_state=0).fit(X)
    for features in cover.strength, cover.membership, model.predict_membership(X):
        assert LinearSVC().fit(features, model.labels_).score(features, model.labels_) > 0.8


@pytest.mark.parametrize("max_iter", [1, 2, 5])
def test_n_iter_does_not_exceed_max_iter(max_iter):
    model = NEOKMeans(9, init=X[:9], max_iter=max_iter, tol=0).fit(X)
    assert model.n_iter_ == max_iter


def test_distances_hold_far_from_the_origin_and_beside_a_stray_row():
    model = NEOKMeans(3, random_state=0).fit(X + 1e8)
    rows = np.vstack([X[:1] + 1e8, np.full((2, 3), 1e15)])
    expected = np.linalg.norm(rows[:, None] - model.cluster_centers_, axis=2)
    np.testing.assert_allclose(model.transform(rows), expected)


def test_sparse_rows_are_measured_in_the_columns_that_they_lack_too():
    model, rows = NEOKMeans(3, random_state=0).fit(X + 5), np.array([[0, 2.0, 0], [0, 0, 0]])
    for some in rows, rows[1:]:
        np.testing.assert_allclose(model.transform(sp.csr_array(some)), model.transform(some))


def test_works_in_a_pipeline_with_data_frames():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler(), NEOKMeans(2, random_state=0))
    table = pipeline.set_output(transform="pandas").fit_transform(frame)
    assert list(table.columns) == ["neokmeans0", "neokmeans1"]
    restored = pickle.loads(pickle.dumps(pipeline))
    assert (restored.predict(frame) == table.to_numpy().argmin(axis=1)).all()


def test_scikit_learn_is_needed_only_for_the_estimator():
    code = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from nx_neo import *\n"
        "print(len(neo_kmeans([[0], [1]], 2).communities))\n"
        "from nx_neo import NEOKMeans"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "2\n"
    assert "NEOKMeans needs scikit-learn" in done.stderr


def test_other_names_are_still_missing():
    assert not hasattr(nx_neo, "KMeans")
