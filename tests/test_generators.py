import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nx_neo import planted_cover_graph
from nx_neo.generators import _planted_cover_matrix


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data())
def test_planted_cover_keeps_the_budgets(data):
    n = data.draw(st.integers(1, 30))
    k = data.draw(st.integers(1, n))
    beta = data.draw(st.floats(0, 0.95))
    alpha = data.draw(st.floats(-beta, k - 1))
    mixing, degree = data.draw(st.floats(0, 1)), data.draw(st.floats(0, n - 1))
    room = math.floor(beta * n + 1e-9)
    memberships = max(n + math.floor(alpha * n + 0.5 + 1e-9), n - room)
    assume(memberships >= k)
    G = planted_cover_graph(n, k, alpha, beta, mixing=mixing, average_degree=degree, seed=0)
    sizes = [len(community) for community in G.graph["communities"]]
    assert list(G) == list(range(n))
    assert (len(sizes), sum(sizes)) == (k, memberships)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1] > 0
    assert len(set(G).difference(*G.graph["communities"])) <= room
    assert G.number_of_edges() <= round(n * degree / 2)
    assert nx.number_of_selfloops(G) == 0


def test_graph_has_the_promised_shape():
    G = planted_cover_graph(3000, 20, 0.2, 0.05, average_degree=12, seed=0)
    communities = G.graph["communities"]
    outliers = set(G).difference(*communities)
    degrees = np.array([degree for _, degree in G.degree])
    assert len(outliers) == 150
    assert degrees.mean() == 12
    assert degrees.min() > 0
    assert degrees.max() > 10 * np.median(degrees)
    assert degrees[list(outliers)].mean() == pytest.approx(12, rel=0.15)
    assert 2 < len(communities[0]) / len(communities[-1]) <= 4
    assert all(nx.is_connected(G.subgraph(community)) for community in communities)
    assert np.mean(list(outliers)) == pytest.approx(1500, rel=0.15)


@pytest.mark.parametrize("mixing", [0, 0.3, 1])
def test_mixing_is_the_share_of_edges_placed_by_chance(mixing):
    G = planted_cover_graph(3000, 50, 0, 0, mixing=mixing, seed=0)
    inside, _ = nx.community.partition_quality(G, G.graph["communities"])
    assert 1 - inside == pytest.approx(mixing * (1 - 1 / 50), abs=0.01)


def test_heavy_overlap_puts_nodes_in_many_communities_with_edges_in_each():
    G = planted_cover_graph(1000, 60, 3, 0, average_degree=40, seed=0)
    counts = Counter(node for community in G.graph["communities"] for node in community)
    assert np.median(list(counts.values())) == 4
    assert max(counts.values()) > 7
    inner = [d for C in G.graph["communities"] for _, d in G.subgraph(C).degree]
    assert min(inner) > 0
    assert np.median(inner) > 5


def test_small_communities_fill_up():
    G = planted_cover_graph(12, 4, 0, 0, mixing=0, average_degree=50, seed=0)
    assert G.number_of_edges() == sum(math.comb(len(C), 2) for C in G.graph["communities"])


def test_seed_decides_the_graph():
    first, same, other = (planted_cover_graph(100, 3, seed=seed) for seed in (1, np.int64(1), 2))
    assert nx.utils.graphs_equal(first, same)
    assert set(first.edges) != set(other.edges)


def test_matrix_form_is_the_same_graph():
    options = {"mixing": 0.2, "average_degree": 6, "seed": 3}
    G = planted_cover_graph(100, 3, 0.1, 0.1, **options)
    A, communities = _planted_cover_matrix(100, 3, 0.1, 0.1, **options)
    assert np.array_equal(A.toarray(), nx.to_numpy_array(G))
    assert [set(members) for members in communities] == G.graph["communities"]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("n", 0, ValueError),
        ("k", 21, ValueError),
        ("k", 2.5, TypeError),
        ("k", True, TypeError),
        ("alpha", 2, ValueError),
        ("alpha", -0.5, ValueError),
        ("alpha", "auto", TypeError),
        ("beta", 1, ValueError),
        ("beta", math.nan, ValueError),
        ("mixing", 1.5, ValueError),
        ("average_degree", -1, ValueError),
    ],
)
def test_bad_arguments_are_refused(name, value, error):
    with pytest.raises(error, match=f"{name}.*{value!r}"):
        planted_cover_graph(**{"n": 20, "k": 2, name: value})


def test_a_graph_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="GB of memory"):
        planted_cover_graph(10**6, 2, average_degree=10**6 - 1)


def test_too_few_memberships_are_refused():
    with pytest.raises(ValueError, match="10 memberships"):
        planted_cover_graph(20, 15, -0.5, 0.5)
