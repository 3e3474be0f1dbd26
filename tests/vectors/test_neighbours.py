import numpy as np
import pytest
from scipy.spatial import KDTree

from nx_neo._core.threads import Workers
from nx_neo._neo.euclidean import euclidean
from nx_neo._vectors.neighbours import nearest_neighbours


@pytest.mark.parametrize(("n", "recall"), [(1000, 1), (10_000, 0.95)])
def test_the_search_finds_the_true_neighbours_on_any_number_of_threads(n, recall):
    X, results = np.random.default_rng(0).normal(size=(n, 5)), []
    for threads in 1, 2:
        with Workers(threads) as workers:
            geometry = euclidean(X, np.ones(n), workers)
            results.append(nearest_neighbours(geometry, 10, 8, np.random.default_rng(0))[0])
    found, true = results[0], KDTree(X).query(X, 11)[1][:, 1:]
    assert (found == results[1]).all()
    assert (np.diff(np.sort(found, axis=1), axis=1) > 0).all()
    assert (found[:, :, None] == true[:, None]).any(axis=1).mean() >= recall
