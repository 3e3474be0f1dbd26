"""Clusters of rows with more than two columns."""

import numpy as np
import pandas as pd
import pytest
from pictures import pixels
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from nx_neo import draw_clusters
from nx_neo._plot.projection import project


@pytest.mark.parametrize("convert", [np.array, csr_array])
@pytest.mark.parametrize("shape", [(30, 3), (3, 80), (90, 70)])
@pytest.mark.parametrize("unit", [1, 1e200])
def test_the_projection_is_that_of_pca(convert, shape, unit):
    X = np.random.default_rng(0).poisson(np.linspace(0.1, 3, shape[1]), shape).astype(float)
    pca = PCA(2, svd_solver="full").fit(X)
    xy, titles = project(convert(X * unit), None)
    np.testing.assert_allclose(abs(xy / unit), abs(pca.transform(X)), atol=1e-8)
    for title, share in zip(titles, pca.explained_variance_ratio_, strict=True):
        assert f"({share:.0%} of the variance)" in title


def test_the_axes_name_their_heaviest_columns():
    a, b = np.array([[-5, -5, 5, 5], [-2.5, 2.5, -2.5, 2.5]])
    frame = pd.DataFrame({"height": 0.8 * a, "age": b, r"$\bad{$": -0.6 * a})
    before = frame.copy()
    ax = draw_clusters(frame, [{0, 1}, {2, 3}])
    pixels(ax)
    assert ax.get_xlabel().splitlines() == [
        "principal component 1 (80% of the variance)",
        r"+0.80 × height  -0.60 × $\bad{$",
    ]
    assert ax.get_ylabel() == "principal component 2 (20% of the variance)\n+1.00 × age"
    pd.testing.assert_frame_equal(frame, before)


def test_empty_sparse_columns_keep_the_numbers_of_the_others():
    X = csr_array(([1, 2, 3], ([0, 1, 2], [2**20] * 3)), shape=(3, 2**20 + 1))
    assert draw_clusters(X, [{0}]).get_xlabel().endswith(f"+1.00 × column {2**20}")


@pytest.mark.parametrize("X", [np.ones((1, 3)), np.full((60, 60), 0.1), csr_array((60, 60))])
def test_equal_rows_lie_at_the_origin(X):
    xy, titles = project(X, None)
    assert not xy.any()
    assert titles[0] == "principal component 1 (0% of the variance)"
