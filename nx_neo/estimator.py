"""NEO-K-Means as a scikit-learn estimator. Only this module needs scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
import scipy.sparse as sp

from nx_neo._core.extras import require
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Floats, Indices, Reals, Seed
from nx_neo._input.arguments import count_threads, is_auto, whole_number
from nx_neo._input.vectors import read_vectors, read_weights
from nx_neo._neo.distances import Distances
from nx_neo._neo.euclidean import Euclidean, euclidean
from nx_neo._vectors.outliers import threshold
from nx_neo._vectors.search import MAX_ITER, TOL
from nx_neo.kmeans import neo_kmeans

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
    n_clusters : int or "auto"
        The number of clusters, k. ``"auto"`` estimates it, as `neo_kmeans` does.
    alpha, beta : float or "auto"
        There are (1 + alpha)·n memberships, and at most beta·n rows have none.
    init, n_init, max_iter, tol, n_jobs
        As for `neo_kmeans`.
    random_state : int, random.Random, NumPy RandomState, Generator or SeedSequence, optional
        The `seed` of `neo_kmeans`. None draws from NumPy's global state, as scikit-learn does.

    Attributes
    ----------
    membership_ : scipy.sparse.csr_array of shape (n, k)
        Which rows are in which clusters, as booleans. The largest cluster comes first.
    labels_ : ndarray of shape (n,)
        Each row's nearest centre, or −1 for an outlier, as `predict` gives them.
    cluster_centers_ : ndarray of shape (k, d)
        The weighted means.
    inertia_ : float
        The weighted sum of squared distances over all memberships.
    alpha_, beta_ : float
        As given or estimated.
    n_iter_ : int
        The assignments of the last run, its first included, and at most `max_iter`.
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
    >>> model.predict_membership([[6, 0], [3, 0], [3, 9]]).toarray().tolist()
    [[False, True], [True, True], [False, False]]
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 8,
        *,
        alpha: float | Literal["auto"] = "auto",
        beta: float | Literal["auto"] = "auto",
        init: Any = "lrsdp",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = MAX_ITER,
        tol: float = TOL,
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
        k = self.n_clusters
        least = 1 if is_auto(k) else whole_number("n_clusters", k, 1, alternative=' or "auto"')
        X = self._validated(X, reset=True)
        if least > X.shape[0]:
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
        self.n_iter_ = min(cover.n_iter + 1, self.max_iter)
        self._n_features_out = len(cover.communities)
        self._read_memberships(X, read_weights(sample_weight, X.shape[0]))
        return self

    def predict(self, X: Any) -> Indices:
        """Return the nearest centre of each row, or −1 for an outlier.

        An outlier is farther from all centres than the fit allowed: see `predict_membership`. The
        rows of a fit without weights get `labels_`. For the nearest centre of every row, however
        far, use ``transform(X).argmin(axis=1)``.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (m, d)
            New rows.

        Returns
        -------
        ndarray of shape (m,)
            Rows of `cluster_centers_`, or −1.
        """
        check_is_fitted(self)
        nearest, lengths = self._nearest(self._validated(X, reset=False))
        return np.where(lengths <= self._radius, nearest, np.int32(-1))

    def predict_membership(self, X: Any) -> sp.csr_array:
        """Return the clusters of each row: one, several, or none for an outlier.

        The budgets belong to the fit, so each row is judged alone, by the thresholds that the fit
        ended with. It joins its nearest cluster unless it is farther from that than any fitted
        member was, and every cluster that is as near as a fitted overlap. After ``beta=0`` no row
        is an outlier; after ``beta="auto"`` only a row that it would have found is one. After
        a fit with weights, a row counts as one of average weight.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (m, d)
            New rows. Those of a fit without weights that converged get `membership_`, but for ties.

        Returns
        -------
        scipy.sparse.csr_array of shape (m, k)
            Booleans, in the order of `cluster_centers_`.
        """
        check_is_fitted(self)
        with self._measure(self._validated(X, reset=False)) as (geometry, distances):

            def assign(start: int, stop: int) -> sp.csr_array:
                table = _lengths(geometry, distances.squared(start, stop))
                member = table <= self._overlap_radius
                nearest = np.arange(stop - start), table.argmin(axis=1)
                member[nearest] |= table[nearest] <= self._radius
                return sp.csr_array(member)

            return sp.vstack(geometry.workers.map(assign, distances.blocks), format="csr")

    def score(self, X: Any, y: object = None, sample_weight: Any = None) -> float:
        """Return minus the weighted sum of squared distances to the nearest centres.

        This is the score of scikit-learn's `KMeans`. Each row counts once, outlier or not, so that
        a search over `alpha` and `beta` gains nothing from leaving memberships out.

        Parameters
        ----------
        X : array-like or SciPy sparse matrix of shape (m, d)
            New rows.
        y : None
            Ignored.
        sample_weight : array-like of shape (m,), optional
            Their weights.

        Returns
        -------
        float
            Higher is better.
        """
        check_is_fitted(self)
        _, lengths = self._nearest(self._validated(X, reset=False))
        return -float(read_weights(sample_weight, len(lengths)) @ lengths**2)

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
                table[start:stop] = _lengths(geometry, distances.squared(start, stop))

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

    def _nearest(self, X: Any) -> tuple[Indices, Floats]:
        """Return each row's nearest centre, and the distance to it."""
        with self._measure(X) as (geometry, distances):
            nearest, squared = distances.nearest(geometry.workers)
            return nearest, _lengths(geometry, squared)

    def _read_memberships(self, X: Any, weights: Floats) -> None:
        """Set `labels_`, and the distances up to which a first and a further cluster were given."""
        pairs = Memberships.from_matrix(self.membership_)
        with self._measure(X) as (geometry, distances):
            own = _lengths(geometry, distances.of_pairs(pairs, geometry.workers))
        nearest, lengths = self._nearest(X)

        # The fit compared prices, which are weights times squared distances.
        weighty, weights = weights > 0, weights / weights.max()
        scales = np.sqrt(weights / weights[weighty].mean())
        margin = 1 + np.finfo(X.dtype).eps ** (2 / 3)  # rounding differs from batch to batch
        further = (own * scales[pairs.points])[~pairs.best(-own)]
        self._overlap_radius = margin * float(further.max(initial=-np.inf))

        if not is_auto(self.beta):  # estimated outliers are the farthest rows, whatever they weigh
            lengths = lengths * scales
        ordered = np.append(np.sort(lengths[weighty]), np.inf)
        covered = np.count_nonzero(pairs.counts[weighty])
        self._radius = margin * float(ordered[covered - 1])
        if self.beta == 0 or (self.alpha == 0 and is_auto(self.beta)):
            self._radius = np.inf
        elif is_auto(self.beta):
            halfway = (ordered[covered - 1] + ordered[covered]) / 2
            self._radius = max(self._radius, min(threshold(ordered[:covered]), halfway))
        inside = np.where(weighty, lengths <= self._radius, pairs.counts > 0)
        self.labels_ = np.where(inside, nearest, np.int32(-1))


def _lengths(geometry: Euclidean, squared: Floats) -> Floats:
    """Turn squared distances into distances in the caller's units."""
    return np.ldexp(np.sqrt(np.maximum(squared, 0)), geometry.exponent)
