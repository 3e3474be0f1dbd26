import networkx as nx
import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_neo import neo_cover, planted_cover_graph

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")  # the starts are poor


def sample_graph(weighted, loops, n=90):
    G, rng = planted_cover_graph(n, 6, average_degree=5, seed=1), np.random.default_rng(0)
    G.add_edges_from((node, node) for node in range(0, n, 4) if loops)
    G.add_edges_from((node, node - 1 if node else 1) for node in list(nx.isolates(G)))
    if weighted:
        nx.set_edge_attributes(G, {edge: rng.uniform(0.1, 3) for edge in G.edges}, "weight")
    return G


def random_start(n, k):
    return np.random.default_rng(0).permutation(n)[:, None] % k == np.arange(k)


def assert_same_steps(G, start, alpha, beta, sigma):
    """Compare every state on the way, and return the oracle's."""
    A = oracle.adjacency(G)
    states = list(oracle.descent(A, start, alpha, beta, sigma))
    init = [set(np.flatnonzero(column).tolist()) for column in start.T]
    for max_iter in range(1, len(states) + 1):
        cover = neo_cover(G, "auto", alpha, beta, init=init, sigma=sigma, tol=0, max_iter=max_iter)
        expected = states[: max_iter + 1]
        assert oracle.groups(cover) == oracle.as_sets(expected[-1])
        assert cover.history == pytest.approx([oracle.cut(A, U) for U in expected])
        assert cover.converged == (max_iter == len(states))
    return states


each_kind_of_graph = pytest.mark.parametrize(
    "G",
    [sample_graph(weighted, loops) for weighted in (False, True) for loops in (False, True)],
    ids=["plain", "loops", "weighted", "weighted loops"],
)


@each_kind_of_graph
@pytest.mark.parametrize("sigma", [0, 0.1, 1])
@pytest.mark.parametrize(("alpha", "beta"), [(0, 0), (0.3, 0), (0, 0.1), (-0.1, 0.1), (1, 0.05)])
def test_takes_the_steps_of_the_paper(G, sigma, alpha, beta):
    assert_same_steps(G, random_start(len(G), 5), alpha, beta, sigma)


@each_kind_of_graph
@pytest.mark.parametrize("sigma", [0, 0.1, 1])
def test_a_large_alpha_reaches_pairs_that_are_not_adjacent(G, sigma):
    start = random_start(len(G), 15)
    first, *_ = assert_same_steps(G, start, 8, 0.05, sigma)
    assert (first & ~start & (oracle.adjacency(G) @ start == 0)).any()


@each_kind_of_graph
@pytest.mark.parametrize("sigma", [0, 0.1])
def test_empty_clusters_are_refilled(G, sigma):
    start = random_start(len(G), 4)[:, [0, 1, 2, 3, 0, 0]]  # copies lose every tie
    prices = oracle.graph_prices(oracle.adjacency(G), start, sigma)
    assert not oracle.assign(prices, len(G), len(G))[:, 4:].any()
    assert_same_steps(G, start, 0, 0, sigma)


def test_takes_the_same_steps_when_the_selection_prunes():
    G = sample_graph(weighted=True, loops=False, n=1200)
    assert len(assert_same_steps(G, random_start(len(G), 20), 1.5, 0.05, 0.1)) > 3


@pytest.mark.parametrize("sigma", [0, 0.4, 1])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_kernel_objective_is_the_cut_plus_a_constant(weighted, sigma):
    G = sample_graph(weighted, loops=False)
    cover = neo_cover(G, 6, 0.3, 0.05, seed=0)
    U = cover.membership.toarray()
    objective = oracle.kernel_prices(*oracle.kernel(oracle.adjacency(G), sigma), U)[U].sum()
    assert objective == pytest.approx(cover.objective - 6 + sigma * (U.sum() - 6))


@each_kind_of_graph
def test_the_cut_agrees_with_networkx(G):
    cover = neo_cover(G, 6, 0.3, 0.05, seed=0)
    shares = [
        nx.cut_size(G, C, weight="weight") / nx.volume(G, C, weight="weight")
        for C in cover.communities
    ]
    assert cover.objective == pytest.approx(sum(shares))
    assert oracle.cut(oracle.adjacency(G), cover.membership.toarray()) == pytest.approx(sum(shares))


@st.composite
def connected_graphs(draw, n):
    G = nx.Graph((draw(st.integers(0, node - 1)), node) for node in range(1, n))
    nodes = st.integers(0, n - 1)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(nodes, nodes, st.integers(1, 4)))))
    return G


@given(st.data(), st.sampled_from([(8, 2), (5, 3)]), st.floats(0, 1), st.floats(0, 0.4))
def test_no_result_is_below_the_optimum(data, shape, alpha, beta):
    G, k = data.draw(connected_graphs(shape[0])), shape[1]
    optimum = oracle.least_cut(oracle.adjacency(G), k, alpha, beta)
    assert neo_cover(G, k, alpha, beta, seed=0).objective >= optimum - 1e-12


@pytest.mark.parametrize(
    ("G", "k", "alpha", "beta"),
    [
        pytest.param(nx.barbell_graph(4, 0), 2, 0, 0, id="barbell"),
        pytest.param(nx.barbell_graph(4, 1), 2, 1 / 9, 0, id="shared bridge"),
        pytest.param(nx.barbell_graph(4, 1), 2, -1 / 9, 1 / 9, id="bridge left out"),
        pytest.param(nx.windmill_graph(2, 4), 2, 1 / 7, 0, id="bow tie"),
        pytest.param(nx.path_graph(8), 2, 0, 0, id="path"),
        pytest.param(nx.path_graph(6), 3, 0, 0, id="path in three"),
        pytest.param(nx.cycle_graph(8), 2, 0.25, 0, id="cycle"),
        pytest.param(nx.ladder_graph(4), 2, 0, 0, id="ladder"),
    ],
)
def test_named_cases_reach_the_optimum(G, k, alpha, beta):
    optimum = oracle.least_cut(oracle.adjacency(G), k, alpha, beta)
    assert neo_cover(G, k, alpha, beta, seed=0).objective == pytest.approx(optimum)
