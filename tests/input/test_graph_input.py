import pickle
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from nx_neo._core.warnings import NEOWarning
from nx_neo._input.graphs import LIGHTEST, read_graph, read_scaled_graph
from nx_neo._input.matrices import canonical_csr
from nx_neo._input.vectors import read_kernel

FORMATS = ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"]
SMALL = np.array([[1, 2, 0, 0], [2, 0, 5, 0], [0, 5, 0, 0], [0, 0, 0, 0]])
seeded = settings(derandomize=True, deadline=None)


def dense(G, weight="weight"):
    """Read G, check all that the gate promises, and return its true weights."""
    _, graph, exponent = read_scaled_graph(G, weight)
    parts = graph.indptr, graph.indices, graph.edge_weight
    assert [part.dtype for part in parts] == [np.int64, np.int32, np.float64]
    assert all(part.flags.c_contiguous and not part.flags.writeable for part in parts)
    A = graph.matrix()
    assert A.has_canonical_format
    assert (A != A.T).nnz == 0
    assert not A.nnz or (A.data.min() >= LIGHTEST and 1 <= A.data.max() < 2)
    return np.ldexp(A.toarray(), exponent)


def weighted(edges):
    G = nx.MultiGraph()
    G.add_weighted_edges_from(edges)
    return G


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 9))))
def test_parallel_edges_add_up_and_self_loops_count_twice(edges):
    G = nx.empty_graph(6, nx.MultiGraph)
    G.add_weighted_edges_from(edges)
    for weight in "weight", None:
        A = nx.to_numpy_array(G, weight=weight)
        assert_array_equal(dense(G, weight), A + np.diag(A.diagonal()))


def test_any_hashable_nodes_keep_their_order():
    nodes = [1, "1", (0, 1), object(), 1000, frozenset()]
    G = nx.path_graph(nodes)
    assert read_graph(G, None)[0] == nodes
    assert_array_equal(dense(G), nx.to_numpy_array(nx.path_graph(6)))


def test_nodes_with_the_same_hash_stay_apart():
    nodes = [-1, "a", -2, *(i * sys.hash_info.modulus for i in range(5)), "", float("nan")]
    assert len({hash(node) for node in nodes}) == 4
    assert_array_equal(dense(nx.path_graph(nodes)), nx.to_numpy_array(nx.path_graph(10)))


