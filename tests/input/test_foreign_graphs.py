"""DataFrames, rectangles and other libraries' graphs. Each remedy in a message is tried."""

import io
import itertools
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import nx_neo
from nx_neo._input.graphs import read_graph

MISERABLES = nx.les_miserables_graph()


def remedies(G, error):
    with pytest.raises(error) as caught:
        read_graph(G, "weight")
    return re.findall("`(.*?)`", str(caught.value))


def apply(remedy, G, **modules):
    return eval(remedy, {"G": G, "nx": nx, "scipy": scipy, **modules})


def edges(G):
    nodes, graph = read_graph(G, "weight")
    return {(nodes[i], nodes[j]): w for (i, j), w in graph.matrix().todok().items()}


def saved(frame, **options):
    return pd.read_csv(io.StringIO(frame.to_csv()), **options)


@pytest.mark.parametrize("dtype", [float, np.float32, "Int64", "Float64"])
def test_a_frame_is_matched_by_label(dtype):
    frame = nx.to_pandas_adjacency(MISERABLES).astype(dtype)[sorted(MISERABLES)]
    before = frame.copy()
    assert read_graph(frame, "weight")[0] == list(MISERABLES)
    assert edges(frame) == edges(MISERABLES)
    assert frame.equals(before)


def test_frames_and_directed_graphs_give_the_communities_of_their_graph():
    one_way = nx.empty_graph(MISERABLES, nx.DiGraph)
    one_way.add_edges_from(MISERABLES.edges(data=True))
    expected = nx_neo.neo_communities(MISERABLES, 5, 0.1, 0, seed=0)
    for G in one_way, *map(nx.to_pandas_adjacency, [one_way, MISERABLES]):
        assert nx_neo.neo_communities(G, 5, 0.1, 0, seed=0) == expected


def test_numbered_nodes_survive_a_csv_file():
    G = nx.relabel_nodes(nx.karate_club_graph(), lambda node: 100 - node)
    frame = nx.to_pandas_adjacency(G)[sorted(G)]
    assert edges(saved(frame, index_col=0)) == edges(G)
    assert edges(apply(remedies(saved(frame), ValueError)[0], saved(frame))) == edges(G)


def test_a_frame_without_row_labels_gets_a_remedy():
    frame = nx.to_pandas_adjacency(MISERABLES).reset_index(drop=True)
    assert edges(apply(remedies(frame, ValueError)[0], frame)) == edges(MISERABLES)


@pytest.mark.parametrize("G", [MISERABLES, nx.path_graph(5)])
def test_a_frame_of_edges_gets_a_remedy(G):
    frame = nx.to_pandas_edgelist(G)
    assert edges(apply(remedies(frame, ValueError)[1], frame)) == edges(G)


@pytest.mark.parametrize(
    ("values", "rows", "columns", "error", "message"),
    [
        (1, "aa", "aa", ValueError, "two rows labelled 'a'"),
        (1, "ab", "aa", ValueError, "row labelled 'b' but no such column"),
        (1, "ab", "ac", ValueError, "row labelled 'b' but no such column"),
        ([[0, 1], [np.nan, 0]], "ab", "ba", ValueError, r"G\['b', 'b'\] is nan"),
        ([[0, "1"], [1, "0"]], "ab", "ab", TypeError, "column 'b' of G must hold real numbers"),
        (1, "", "", ValueError, "G has no nodes"),
    ],
)
def test_faults_of_a_frame_are_named_by_label(values, rows, columns, error, message):
    with pytest.raises(error, match=message):
        read_graph(pd.DataFrame(values, list(rows), list(columns)), "weight")


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_matrix, pd.DataFrame])
def test_a_rectangle_gets_the_call_for_a_bipartite_graph(kind):
    B = kind([[1, 0, 1], [0, 1, 0]])
    G = apply(remedies(B, ValueError)[-1], B)
    assert sorted(G.edges) == [(0, 2), (0, 4), (1, 3)]
    assert [side for _, side in G.nodes(data="bipartite")] == [0, 0, 1, 1, 1]


def test_a_square_table_of_two_sides_gets_that_call_too():
    B = pd.crosstab(["ann", "ann", "bob"], ["x", "y", "y"])
    assert sorted(apply(remedies(B, ValueError)[-1], B).edges) == [(0, 2), (0, 3), (1, 3)]


@pytest.mark.parametrize("kind", [set, list, tuple])
def test_a_list_of_hyperedges_gets_a_remedy(kind):
    hyperedges = [kind("abc"), kind("bc"), kind("cde")]
    G = apply(remedies(hyperedges, TypeError)[0], hyperedges, itertools=itertools)
    assert dict(G.degree) == {"a": 2, "b": 3, "c": 5, "d": 2, "e": 2}


def test_a_list_of_weighted_edges_gets_a_remedy():
    triples = [("a", "b", 2.5)]
    assert list(apply(remedies(triples, TypeError)[1], triples).edges(data="weight")) == triples


def test_an_array_of_edges_gets_a_remedy():
    pairs = np.array(nx.path_graph(5).edges)
    assert edges(apply(remedies(pairs, ValueError)[-1], pairs)) == edges(nx.path_graph(5))


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("igraph", r"graph of igraph.*G.to_networkx\(\)"),
        ("networkit.graph", r"graph of networkit.*nk2nx\(G\)"),
        ("rustworkx", "not rustworkx.Graph"),
    ],
)
def test_another_library_is_named(module, message):
    G = type("Graph", (), {"__module__": module})()
    with pytest.raises(TypeError, match=message):
        read_graph(G, "weight")
    with pytest.raises(TypeError, match=message):
        nx_neo.set_community_attributes(G, [])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("igraph", "igraph.Graph.from_networkx(G)"),
        ("networkit", "networkit.nxadapter.nx2nk(G, 'weight')"),
    ],
)
def test_the_call_that_is_named_converts_the_graph(name, convert):
    modules = {name: pytest.importorskip(name)}
    G = apply(convert, nx.karate_club_graph(), **modules)
    assert edges(apply(remedies(G, TypeError)[0], G, **modules)) == edges(nx.karate_club_graph())
