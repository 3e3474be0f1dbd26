"""Ruling out pairs in single precision changes no assignment."""

import numpy as np
import oracle
import pytest

from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._neo.assignment import Ceiling, select
from nx_neo._neo.euclidean import euclidean


@pytest.mark.parametrize("columns", [1, 13, 200])
@pytest.mark.parametrize("k", [3, 70])
@pytest.mark.parametrize("spread", [1, 1e-4], ids=["loose", "too tight for single precision"])
def test_the_assignment_is_that_of_the_exact_prices(columns, k, spread):
    rng, n = np.random.default_rng(0), 1500
    labels = np.arange(n) % k
    X = rng.normal(size=(2, columns))[labels % 2] + spread * rng.normal(size=(k, columns))[labels]
    X += spread * rng.normal(size=X.shape)
    weights, budget, ceiling = rng.uniform(0.5, 2, n), Budget.of(n, k, 0.8, 0.05), Ceiling()
    state = euclidean(X, weights, Workers()).fit(Memberships.from_labels(labels, k))
    means = [np.average(X[labels == j], 0, weights[labels == j]) for j in range(k)]
    prices = weights[:, None] * np.stack([np.square(X - mean).sum(axis=1) for mean in means], 1)
    expected = oracle.assign(prices, budget.total, budget.covered)
    for _ in range(2):  # the second selection has a ceiling on the prices
        found = select(state.prices(), budget, Workers(), ceiling).matrix().toarray() > 0
        assert prices[found].sum() == pytest.approx(prices[expected].sum(), rel=1e-6)