def test_an_edge_may_name_its_node_by_an_equal_object():
    G = nx.empty_graph([1, 1000, "ab"])
    G.add_edges_from([(True, 1000.0), (np.int64(1000), "".join("ab"))])
    assert_array_equal(dense(G), nx.to_numpy_array(nx.path_graph(3)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
@pytest.mark.parametrize(
    "view",
    [
        nx.freeze,
        lambda G: G.subgraph(["Valjean", "Javert", "Cosette", "Marius", "Napoleon"]),
        lambda G: nx.restricted_view(G, ["Valjean"], list(G.edges)[::3]),
        lambda G: G.to_directed().to_undirected(as_view=True),
    ],
)
def test_views_read_like_copies(kind, view):
    G = view(kind(nx.les_miserables_graph()))
    assert_array_equal(dense(G), nx.to_numpy_array(G.copy(), nodelist=list(G)))


@pytest.mark.parametrize(
    "value", [3, True, np.True_, np.uint8(3), np.float32(0.5), Fraction(1, 4), Decimal("2.5"), 0]
)
def test_any_real_number_is_a_weight_and_a_missing_one_is_one(value):
    G = nx.Graph([(0, 1, {"cost": value, "weight": "unused"}), (1, 2)])
    assert dense(G, "cost")[1].tolist() == [float(value), 0, 1]


@pytest.mark.parametrize(
    ("value", "error"),
    [
        *[(bad, ValueError) for bad in (-np.inf, np.nan, np.inf, 10**400, Decimal("1e-400"))],
        pytest.param(Decimal("sNaN"), ValueError, id="sNaN"),
        *[(bad, TypeError) for bad in (None, "10.0", b"1", 1j, np.complex128(1), [1])],
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_weights_are_refused_by_edge(value, error):
    G = nx.Graph([("a", "b"), ("b", "c", {"weight": value})])
    with pytest.raises(error, match=r"edge \('b', 'c'\) of G has weight=.*weight=None"):
        read_graph(G, "weight")
    assert dense(G, None).sum() == 4


@pytest.mark.parametrize("G", [nx.path_graph(2), 1 - np.eye(2)])
def test_an_attribute_that_no_edge_has_warns_at_the_caller(G):
    with pytest.warns(NEOWarning, match="no edge of G has the attribute weight='wieght'") as caught:
        assert dense(G, "wieght").sum() == 2
    assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["Weight", "WEIGHT", " weight", "weights", "edge_weight"])
def test_an_attribute_that_looks_like_the_weight_warns(name):
    only, mixed = [(0, 1, {name: 5})], [(0, 1, {name: 5}), (1, 2, {"weight": 2})]
    for edges in only, mixed:
        with pytest.warns(NEOWarning, match=f"count as 1: pass weight={name!r}"):
            assert dense(nx.MultiGraph(edges))[0, 1] == 1
    assert dense(nx.Graph(only), name)[0, 1] == 5
    assert dense(nx.Graph(only), None)[0, 1] == 1
    assert dense(nx.Graph([(0, 1, {name: 5, "weight": 2}), (1, 2, {"height": 3, 7: 7})])).sum() == 6


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 9))))
def test_directed_graphs_add_up_both_directions(edges):
    for kind in nx.DiGraph, nx.MultiDiGraph:
        G = nx.empty_graph(6, kind)
        G.add_weighted_edges_from(edges)
        for weight in "weight", None:
            A = nx.to_numpy_array(G, weight=weight)
            assert_array_equal(dense(G, weight), A + A.T)
            assert_array_equal(dense(G.reverse(copy=False), weight), A + A.T)


@seeded
@given(arrays(np.uint8, (4, 4), elements=st.sampled_from([0, 1, 200])))
def test_an_asymmetric_matrix_reads_like_its_directed_graph(A):
    G = nx.from_numpy_array(A, create_using=nx.DiGraph)
    for weight in "weight", None:
        halves = 2 if (A == A.T).all() else 1
        assert_array_equal(dense(A, weight), dense(G, weight) / halves)
        assert_array_equal(dense(sparse.coo_array(A), weight), dense(G, weight) / halves)


def test_adding_the_directions_does_not_overflow():
    A = np.array([[0, 1.5], [1.25, 0]]) * 2.0**1023
    for G in A, nx.DiGraph(A):
        _, graph, exponent = read_scaled_graph(G, "weight")
        assert (graph.edge_weight.tolist(), exponent) == ([1.375, 1.375], 1024)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, nx.DiGraph])
def test_opposite_signs_add_up_and_degrees_count_sizes(form):
    A = np.array([[0, 2, 1], [-2, 0, -3], [0, -3, 0]])
    _, graph, exponent = read_scaled_graph(form(A), "weight")
    assert_array_equal(np.ldexp(graph.matrix().toarray(), exponent), A + A.T)
    assert np.ldexp(graph.degree, exponent).tolist() == [1, 6, 7]


def test_a_weight_of_minus_one_is_no_error_code():
    G = nx.Graph([(0, 1, {"weight": -1})])
    assert read_graph(G, "weight")[1].edge_weight.tolist() == [-1, -1]


def test_the_order_of_parallel_edges_changes_no_bit():
    orders = list(permutations([0.1, 0.2, 0.3, 1e-16]))
    assert len({np.cumsum(order)[-1] for order in orders}) > 1
    assert len({dense(weighted((0, 1, w) for w in order))[0, 1] for order in orders}) == 1
    matrices = (sparse.coo_array((order, ([0] * 4, [0] * 4))) for order in orders)
    assert len({dense(A)[0, 0] for A in matrices}) == 1


