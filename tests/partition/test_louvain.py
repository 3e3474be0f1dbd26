from functools import partial

import networkx as nx
import numpy as np
import pytest

from nx_neo import planted_cover_graph
from nx_neo._core.threads import Workers
from nx_neo._input.graphs import read_graph
from nx_neo._partition.louvain import louvain, louvain_level


def level(G, resolution=1.0, threads=1):
    _, graph = read_graph(G, "weight")
    with Workers(threads) as workers:
        chance, rng = np.full(graph.n, resolution / graph.degree.sum()), np.random.default_rng(0)
        labels, count = louvain_level(graph, chance, rng, workers)
    assert set(labels) == set(range(count))
    return labels


def groups(labels):
    return list(nx.utils.groups(dict(enumerate(labels))).values())


def test_cliques_form_in_one_level():
    found = groups(level(nx.ring_of_cliques(200, 6)))
    assert found == [set(range(first, first + 6)) for first in range(0, 1200, 6)]


def test_two_nodes_that_choose_each_other_end_up_together():
    assert groups(level(nx.caveman_graph(500, 2))) == [{i, i + 1} for i in range(0, 1000, 2)]


def test_a_hub_with_more_neighbours_than_the_least_table_gathers_them():
    assert not level(nx.star_graph(5000), resolution=0.5).any()


@pytest.mark.parametrize("resolution", [0.5, 1, 4])
def test_levels_reach_the_modularity_of_networkx(resolution):
    G = nx.powerlaw_cluster_graph(1000, 4, 0.6, seed=0)
    _, graph = read_graph(G, None)
    chance = np.full(graph.n, resolution / graph.degree.sum())
    labels, _ = louvain(graph, chance, np.random.default_rng(0), Workers())
    theirs = nx.community.louvain_communities(G, resolution=resolution, seed=0)
    modularity = partial(nx.community.modularity, G, resolution=resolution)
    assert modularity(groups(labels)) > modularity(theirs) - 0.015


def test_any_number_of_threads_gives_the_same_labels():
    G = planted_cover_graph(20_000, 100, average_degree=30, seed=0)
    assert level(G, threads=1).tolist() == level(G, threads=4).tolist()
