import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from pictures import caves
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from nx_neo import community_layout
from nx_neo._input.communities import indicator
from nx_neo._plot import packing
from nx_neo._plot.layout import place_nodes
from nx_neo._plot.ranking import strongest
from nx_neo._scores.links import inner_degree


def place(G, communities):
    adjacency = nx.to_scipy_sparse_array(G, dtype=float)
    return place_nodes(adjacency, indicator(communities, G), 1.4, np.random.default_rng(0))


@pytest.mark.parametrize(("k", "size"), [(2, 16), (20, 50), (60, 4), (450, 4)])
def test_layout_keeps_communities_together_and_nodes_apart(k, size):
    G, communities = caves(k, size)
    xy, membership = place(G, communities), indicator(communities, G)
    assert pdist(xy).min() > 0.6

    single = membership.sum(axis=1) == 1
    own = membership.toarray()[single].argmax(axis=1)
    centers = [xy[single][own == j].mean(axis=0) for j in range(k)]
    np.testing.assert_array_equal(cdist(xy[single], centers).argmin(axis=1), own)


def test_nodes_stay_apart_when_all_are_shared():
    G = nx.cartesian_product(*[nx.complete_graph(18)] * 2)
    lines = [{v for v in G if v[axis] == j} for axis in (0, 1) for j in range(18)]
    xy = place(G, lines)
    assert np.median(KDTree(xy).query(xy, k=[2])[0]) > 1


def test_shared_nodes_face_their_other_community():
    G = nx.barbell_graph(20, 0)
    pos = community_layout(G, [range(21), range(20, 40)])
    other = np.mean([pos[v] for v in range(19)], axis=0)
    assert min(range(20, 40), key=lambda v: np.hypot(*(pos[v] - other))) == 20


@pytest.mark.parametrize("strays", [nx.empty_graph, nx.path_graph])
def test_outliers_out_of_reach_lie_in_a_band_below_the_communities(strays):
    xy = place(
        nx.disjoint_union(nx.ring_of_cliques(3, 10), strays(200)), np.arange(30).reshape(3, 10)
    )
    width, height = np.ptp(xy[30:], axis=0)
    assert width > 2.5 * height
    assert xy[30:, 1].max() < xy[:30, 1].min() - 2
    assert pdist(xy).min() > 0.6


def test_positions_are_by_node_scaled_and_repeatable():
    G, communities = caves(3, 5)
    pos = community_layout(G, communities)
    assert list(pos) == list(G)
    assert np.abs(list(pos.values())).max() == pytest.approx(1)
    np.testing.assert_equal(community_layout(G.to_directed(), communities), pos)
    assert not np.array_equal(community_layout(G, communities, seed=1)[0], pos[0])
    np.testing.assert_equal(community_layout(nx.empty_graph(1), []), {0: (0, 0)})


def test_layout_needs_no_matplotlib():
    code = (
        "import sys, networkx, nx_neo; nx_neo.community_layout(networkx.path_graph(3), [{0}]); "
        "print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("graph", [nx.cycle_graph, nx.star_graph, nx.empty_graph])
@pytest.mark.parametrize("count", [50, 1500])
def test_packed_discs_are_compact_and_never_overlap(graph, count):
    ties = nx.to_scipy_sparse_array(graph(count), dtype=float)
    radius = np.random.default_rng(0).lognormal(0, 0.6, ties.shape[0])
    center, group = packing.pack(radius, ties, 1)
    apart = cdist(center, center) - radius - radius[:, None]
    assert apart[np.triu_indices(len(radius), 1)].min() > -1e-6
    assert (radius**2).sum() / np.hypot(*center.T).max() ** 2 > 0.2
    assert np.bincount(group).max() <= 400  # the quadratic step is bounded


@pytest.mark.parametrize("side", [12, 40])
def test_tied_discs_are_neighbours(side):
    ties = nx.to_scipy_sparse_array(nx.grid_2d_graph(side, side), dtype=float)
    shuffle = np.random.default_rng(0).permutation(side**2)
    ties = ties[shuffle][:, shuffle]
    center, _ = packing.pack(np.ones(side**2), ties, 1)
    a, b = ties.nonzero()
    assert np.hypot(*(center[a] - center[b]).T).mean() < pdist(center).mean() / 3


def test_groups_are_turned_towards_their_ties():
    offset, center = np.array([[1.0, 0], [-1, 0], [0, 0]]), np.array([[0, 0], [0, 0], [0, 5.0]])
    ties = csr_array([[0, 0, 1], [0, 0, 0], [1, 0, 0]])
    placed = packing.place_in_groups(offset, center, ties, np.array([0, 0, 1]))
    np.testing.assert_allclose(placed, [[0, 1], [0, -1], [0, 5]], atol=1e-12)


def test_strongest_keeps_the_first_of_equals():
    matrix = csr_array([[1, 3, 3, 3], [0, 0, 0, 0], [2, 0, 0, 0], [4, 1, 0, 5]])
    expected = [[0, 3, 3, 0], [0, 0, 0, 0], [2, 0, 0, 0], [4, 0, 0, 5]]
    assert strongest(matrix, 2).toarray().tolist() == expected


def test_inner_degree_is_that_of_the_dense_formula():
    A = nx.to_scipy_sparse_array(nx.les_miserables_graph(), dtype=float)
    member = np.random.default_rng(0).random((77, 9)) < 0.3
    np.testing.assert_allclose(inner_degree(A, csr_array(member)).toarray(), (A @ member) * member)
