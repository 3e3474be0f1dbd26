"""Scores, the kernel and export on graphs with negative weights, against dense formulas."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nx_neo import Cover, community_graph, graph_kernel, quality, set_community_attributes

CAMPS = [set(range(8)), set(range(8, 16))]
RIVALS = np.kron([[1, -1], [-1, 1]], np.ones((8, 8))) - np.eye(16)


@pytest.fixture(params=range(5))
def correlations(request):
    """A correlation matrix with its diagonal, overlapping sets, and their 0/1 rows."""
    rng = np.random.default_rng(request.param)
    A = np.corrcoef(rng.normal(size=(40, 6)))
    sets = [rng.choice(40, size, replace=False).tolist() for size in (2, 10, 20, 30)]
    return A, sets, np.array([np.isin(range(40), members) for members in sets], float)


def between(left, A, right):
    return (left @ A * right).sum(axis=1)


def test_the_cut_and_conductance_count_friends_outside_and_foes_inside(correlations):
    A, sets, U = correlations
    before = A.copy()
    cut, foes = between(U, A.clip(0), 1 - U), between(U, (-A).clip(0), U)
    volume = U @ abs(A).sum(axis=1)
    assert quality.normalized_cut(A, sets) == pytest.approx(((cut + foes) / volume).sum())
    expected = cut / np.minimum(volume, abs(A).sum() - volume) + foes / volume
    assert_allclose(quality.conductance(A, sets), expected.clip(max=1))
    assert_array_equal(A, before)


def test_rival_camps_are_perfect_and_mixed_ones_are_not():
    mixed = [range(0, 16, 2), range(1, 16, 2)]
    assert quality.normalized_cut(RIVALS, CAMPS) == quality.conductance_auc(RIVALS, CAMPS) == 0
    assert quality.conductance_auc(RIVALS, mixed) == pytest.approx(8 / 15)
    assert quality.overlapping_modularity(RIVALS, CAMPS) == pytest.approx(0.5)
    assert quality.overlapping_modularity(RIVALS, mixed) < 0


def test_modularity_has_a_null_model_for_each_sign(correlations):
    A, sets, U = correlations
    shares, B = U / U.sum(axis=0).clip(1), A.copy()
    for sign in 1, -1:
        degree = (sign * A).clip(0).sum(axis=1)
        B -= sign * 0.7 * np.outer(degree, degree) / degree.sum()
    expected = between(shares, B, shares).sum() / abs(A).sum()
    assert quality.overlapping_modularity(A, sets, resolution=0.7) == pytest.approx(expected)


def test_a_graph_of_foes_alone():
    A = -(-RIVALS).clip(0)
    assert quality.normalized_cut(A, [*CAMPS, range(16)]) == 1
    assert quality.overlapping_modularity(A, CAMPS) == pytest.approx(0.5)
    assert quality.significance(A, CAMPS).tolist() == [1, 1]


def test_the_summary_counts_positive_pairs_and_ranks_by_net_weight():
    A = RIVALS.copy()
    A[0, 1] = A[1, 0] = -1
    table = Cover(CAMPS).summary(A)
    assert table["density"].tolist() == [27 / 28, 1]
    assert table["top_members"][0] == [2, 3, 4, 5, 6]
    assert_allclose(table["conductance"], [2 / 120, 0])
    assert_array_equal(table["significance"], quality.significance(A.clip(0), CAMPS))


def test_the_kernel_is_semidefinite_and_gives_the_signed_cut(correlations):
    A, sets, U = correlations
    K, w = graph_kernel(A)
    K = K.toarray()
    assert_array_equal(K, K.T)
    assert np.linalg.eigvalsh(K).min() > 0
    assert_allclose(w, abs(A).sum(axis=1))
    assert 2 * len(sets) - (between(U * w, K, U * w) / (U @ w)).sum() == pytest.approx(
        quality.normalized_cut(A, sets)
    )


def test_foes_count_against_the_main_community():
    G = nx.Graph()
    G.add_weighted_edges_from([("v", "a", 3), ("v", "b", -5), ("v", "c", -1)])
    set_community_attributes(G, [set("vab"), set("vc")])
    assert dict(G.nodes(data="community")) == {"v": 1, "a": 0, "b": 0, "c": 1}


def test_the_community_graph_keeps_both_signs_through_a_file(tmp_path):
    G = nx.Graph()
    G.add_weighted_edges_from([("a", "c", 2), ("b", "c", -2), ("a", "d", -3), ("c", "d", 5)])
    G.add_node("e")
    H = community_graph(G, [set("abe"), set("c"), set("d"), set("e")])
    nx.write_graphml(H, tmp_path / "H.graphml")
    edges = nx.read_graphml(tmp_path / "H.graphml", node_type=int).edges(data=True)
    assert {(i, j): (x["weight"], x["negative"], x["shared"]) for i, j, x in edges} == {
        (0, 1): (0, 2, 0),
        (0, 2): (-3, 3, 0),
        (1, 2): (5, 0, 0),
        (0, 3): (5, 0, 1),
    }
