import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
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
    model = NEOKMeans(4, alpha=0.5, beta=0.1, max_iter=2, random_state=0).fit(form(X))
    cover = neo_kmeans(form(X), 4, 0.5, 0.1, max_iter=2, seed=0)
    U = cover.membership.toarray()
    distances = np.linalg.norm(X[:, None] - cover.centers, axis=2)
    nearest_own = np.where(U, distances, np.inf).argmin(axis=1)
    assert (model.membership_.toarray() == U).all()
    assert (model.cluster_centers_ == cover.centers).all()
    assert model.inertia_ == cover.objective
    assert (model.labels_ == np.where(U.any(axis=1), nearest_own, -1)).all()
    assert (model.labels_ == -1).sum() == 20
    assert (model.predict(form(X)) == distances.argmin(axis=1)).all()
    np.testing.assert_allclose(model.transform(form(X)), distances)


def test_distances_hold_far_from_the_origin_and_beside_a_stray_row():
    model = NEOKMeans(3, random_state=0).fit(X + 1e8)
    rows = np.vstack([X[:1] + 1e8, np.full((2, 3), 1e15)])
    expected = np.linalg.norm(rows[:, None] - model.cluster_centers_, axis=2)
    np.testing.assert_allclose(model.transform(rows), expected)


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
