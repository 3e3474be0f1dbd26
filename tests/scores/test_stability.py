"""`stability` is high for communities that are there, at any scale, and low for arbitrary ones."""

import random

import networkx as nx
import numpy as np
import pytest

from nx_neo import neo_communities
from nx_neo.quality import stability


@pytest.fixture(scope="module")
def nested():
    """Sixteen groups of 20, in four groups of four."""
    chance = 0.005 + 0.08 * np.kron(np.eye(4), np.ones((4, 4))) + 0.6 * np.eye(16)
    return nx.stochastic_block_model([20] * 16, chance, seed=1)


@pytest.mark.parametrize("size", [20, 80])
def test_true_groups_are_stable_at_either_scale_and_one_at_a_time(nested, size):
    groups = [range(start, start + size) for start in range(0, 320, size)]
    assert stability(nested, groups, runs=3, seed=0).min() > 0.9
    assert stability(nested, groups[:1], runs=3, seed=0) > 0.9


def test_a_set_across_two_groups_is_not(nested):
    true, across = stability(nested, [range(20), range(70, 90)], runs=3, seed=0)
    assert across < 0.5 < true


def test_the_parts_of_a_random_graph_are_not():
    G = nx.gnm_random_graph(150, 900, seed=0)
    assert stability(G, neo_communities(G, 6, 0, 0, seed=0), runs=4, seed=0).max() < 0.6


def test_weights_count_and_may_be_negative():
    camp, camps = np.arange(40) // 20, [range(20), range(20, 40)]
    for between in 0.1, -1:
        A = np.where(camp[:, None] == camp, 1, between)
        assert stability(A, camps, runs=2, seed=0).min() > 0.9
        assert stability(A, camps, runs=2, weight=None, seed=0).max() < 0.75


def test_the_order_of_nodes_and_edges_has_no_effect():
    G = nx.les_miserables_graph()
    H = nx.Graph(random.Random(0).sample(list(G.edges(data=True)), G.size()))
    found = neo_communities(G, seed=0)
    assert (stability(G, found, runs=3, seed=0) == stability(H, found, runs=3, seed=0)).all()


def test_what_has_no_edge_scores_zero():
    G = nx.ring_of_cliques(4, 6)
    G.add_node("hermit")
    assert stability(G, [range(6), [], ["hermit"]], runs=2, seed=0).tolist() == [1, 0, 0]
    assert stability(nx.empty_graph(3), [range(3)]).tolist() == [0]
    assert stability(G, []).shape == (0,)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="runs"):
        stability(nx.path_graph(4), [{0, 1}], runs=0)
    with pytest.raises(ValueError, match=r"communities\[0\] holds 9"):
        stability(nx.path_graph(4), [{0, 9}])
