"""NEO-K-Means as a scikit-learn estimator. Only this module needs scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np

from nx_neo._core.extras import require
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Indices, Reals, Seed
from nx_neo._input.arguments import count_threads, whole_number
from nx_neo._input.vectors import read_vectors
from nx_neo._neo.distances import Distances
from nx_neo._neo.euclidean import Euclidean, euclidean
from nx_neo.kmeans import _MAX_ITER, _TOL, neo_kmeans

require("sklearn", "sklearn", "NEOKMeans")

from sklearn.base import (  # noqa: E402
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data  # noqa: E402


class NEOKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """K-means with overlapping clusters and outliers, for scikit-learn's pipelines and searches.

    It calls `neo_kmeans` with the linear kernel, and needs the extra ``sklearn``.

    Parameters
    ----------
    n_clusters : int
        The number of clusters, k.
    alpha, beta : float or "auto"
        There are (1 + alpha)·n memberships, and at most beta·n rows have none.
    init, n_init, max_iter, tol, n_jobs
        As for `neo_kmeans`.
    random_state : int, random.Random, NumPy RandomState or Generator, optional
        The `seed` of `neo_kmeans`. None draws from NumPy's global state, as scikit-learn does.

    Attributes
    ----------
    membership_ : scipy.sparse.csr_array of shape (n, k)
        Which rows are in which clusters, as booleans. The largest cluster comes first.
    labels_ : ndarray of shape (n,)
        The nearest of each row's own clusters, or −1 for an outlier.
    cluster_centers_ : ndarray of shape (k, d)
        The weighted means.
    inertia_ : float
        The weighted sum of squared distances over all memberships.
    alpha_, beta_ : float
        As given or estimated.
    n_iter_ : int
        The assignments of the last run, its first included.
    n_features_in_ : int
        d.
    feature_names_in_ : ndarray of shape (d,)
        The column names, if `X` had any and all were strings.

    Examples
    --------
    >>> from nx_neo import NEOKMeans
    >>> X = [[0, 0], [0, 1], [1, 0], [3, 0], [5, 0], [6, 0], [6, 1], [3, 7]]
    >>> model = NEOKMeans(2, alpha=0, beta=1 / 8, random_state=0).fit(X)
    >>> model.labels_[[0, 6, 7]].tolist()
    [0, 1, -1]
    >>> model.membership_.toarray()[3].tolist()
    [True, True]
    >>> model.predict([[7, 0]]).tolist()
    [1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float | Literal["auto"] = "auto",
        beta: float | Literal["auto"] = "auto",
        init: Any = "lrsdp",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = _MAX_ITER,
        tol: float = _TOL,
        random_state: Seed = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (n, d)
            A row for each point.
        y : None
            Ignored.
        sample_weight : array-like of shape (n,), optional
            As for `neo_kmeans`.

        Returns
        -------
        NEOKMeans
            This estimator.
        """
        k = whole_number("n_clusters", self.n_clusters, 1)
        X = self._validated(X, reset=True)
        if k > X.shape[0]:
            raise ValueError(f"n_clusters must be at most n_samples={X.shape[0]}, not {k}")
        cover = neo_kmeans(
            X,
            k,
            self.alpha,
            self.beta,
            sample_weight=sample_weight,
            init=self.init,
            n_init=self.n_init,
            max_iter=self.max_iter,
            tol=self.tol,
            seed=check_random_state(None) if self.random_state is None else self.random_state,
            n_jobs=self.n_jobs,
        )
        self.membership_ = cover.membership
        self.cluster_centers_: Any = cover.centers
        self.inertia_ = cover.objective
        self.alpha_, self.beta_ = cover.alpha, cover.beta
        self.n_iter_ = cover.n_iter + 1
        self._n_features_out = k
        self.labels_ = self._nearest_own(X)
        return self

    def predict(self, X: Any) -> Indices:
        """Return the nearest centre of each row.

        The budgets belong to the rows that were fitted, so no new row is called an outlier. Use
        `transform` to see how far each is from every centre.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (m, d)
            New rows.

        Returns
        -------
        ndarray of shape (m,)
            Rows of `cluster_centers_`.
        """
        check_is_fitted(self)
        with self._measure(self._validated(X, reset=False)) as (geometry, distances):
            return distances.nearest(geometry.workers)

    def transform(self, X: Any) -> Reals:
        """Return the Euclidean distance from each row to each centre.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (m, d)
            New rows.

        Returns
        -------
        ndarray of shape (m, k)
            In float32 if `X` is.
        """
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        table = np.empty((X.shape[0], len(self.cluster_centers_)), X.dtype)
        with self._measure(X) as (geometry, distances):

            def fill(start: int, stop: int) -> None:
                squared = np.maximum(distances.squared(start, stop), 0)
                table[start:stop] = np.ldexp(np.sqrt(squared), geometry.exponent)

            geometry.workers.map(fill, distances.blocks)
        return table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _validated(self, X: Any, *, reset: bool) -> Any:
        return validate_data(
            self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset
        )

    @contextmanager
    def _measure(self, X: Any) -> Iterator[tuple[Euclidean, Distances]]:
        with single_threaded_blas(), Workers(count_threads(self.n_jobs)) as workers:
            geometry = euclidean(
                read_vectors(X, "X"), np.ones(X.shape[0]), workers, self.cluster_centers_
            )
            yield geometry, geometry.to_centers(self.cluster_centers_)

    def _nearest_own(self, X: Any) -> Indices:
        pairs = Memberships.from_matrix(self.membership_)
        with self._measure(X) as (geometry, distances):
            order = np.lexsort((distances.of_pairs(pairs, geometry.workers), pairs.points))
        labels, covered = np.full(pairs.n, -1, np.int32), pairs.counts > 0
        labels[covered] = pairs.clusters[order[pairs.indptr[:-1][covered]]]
        return labels
