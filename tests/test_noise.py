"""In a correlation matrix, independent series belong to no community."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import blocks, same_block

from nx_neo import NEOWarning, neo_communities, neo_cover
from nx_neo.quality import average_f1

FORMS = {
    "raw": lambda C: C,
    "absolute": abs,
    "sixth power": lambda C: C**6,
    "signed cube": lambda C: C**3,
    "positive part": lambda C: np.maximum(C, 0),
    "no diagonal": lambda C: C - np.diag(np.diag(C)),
    "single precision": lambda C: C.astype(np.float32),
    "frame": pd.DataFrame,
    "networkx": lambda C: nx.from_numpy_array(C**2),
}


def series(sizes, loose, length, seed, loading=(1, 2), trend=0):
    """The correlations of modules of series, and of `loose` independent ones after them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(sum(sizes) + loose, length)) + trend * rng.normal(size=length)
    for module in map(sorted, blocks(*sizes)):
        X[module] += rng.uniform(*loading, (len(module), 1)) * rng.normal(size=length)
    return np.corrcoef(X)


def check_modules(form, sizes, loose, length, **options):
    covers = [neo_cover(form(series(sizes, loose, length, s)), seed=0, **options) for s in range(4)]
    strangers = set(range(sum(sizes), sum(sizes) + loose))
    assert np.mean([average_f1(blocks(*sizes), cover) for cover in covers]) > 0.93
    assert np.mean([len(cover.outliers & strangers) for cover in covers]) > 0.85 * loose


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("n", "length"), [(80, 30), (100, 1000), (300, 50)])
def test_noise_gets_one_community_and_a_warning(form, n, length):
    for seed in range(3):
        with pytest.warns(NEOWarning, match="returned as one community"):
            assert neo_communities(FORMS[form](series((), n, length, seed)), seed=0) == blocks(n)


@pytest.mark.parametrize("form", FORMS)
def test_independent_series_are_outliers_in_any_form(form):
    check_modules(FORMS[form], (50, 30, 20), 80, 80)


@pytest.mark.parametrize(
    ("sizes", "loose", "length"),
    [((60, 40, 20), 20, 200), ((40, 20), 1100, 60), ((80, 50, 30), 150, 30), ((6,) * 25, 100, 150)],
    ids=["few", "most", "short series", "small modules"],
)
def test_independent_series_are_outliers_in_any_share(sizes, loose, length):
    check_modules(FORMS["raw"], sizes, loose, length)


@pytest.mark.filterwarnings("error")
def test_a_lone_module_among_noise_gets_no_warning():
    check_modules(abs, (30,), 100, 100)


def test_a_few_copies_of_independent_series_are_outliers_too():
    rows = np.r_[:177, 174:177]
    check_modules(lambda C: C[rows][:, rows], (50, 30, 20), 80, 200)


@pytest.mark.parametrize("k", [2, 4])
def test_a_given_k_makes_no_community_of_independent_series(k):
    cover = neo_cover(series((50, 30, 20), 80, 80, seed=0), k, seed=0)
    assert len(cover) == k
    assert len(cover.outliers & set(range(100, 180))) > 70


def test_noise_is_divided_on_request():
    C = series((), 100, 100, seed=0)
    assert len(neo_communities(C, 3, seed=0)) == 3
    with pytest.warns(NEOWarning, match="chance"):
        assert len(neo_communities(C, max_size=20, seed=0)[0]) <= 20


@pytest.mark.parametrize(
    ("sizes", "length", "loading", "trend"),
    [
        ((60,) * 3, 100, (0.5, 0.5), 0),
        ((30,) * 10, 200, (0.4, 0.4), 0),
        ((30,) * 10, 60, (0.5, 1), 0.5),
        ((80, 50, 30), 25, (1, 2), 0),
    ],
    ids=["faint", "many and faint", "common trend", "short series"],
)
def test_modules_whose_single_correlations_could_be_chance_are_kept(sizes, length, loading, trend):
    found = [neo_cover(series(sizes, 0, length, s, loading, trend), seed=0) for s in range(3)]
    assert np.mean([average_f1(blocks(*sizes), cover) for cover in found]) > 0.93


@pytest.mark.parametrize(
    ("size", "draw"),
    [
        (10, lambda rng, inside: rng.random(inside.shape) + 0.6 * inside),
        (10, lambda rng, inside: rng.random(inside.shape) * (1 + inside)),
        (50, lambda rng, inside: rng.exponential(1 + 1.5 * inside)),
        (50, lambda rng, inside: rng.lognormal(1.0 * inside)),
        (50, lambda rng, inside: rng.poisson(2 + 2 * inside)),
        (25, lambda rng, inside: rng.normal(1.5 * inside)),
    ],
    ids=["shifted", "scaled", "exponential", "lognormal", "counts", "signed"],
)
def test_other_weights_are_not_taken_for_noise(size, draw):
    matrices = [np.triu(draw(np.random.default_rng(s), same_block(200, size)), 1) for s in range(3)]
    truth = blocks(*[size] * (200 // size))
    assert np.mean([average_f1(truth, neo_cover(A, seed=0)) for A in matrices]) > 0.9


def test_the_unit_and_the_order_of_the_series_do_not_matter():
    C = pd.DataFrame(series((30, 20), 50, 80, seed=0))
    order = np.random.default_rng(0).permutation(100)
    assert neo_communities(C.iloc[order, order[::-1]] / 64, seed=0) == neo_communities(C, seed=0)


@pytest.mark.filterwarnings("ignore:found no communities")
def test_small_matrices_of_noise_get_no_chance_communities():
    assert [len(neo_cover(series((), 80, 200, seed), seed=0)) for seed in range(40)] == [1] * 40
