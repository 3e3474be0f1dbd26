"""Negative edges neither pull nodes together nor look like positive ones."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_hex
from matplotlib.quiver import Quiver
from numpy.testing import assert_array_equal
from pictures import collections, legend

from nx_neo import community_layout, draw_communities, draw_overview
from nx_neo._plot.colors import NEGATIVE

FRIENDS = nx.caveman_graph(3, 5)
FRIENDS.add_edge(0, 5)
CAMPS = [set(range(start, start + 5)) for start in (0, 5, 10)]
FOES = [(1, 11), (2, 12), (3, 13)]
G = FRIENDS.copy()
G.add_edges_from(FOES, weight=-2)


def red_and_dashed(ax):
    """The ends of those lines."""
    found = []
    for lines in collections(ax, LineCollection):
        colors, dashes = lines.get_edgecolor(), lines.get_linestyle()
        for i, segment in enumerate(lines.get_segments()):
            red = to_hex(colors[i % len(colors)]) == NEGATIVE
            assert red == (dashes[i % len(dashes)][1] is not None)
            found += [segment[[0, -1]]] * red
    return found


@pytest.mark.parametrize("form", [nx.Graph, nx.MultiGraph, nx.to_numpy_array, nx.adjacency_matrix])
def test_negative_edges_are_dashed_and_move_no_node(form):
    pos = community_layout(form(G), CAMPS)
    assert_array_equal(list(pos.values()), list(community_layout(FRIENDS, CAMPS).values()))
    ax = draw_communities(form(G), CAMPS, pos)
    assert_array_equal(red_and_dashed(ax), [(pos[u], pos[v]) for u, v in FOES])
    assert legend(ax)[-1] == "negative edges"


@pytest.mark.parametrize(("weight", "count"), [(None, 0), ("mood", 1)])
def test_weight_names_the_attribute_with_the_signs(weight, count):
    H = G.copy()
    H.edges[0, 5]["mood"] = -1
    nx.set_edge_attributes(H, dict.fromkeys(FOES, 1), "mood")
    assert len(red_and_dashed(draw_communities(H, CAMPS, weight=weight))) == count


def test_weights_that_are_no_numbers_matter_only_beside_negative_ones():
    H = FRIENDS.copy()
    nx.set_edge_attributes(H, {(0, 1): "heavy", (0, 2): np.nan, (0, 3): 0}, "weight")
    (lines,) = collections(draw_communities(H, CAMPS), LineCollection)
    assert len(lines.get_segments()) == len(H.edges)
    H.add_edges_from(FOES, weight=-1)
    with pytest.raises(TypeError, match=r"weight='heavy'.*weight=None"):
        draw_communities(H, CAMPS)


def test_a_focus_shows_its_foes():
    assert len(red_and_dashed(draw_communities(G, CAMPS, focus=2))) == len(FOES)


def test_the_arrowhead_of_a_negative_arc_is_red():
    H = nx.DiGraph([(0, 1), (1, 2, {"weight": -1})])
    (arrows,) = collections(draw_communities(H, [{0, 1}, {2}]), Quiver)
    assert [to_hex(color) == NEGATIVE for color in arrows.get_facecolor()] == [False, True]


def test_a_negative_tie_is_dashed_and_moves_no_disc():
    ax = draw_overview(FRIENDS, CAMPS)
    centers = collections(ax, EllipseCollection)[0].get_offsets()
    ax.clear()
    draw_overview(G, CAMPS, ax)
    assert_array_equal(collections(ax, EllipseCollection)[0].get_offsets(), centers)
    np.testing.assert_allclose(red_and_dashed(ax), [centers[[0, 2]]], atol=1e-12)
    assert {"negative, of net weight -6", "edges only, of weight 1"} <= set(legend(ax))


def test_foes_can_outweigh_shared_nodes():
    H = nx.Graph()
    H.add_edges_from(combinations(range(6), 2), weight=-1)
    ax = draw_overview(H, [range(4), range(2, 6)])
    assert "negative, of net weight -13" in legend(ax)