@pytest.mark.parametrize("exponent", [-1000, -1, 3, 1023])
def test_a_power_of_two_changes_only_the_exponent(exponent):
    edges = [(0, 1, 1.1), (0, 1, 1.7), (0, 1, 0.3), (1, 1, 1.9), (1, 2, 0.01)]
    _, plain, plain_exponent = read_scaled_graph(weighted(edges), "weight")
    G = weighted((u, v, w * 2.0**exponent) for u, v, w in edges)
    _, scaled, scaled_exponent = read_scaled_graph(G, "weight")
    assert_array_equal(scaled.edge_weight, plain.edge_weight)
    assert scaled_exponent == plain_exponent + exponent


def test_negligible_edges_are_kept_and_warn_only_where_a_node_has_no_other():
    edges = [(0, 1, 1e300), (1, 2, 1e-300), (2, 3, 1e300)]
    assert read_graph(weighted(edges), "weight")[1].edge_weight[2] == LIGHTEST
    with pytest.warns(NEOWarning, match="every edge at node 2"):
        degrees = read_graph(weighted(edges[:2]), "weight")[1].degree
    assert np.isfinite(1 / degrees**4).all()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32, float])
def test_every_sparse_format_is_taken_as_it_is(format, kind, dtype):
    A = kind(SMALL.astype(dtype)).asformat(format)
    assert read_graph(A, None)[0] == range(4)
    assert_array_equal(dense(A), SMALL.astype(dtype))
    assert_array_equal(dense(A, None), SMALL != 0)


def test_dense_matrices_of_any_layout_are_taken():
    large = np.kron(np.eye(300), SMALL)  # more than one block
    for A in SMALL, SMALL.astype(">f4").T, SMALL.view(np.matrix), large[::-1, ::-1]:
        assert_array_equal(dense(A), A)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_untidy_read_only_matrices_are_tidied_in_a_copy(kind, index_type):
    indices, indptr = (
        np.array([1, 0, 2, 0, 2, 1, 3], index_type),
        np.array([0, 2, 5, 7, 7], index_type),
    )
    A = kind((np.array([2.0, 1, 2, 2, 3, 5, 0]), indices, indptr), shape=(4, 4))
    for part in A.data, A.indices, A.indptr:
        part.flags.writeable = False
    before = pickle.dumps(A)
    assert_array_equal(dense(A), SMALL)
    assert pickle.dumps(A) == before


def test_a_clean_matrix_is_shared_and_checked_in_little_memory():
    A = sparse.csr_array(1 - np.eye(1000))
    tracemalloc.start()
    shared = read_graph(A, "weight")[1].matrix()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < A.nnz / 4
    assert np.shares_memory(shared.data, A.data)
    assert np.shares_memory(shared.indices, A.indices)
    assert A.data.flags.writeable


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", [np.array, np.ma.array, sparse.csr_array])
def test_asymmetry_from_rounding_is_removed(dtype, form):
    A = SMALL.astype(dtype)
    A[1, 2] = np.nextafter(A[1, 2], dtype(9))
    A[2, 0] = np.finfo(dtype).eps
    assert_allclose(dense(form(A)), SMALL, atol=1e-6)


def test_one_heavy_edge_does_not_hide_asymmetry_elsewhere():
    A = sparse.coo_array(([1e20, 1e20, 1, 2], ([0, 1, 2, 3], [1, 0, 3, 2])))
    assert dense(A)[2, 3] == 3
    for K in A, A.toarray():
        with pytest.raises(ValueError, match=r"K\[2, 3\] is 1.0 and K\[3, 2\] is 2.0"):
            read_kernel(K, "K")


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("i", "j"), [(0, 399), (398, 399), (130, 200)])
def test_one_asymmetric_entry_is_found_in_any_block(kind, i, j):
    K = np.ones((400, 400))
    K[j, i] = 0
    with pytest.raises(ValueError, match=rf"K\[{i}, {j}\] is 1.0"):
        read_kernel(kind(K), "K")


