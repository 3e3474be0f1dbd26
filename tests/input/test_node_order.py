"""The order in which nodes were added has no effect, also where `<` does not order them."""

import random
from dataclasses import dataclass

import networkx as nx
import pytest

from nx_neo import Cover, neo_communities


@dataclass(frozen=True, order=True)
class Team:
    members: frozenset


NAMES = {
    "sets": lambda i: frozenset({i, i + 100}),
    "nested sets": lambda i: frozenset({frozenset({str(i)}), i % 3}),
    "tuples that hold sets": lambda i: (i % 2, frozenset({str(i), "x"})),
    "records that hold sets": lambda i: Team(frozenset({i})),
    "numbers and a NaN": lambda i: i or float("nan"),
    "mixed kinds": lambda i: [i, str(i), (i, None), frozenset({i})][i % 4] if i else b"",
}


@pytest.mark.parametrize("name", NAMES)
def test_any_order_gives_the_same_communities(name):
    # Every division of a ring into arcs is as good, so the order alone would choose one.
    nodes, found = list(map(NAMES[name], range(40))), []
    for seed in range(6):
        G = nx.empty_graph(random.Random(seed).sample(nodes, len(nodes)))
        nx.add_cycle(G, nodes)
        found.append(neo_communities(G, 4, 0.1, 0, seed=0))
    assert found == found[:1] * 6


def test_a_cover_of_sets_lists_such_nodes_in_one_order():
    nodes = [frozenset(letters) for letters in ("a", "ab", "ac", "b", "c")]
    assert Cover([nodes[::-1]]).nodes == nodes


def test_nodes_without_any_order_are_still_clustered():
    nodes = [object() for _ in range(10)]
    G = nx.relabel_nodes(nx.barbell_graph(5, 0), dict(enumerate(nodes)))
    assert neo_communities(G, 2, 0, 0, seed=0) == [set(nodes[:5]), set(nodes[5:])]
