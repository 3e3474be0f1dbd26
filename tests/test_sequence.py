"""Communities through time."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from graphs import blocks, partition

from nx_neo import neo_cover, neo_sequence
from nx_neo.quality import average_f1

RING = nx.ring_of_cliques(4, 8)
quiet = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")


def samples(count=5):
    """Thin samples of the same six groups."""
    return [partition(6, 30, 0.15, 0.012, seed)[0] for seed in range(count)]


@quiet
def test_memory_finds_groups_that_each_graph_shows_poorly():
    graphs, truth = samples(), blocks(*[30] * 6)
    alone = average_f1(truth, neo_cover(graphs[-1], seed=0))
    for seed in range(3):
        assert average_f1(truth, neo_sequence(graphs, seed=seed)[-1]) > max(0.93, alone + 0.05)


def test_a_graph_that_stays_keeps_its_cover():
    first, *later = neo_sequence([nx.les_miserables_graph()] * 4, seed=0)
    assert later == [first] * 3


@pytest.mark.parametrize(("memory", "lag"), [(0, 0), (0.5, 3)])
def test_a_split_is_followed_once_the_old_edges_have_faded(memory, lag):
    before, truth = partition(4, 40, 0.4, 0.01)
    after = nx.restricted_view(before, [], list(product(range(20), range(20, 40))))
    covers = neo_sequence([before] + [after] * (lag + 1), memory=memory, seed=0)
    assert average_f1(truth, covers[0]) > 0.99
    assert average_f1(blocks(20, 20, 40, 40, 40), covers[-1]) > 0.99


def test_an_edge_keeps_its_share_of_its_own_weight():
    heavy, light = RING.copy(), nx.Graph([*RING.edges, (2, 10)])
    nx.set_edge_attributes(heavy, 8, "w")
    nx.set_edge_attributes(light, 1, "w")
    cover = neo_sequence([heavy, light], memory=0.25, weight="w", seed=0)[1]
    # Node 2 has seven edges of weight 8 / 4 + 1 in its clique, and the new one outside.
    assert cover.strength[[cover.nodes.index(2)]].sum() == pytest.approx(21 / 22)


def test_each_cover_has_the_nodes_of_its_own_graph():
    strangers = nx.relabel_nodes(RING, str)
    graphs = [RING, RING.subgraph(range(8, 32)), nx.Graph(), RING, strangers]
    covers = neo_sequence(iter(graphs), seed=0)
    assert [cover.nodes for cover in covers] == list(map(list, graphs))
    assert list(map(len, covers)) == [4, 3, 0, 4, 4]
    assert neo_sequence([]) == []


@quiet
def test_neither_the_kind_of_graph_nor_the_order_of_nodes_matters():
    graphs = samples(3)
    backwards = [nx.compose(nx.empty_graph(reversed(list(G))), G) for G in graphs]
    expected = neo_sequence(graphs, seed=0)
    for same in (
        backwards,
        map(nx.to_scipy_sparse_array, graphs),
        map(nx.to_pandas_adjacency, backwards),
        np.array([nx.to_numpy_array(G) for G in graphs]),
    ):
        for found, cover in zip(neo_sequence(same, seed=0, n_jobs=1), expected, strict=True):
            assert set(map(frozenset, found)) == set(map(frozenset, cover))
    assert all(nx.utils.graphs_equal(*pair) for pair in zip(graphs, samples(3), strict=True))


@quiet
@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"k": 2}, lambda cover: len(cover) == 2),
        ({"k": 2, "alpha": 0, "beta": 0}, lambda cover: (len(cover), cover.alpha) == (2, 0)),
        ({"alpha": 0, "beta": 0}, lambda cover: len(cover) == len(cover.nodes) // 8),
        ({"max_size": 5}, lambda cover: len(cover[0]) <= 5),
        ({"resolution": 0.5}, lambda cover: len(cover) < len(cover.nodes) // 8),
        ({"fixed": [{0, 9}]}, lambda cover: any({0, 9} <= c for c in cover)),
        ({"features": ["team"]}, lambda cover: len(cover) == len(cover.nodes) // 8),
        ({"init": "multilevel"}, lambda cover: len(cover) == len(cover.nodes) // 8),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_the_options_hold_for_every_graph(options, holds):
    graphs = [nx.ring_of_cliques(count, 8) for count in (4, 6)]
    for G in graphs:
        nx.set_node_attributes(G, {node: str(node // 8) for node in G}, "team")
    assert all(map(holds, neo_sequence(graphs, seed=0, **options)))


def test_init_is_for_the_first_graph():
    halves = neo_cover(RING, 2, seed=0)
    assert neo_sequence([RING, RING], init=halves, seed=0) == [halves, halves]


@pytest.mark.parametrize(
    ("graphs", "options", "error", "message"),
    [
        (RING, {}, TypeError, "list of graphs .* not a Graph"),
        (np.eye(3), {}, TypeError, "list of graphs"),
        ({0: RING}, {}, TypeError, r"\.values\(\)"),
        ([RING], {"memory": 1}, ValueError, "memory must be from 0 to below 1"),
        ([RING], {"memory": "all"}, TypeError, "memory"),
        ([RING, "text"], {}, TypeError, r"graphs\[1\]"),
        ([RING, nx.path_graph(2)], {"k": 4}, ValueError, r"graphs\[1\]"),
        ([RING], {"gamma": 1}, TypeError, "gamma"),
    ],
)
def test_bad_input_is_named(graphs, options, error, message):
    with pytest.raises(error, match=message):
        neo_sequence(graphs, **options)