def test_a_wide_matrix_takes_no_memory_for_its_empty_columns():
    X = sparse.coo_array(([1, 2], ([0, 0], [10**8, 0])))
    tracemalloc.start()
    csr = canonical_csr(X, "X")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert csr.indices.tolist() == [0, 10**8]
    assert peak < 10**6


@seeded
@given(arrays(np.int8, (4, 4), elements=st.integers(-1, 1)), st.booleans())
def test_the_first_asymmetric_place_is_named(A, nearly_symmetric):
    if nearly_symmetric:
        A = A + A.T + np.diag([0, A[0, 0], 0], -1)
    if (A == A.T).all():
        assert_array_equal(read_kernel(sparse.csr_array(A), "K").toarray(), A)
    else:
        i, j = np.argwhere(A != A.T)[0]
        with pytest.raises(ValueError, match=rf"K must be symmetric, but K\[{i}, {j}\]"):
            read_kernel(sparse.csr_array(A), "K")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("shape", [(2, 6), (6, 2)])
def test_rectangular_matrices_keep_their_signs_and_precision(format, shape):
    X = np.arange(-4, 8, dtype=np.float32).reshape(shape)
    csr = canonical_csr(sparse.csr_array(X).asformat(format), "X", np.float32)
    assert csr.data.dtype == np.float32
    assert_array_equal(csr.toarray(), X)


@pytest.mark.parametrize(
    ("G", "error", "message"),
    [
        (nx.Graph(), ValueError, "G has no nodes"),
        (np.empty((0, 0)), ValueError, "G has no nodes"),
        (np.ones((2, 3)), ValueError, r"G must be a square matrix.*\(2, 3\)"),
        (np.ones(3), ValueError, r"G must have two dimensions.*\(3,\)"),
        (np.diag([0, np.nan]), ValueError, r"G\[1, 1\] is nan.*finite"),
        (sparse.csc_array([[0, np.inf], [1, 0]]), ValueError, r"G\[0, 1\] is inf.*finite"),
        (np.eye(2, dtype=complex), TypeError, "G must hold real numbers, not complex128"),
        (np.array([["1"]]), TypeError, "G must hold real numbers"),
        ([(0, 1), (1, 0)], TypeError, "G must be a networkx graph.*not list"),
    ],
)
def test_what_is_no_graph_is_refused(G, error, message):
    with pytest.raises(error, match=message):
        read_graph(G, "weight")


@pytest.mark.parametrize("weight", [["weight"], len])
def test_weight_must_be_a_name(weight):
    with pytest.raises(TypeError, match="weight must be the name of an edge attribute"):
        read_graph(nx.path_graph(2), weight)


@pytest.mark.parametrize(
    ("format", "part", "damage"),
    [
        *[
            (format, part, damage)
            for format in ("csr", "csc", "bsr")
            for part, damage in [
                ("indices", lambda a: a + 4),
                ("indices", lambda a: a - 1),
                ("indices", lambda a: a.astype(np.int64) + 2**32),
                ("indices", lambda a: a + 0.5),
                ("indptr", lambda a: a * 2),
                ("indptr", lambda a: a[:-1]),
                ("indptr", lambda a: np.r_[0, 99, a[2:]]),
                ("indptr", lambda a: np.r_[0, 99, a[2:] * 0]),
                ("data", lambda a: a[:-1]),
            ]
        ],
        ("coo", "row", lambda a: a + 4),
        ("coo", "col", lambda a: a[:-1]),
        ("dia", "offsets", lambda a: a[:-1]),
        ("lil", "rows", lambda a: a[::-1]),
        ("lil", "rows", np.frompyfunc(lambda row: [column + 4 for column in row], 1, 1)),
    ],
)
def test_corrupt_index_arrays_are_refused(format, part, damage):
    A = sparse.csr_array(SMALL).asformat(format)
    setattr(A, part, damage(getattr(A, part)))
    with pytest.raises(ValueError, match="G has corrupt index arrays"):
        read_graph(A, "weight")
