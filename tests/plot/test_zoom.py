"""Parts of a graph, chosen labels and sizes, direction and sides."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.collections import PathCollection
from matplotlib.quiver import Quiver
from pictures import caves, collections, color_at, legend, pixels, texts
from scipy.spatial.distance import pdist

from nx_neo import Cover, draw_communities
from nx_neo._plot.colors import OTHER, colors_of_ids, pale, palette

PATH = nx.path_graph(4)
POS = {0: (0, 0), 1: (1, 1), 2: (2, 0), 3: (3, 1)}
COVER = [{0, 1}, {1, 2}]


def test_focus_shows_members_and_their_neighbours_only():
    G, communities = nx.path_graph(12), [range(3), range(3, 6), range(6, 9), range(9, 12)]
    pos = {v: (v, v % 2) for v in range(5, 10)}
    ax = draw_communities(G, communities, pos, focus=2, node_size=900, with_labels=False)
    assert legend(ax) == ["community 2 (3)", "community 1 (1 of 3)", "community 3 (1 of 3)"]
    colors = palette(4, None)[:, :3]
    np.testing.assert_allclose(color_at(ax, pos[7]), colors[2], atol=0.01)
    assert (color_at(ax, pos[5]) > colors[1]).all()
    plt.close()
    ax = draw_communities(G, communities, focus=[-1, np.int64(0), 3])
    assert texts(ax.texts) == list(map(str, [0, 1, 2, 3, 8, 9, 10, 11]))
    assert legend(ax)[:2] == ["community 3 (3)", "community 0 (3)"]


def test_the_surroundings_of_a_hub_are_limited_to_the_best_linked():
    G = nx.star_graph(500)
    G.add_edge(1, 500)
    ax = draw_communities(G, [{0, 1}] + [{0, v} for v in range(2, 501)], focus=0, labels=[500])
    assert len(np.unique(np.vstack([c.get_offsets() for c in ax.collections[1:]]), axis=0)) == 52
    assert "500" in texts(ax.texts)
    assert len(legend(ax)) == 1 + 8 + 2
    assert legend(ax)[-2:] == ["in other communities (43)", "shared (1)"]
    hub = ax.collections[-1].get_facecolors()
    assert len(hub) == 1 + 8 + 1 + 1  # the last is the rim
    assert tuple(hub[-2]) == OTHER


def test_neighbours_of_a_focus_differ_in_colour_unless_ids_decide():
    G, alike = nx.star_graph(8), [20 + 144 * j for j in range(9)]  # hues within 3%
    communities = [set() for _ in range(alike[-1] + 1)]
    for node, j in enumerate(alike):
        communities[j] = {node}

    def colors(**options):
        ax = draw_communities(G, communities, ax=plt.subplots()[1], focus=20, **options)
        return np.array([line.get_color()[:3] for line in ax.get_legend().get_lines()])

    assert pdist(colors()).min() > 0.2
    np.testing.assert_allclose(
        colors(ids=range(len(communities)))[1:], pale(colors_of_ids(alike[1:]))[:, :3]
    )


def test_a_large_focus_labels_its_leading_members():
    G = nx.wheel_graph(150)
    labels = texts(draw_communities(G, [G], focus=0).texts)
    assert "0" in labels
    assert len(labels) <= 25


@pytest.mark.parametrize("as_cover", [False, True])
@pytest.mark.parametrize("copy", [False, True])
def test_a_subgraph_keeps_the_numbers_and_colours_of_the_whole(as_cover, copy):
    G, communities = caves(6, 4)
    part = G.subgraph(range(14, 20))
    pos = {v: (v, v % 2) for v in G if v in part}
    ax = draw_communities(
        part.copy() if copy else part,
        Cover(communities, G) if as_cover else communities,
        pos,
        labels=[19, 0],
        node_size=dict.fromkeys(G, 900),
    )
    assert legend(ax) == ["community 4 (4 of 5)", "community 3 (3 of 5)", "shared (1)"]
    assert texts(ax.texts) == ["19"]
    np.testing.assert_allclose(color_at(ax, pos[18]), palette(6, None)[4, :3], atol=0.01)


def test_a_cover_of_other_nodes_is_refused_but_a_subgraph_of_outliers_is_not():
    G = nx.path_graph(6)
    with pytest.raises(ValueError, match=r"holds '0'.*name the nodes alike"):
        draw_communities(G, [{"0"}, {"1"}])
    ax = draw_communities(G.subgraph([3, 4, 5]).copy(), Cover([{0, 1}], G))
    assert legend(ax) == ["outliers (3)"]
    ax = draw_communities(G.subgraph([1, 4, 5]), [{0, 1}], ax=plt.subplots()[1])
    assert legend(ax) == ["community 0 (1 of 2)", "outliers (2)"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"labels": [7, 0]}, ["0", "7"]),
        ({"labels": {7: "seven", "leaf": 1}}, ["seven", "1"]),
        ({"labels": pd.Series({7: "seven"})}, ["seven"]),
        ({"labels": [7], "with_labels": False}, []),
        ({"labels": []}, []),
    ],
)
def test_labels_for_chosen_nodes_of_a_large_graph(options, expected):
    assert texts(draw_communities(*caves(4, 30), **options).texts) == expected


def test_labels_move_aside_for_each_other():
    G = nx.empty_graph(["a long first name", "a long second name", "far"])
    ax = draw_communities(G, [G], dict(zip(G, [(0.5, 0), (0.57, 0), (1, 1)], strict=True)))
    pixels(ax)
    first, second, _ = (text.get_window_extent() for text in ax.texts)
    assert not first.overlaps(second)


SIZES = [100, 400, 0, 900]


@pytest.mark.parametrize(
    "sizes",
    [SIZES, np.array(SIZES), dict(enumerate(SIZES)), pd.Series(SIZES)[::-1]],
    ids=lambda sizes: type(sizes).__name__,
)
def test_a_size_for_each_node(sizes):
    ax = draw_communities(PATH, COVER, POS, node_size=sizes)
    drawn = {
        int(x): size
        for discs in collections(ax, PathCollection)
        for (x, _), size in zip(discs.get_offsets(), discs.get_sizes(), strict=True)
    }
    assert drawn == dict(enumerate(SIZES))


@pytest.mark.parametrize(
    "convert", [nx.DiGraph, nx.MultiDiGraph, nx.to_numpy_array, nx.to_pandas_adjacency]
)
def test_arrowheads_point_along_the_arcs(convert):
    G = nx.DiGraph([(0, 1), (2, 1), (2, 3), (3, 2), (3, 3)])
    ax = draw_communities(convert(G), COVER, POS)
    pixels(ax)
    (arrows,) = collections(ax, Quiver)
    drawn = np.column_stack([arrows.X // 1, np.sign(arrows.U), np.sign(arrows.V)])
    assert drawn.tolist() == [[0, 1, 1], [1, -1, 1], [2, 1, 1], [2, -1, -1]]


@pytest.mark.parametrize("G", [PATH, nx.to_numpy_array(PATH), nx.empty_graph(4, nx.DiGraph)])
def test_no_arrowheads_without_arcs(G):
    assert not collections(draw_communities(G, COVER), Quiver)


@pytest.mark.parametrize("sides", [(0, 1), (False, True), ("actor", "film")])
def test_the_second_side_is_drawn_as_squares(sides):
    G = nx.empty_graph(4)
    nx.set_node_attributes(G, {v: sides[v > 0] for v in range(3)}, "bipartite")
    ax = draw_communities(G, COVER, POS, colors=["red", "blue"], node_size=3600, with_labels=False)
    corners = [color_at(ax, POS[v], (x, -33)) for v, x in [(0, 33), (1, -33), (1, 33), (2, 33)]]
    assert corners == [(1, 1, 1), (1, 0, 0), (0, 0, 1), (0, 0, 1)]
    names = sides if isinstance(sides[0], str) else (0, 1)
    assert legend(ax)[-2:] == [f"side {names[0]} (1)", f"side {names[1]} (2)"]


def test_three_values_are_no_sides():
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {0: 0, 1: 1, 2: 2}, "bipartite")
    assert legend(draw_communities(G, [G])) == ["community 0 (3)"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"focus": 3}, ValueError, "focus holds 3, but there are 3"),
        ({"focus": 2}, ValueError, "focus holds 2, but that community has no member"),
        ({"focus": []}, ValueError, "focus is empty"),
        ({"focus": "Valjean"}, TypeError, "focus must be a community's index"),
        ({"focus": True}, TypeError, "focus must be a community's index"),
        ({"labels": True}, TypeError, "labels must be a list of nodes"),
        ({"labels": ["0"]}, ValueError, "labels holds '0'"),
        ({"node_size": [1, 2]}, ValueError, "node_size must have 4 items"),
        ({"node_size": {0: 1}}, ValueError, "node_size lacks node 1"),
        ({"node_size": [1, 1, -1, 1]}, ValueError, "node_size of 2 .* at least 0"),
        ({"node_size": [1, np.nan, 1, 1]}, ValueError, "node_size of 1 .* finite"),
        ({"node_size": PATH.degree}, TypeError, "node_size must be .* a dict by node"),
    ],
)
def test_bad_options_open_no_figure(options, error, message):
    with pytest.raises(error, match=message):
        draw_communities(PATH, [*COVER, set()], **options)
    assert not plt.get_fignums()
