import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from nx_neo import graph_kernel


@pytest.mark.parametrize("sigma", [0, 0.3, 1])
@pytest.mark.parametrize("weight", ["weight", None])
def test_kernel_follows_its_formula(sigma, weight):
    G = nx.les_miserables_graph()
    A = nx.to_numpy_array(G, weight=weight)
    inverse = np.diag(1 / A.sum(axis=1))
    K, w = graph_kernel(G, sigma, weight=weight)
    assert isinstance(K, sparse.csr_array)
    assert_allclose(K.toarray(), sigma * inverse + inverse @ A @ inverse)
    assert_array_equal(K.toarray(), K.toarray().T)
    assert_array_equal(w, A.sum(axis=1))


@pytest.mark.parametrize("sigma", [0, 1])
def test_kernel_objective_is_the_cut_plus_a_constant(sigma):
    G = nx.karate_club_graph()
    cover = [list(range(20)), list(range(15, 31)), [0, 5, 30]]
    K, w = graph_kernel(G, sigma)
    objective = 0
    for C in cover:
        block = K.toarray()[np.ix_(C, C)]
        objective += w[C] @ block.diagonal() - w[C] @ block @ w[C] / w[C].sum()
    cut = sum(nx.cut_size(G, C, weight="weight") / nx.volume(G, C, weight="weight") for C in cover)
    assert objective == pytest.approx(cut - 3 + sigma * (sum(map(len, cover)) - 3))


def test_default_shift_just_makes_a_bipartite_kernel_semidefinite():
    K, _ = graph_kernel(nx.complete_bipartite_graph(3, 4))
    assert np.linalg.eigvalsh(K.toarray()).min() == pytest.approx(0, abs=1e-12)


def test_self_loops_count_twice_and_isolated_rows_are_zero():
    G = nx.Graph([("a", "a"), ("a", "b")])
    G.add_node("alone")
    K, w = graph_kernel(G)
    assert w.tolist() == [3, 1, 0]
    assert_allclose(K.toarray(), [[1 / 3 + 2 / 9, 1 / 3, 0], [1 / 3, 1, 0], [0, 0, 0]])
    assert graph_kernel(nx.empty_graph(2))[0].nnz == 0


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_results_are_in_the_scale_of_the_weights(scale):
    A = nx.to_numpy_array(nx.karate_club_graph())
    (K, w), (scaled_K, scaled_w) = graph_kernel(A), graph_kernel(A * scale)
    assert_allclose(scaled_K.toarray() * scale, K.toarray())
    assert_allclose(scaled_w / scale, w)


@pytest.mark.parametrize("scale", [1e308, 1e-320])
def test_results_that_would_overflow_are_refused(scale):
    with pytest.raises(ValueError, match="overflow: multiply all weights"):
        graph_kernel(nx.to_numpy_array(nx.complete_graph(3)) * scale)


@pytest.mark.parametrize("sigma", [0, 1])
def test_results_can_be_changed_without_changing_the_input(sigma):
    A = sparse.csr_array(1 - np.eye(3))
    K, w = graph_kernel(A, sigma)
    K.data[:], K.indices[:], w[:] = 7, 0, 7
    assert_array_equal(A.toarray(), 1 - np.eye(3))


@pytest.mark.parametrize("sigma", [-1, np.nan, np.inf, "auto", None, True])
def test_bad_sigma_is_refused(sigma):
    error = ValueError if type(sigma) in (int, float) else TypeError
    with pytest.raises(error, match=f"sigma must be .* not {sigma!r}"):
        graph_kernel(nx.path_graph(2), sigma)
