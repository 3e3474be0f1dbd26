import itertools

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgb
from pictures import caves, collections, color_at, legend, pixels, texts
from scipy.spatial.distance import cdist

from nx_neo import draw_overview
from nx_neo._input.communities import indicator
from nx_neo._plot.colors import MINOR, colors_of_ids, palette
from nx_neo._plot.ties import Ties


def centers(ax):
    (discs,) = collections(ax, EllipseCollection)
    return np.asarray(discs.get_offsets())


def lines(ax):
    """The colour and width of each line, by the ranks in size of the discs that it joins."""
    (drawn,) = collections(ax, LineCollection)
    ends = [cdist(path[[0, -1]], centers(ax)).argmin(axis=1) for path in drawn.get_segments()]
    styles = zip(map(to_rgb, drawn.get_colors()), drawn.get_linewidths(), strict=True)
    return dict(zip((tuple(sorted(pair)) for pair in ends), styles, strict=True))


def words(ax):
    return " ".join(texts(ax.texts)).replace(",", "").split()


def test_area_shows_members_and_colour_the_index():
    communities = [range(10), [], range(10, 50)]
    ax = draw_overview(nx.empty_graph(50), communities, max_labels=0)
    image, colors = pixels(ax), palette(3, None)[:, :3]
    area = [np.isclose(image, color, atol=0.005).all(axis=2).sum() for color in colors]
    assert area[2] / area[0] == pytest.approx(4, rel=0.03)
    assert area[1] == 0
    assert legend(ax) == ["communities (2), of size 10 to 40"]


def test_lines_tell_shared_nodes_from_edges_only():
    G = nx.path_graph(12)
    ax = draw_overview(G, [range(5), range(4, 8), range(8, 11), {11}], weight=None)
    drawn = lines(ax)
    assert set(drawn) == {(0, 1), (1, 2), (2, 3)}
    key = dict(zip(legend(ax), ax.get_legend().get_lines(), strict=True))
    assert drawn[0, 1][0] == to_rgb(key["1 shared node"].get_color())
    assert drawn[1, 2][0] == to_rgb(key["edges only, of weight 1"].get_color())
    assert drawn[0, 1][1] > drawn[1, 2][1]


def test_the_legend_gives_the_scale_of_the_lines():
    ax = draw_overview(nx.path_graph(40), [range(20), range(11, 30), range(28, 40)])
    key = dict(zip(legend(ax), ax.get_legend().get_lines(), strict=True))
    assert key["9 shared nodes"].get_linewidth() == lines(ax)[0, 1][1]
    assert key["2 shared nodes"].get_linewidth() == lines(ax)[1, 2][1]


def test_the_scale_is_in_the_weights_of_the_graph():
    G = nx.Graph([(0, 1, {"weight": 1500}), (1, 2, {"weight": 0.25})])
    assert legend(draw_overview(G, [{0}, {1}, {2}]))[-2:] == [
        "edges only, of weight 1,500",
        "edges only, of weight 0.25",
    ]


def test_with_ids_the_smallest_community_keeps_its_colour_too():
    ax = draw_overview(*caves(30, 3), ids=range(100, 130), max_labels=0)
    np.testing.assert_allclose(
        color_at(ax, centers(ax)[-1]), colors_of_ids([129])[0, :3], atol=0.01
    )


def test_labels_name_the_members_with_most_weight_inside():
    G = nx.Graph(["ab", "ac", "ad", "bc"])
    G.add_edge("c", "d", weight=9)
    G.add_edge("b", "outside", weight=99)
    assert words(draw_overview(G, [set("abcd")])) == ["#0", "c", "d"]
    assert words(draw_overview(G, [set("abcd")], plt.subplots()[1], weight=None)) == [
        "#0",
        "a",
        "c",
    ]


def test_communities_of_the_same_hubs_get_different_labels():
    G = nx.complete_multipartite_graph(1, 1, 4)
    assert words(draw_overview(G, [{0, 1, 2, 3}, {0, 1, 4, 5}])) == ["#0", "0", "1", "#1", "4", "5"]


def test_only_the_largest_are_labelled_and_given_colours_all_count():
    G, communities = caves(30, 3)
    communities[25] |= {"leaf"}
    ax = draw_overview(G, communities, names=[f"c{j}" for j in range(30)], max_labels=2)
    assert words(ax) == ["#25", "c25", "#0", "c0"]
    np.testing.assert_allclose(color_at(ax, centers(ax)[-1]), MINOR[:3], atol=0.01)
    ax = draw_overview(G, communities, plt.subplots()[1], colors=["red"] * 30, legend=False)
    assert color_at(ax, centers(ax)[-1]) == (1, 0, 0)
    assert ax.get_legend() is None


def test_thousands_of_communities_stay_readable():
    ax = draw_overview(*caves(2000, 3))  # the first twenty are neighbours
    pixels(ax)
    assert ax.bbox.count_contains(ax.transData.transform(centers(ax))) == 2000
    assert 25 < len(lines(ax)) < 500
    boxes = [plt.Text.get_window_extent(text) for text in ax.texts]
    assert len(boxes) >= 15
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_a_hub_of_every_community_does_not_tie_every_pair():
    G = nx.windmill_graph(3000, 3)
    membership = indicator([{0, 2 * j + 1, 2 * j + 2} for j in range(3000)], G)
    ties = Ties.of(nx.to_scipy_sparse_array(G, dtype=float), membership, np.zeros(3000), True)
    assert ties.sizes.tolist() == [3] * 3000
    assert 0 < ties.strength.nnz < 3000**2 / 20


@pytest.mark.parametrize(
    ("G", "communities", "count"),
    [
        (nx.empty_graph(1), [{0}], 1),
        (nx.path_graph(3), [], 0),
        (nx.path_graph(3), [set()], 0),
        (nx.empty_graph(3), [{0, 1}, {1, 2}], 2),
        (nx.complete_graph(4), [range(4)] * 12, 12),
        (nx.MultiDiGraph([(0, 1), (0, 1), (1, 1), (2, 1)]), [{0}, {1, 2}], 2),
        (nx.path_graph(9).subgraph([0, 1]), [range(4), range(4, 9)], 1),
        (np.triu(np.ones((3, 3))), [{0, 1}, {2}], 2),
    ],
)
def test_degenerate_input_has_a_disc_for_each_community(G, communities, count):
    ax = draw_overview(G, communities)
    pixels(ax)
    assert sum(len(c.get_offsets()) for c in collections(ax, EllipseCollection)) == count


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_labels": -1}, ValueError, "max_labels .* at least 0"),
        ({"names": ["a", "b"]}, ValueError, "names must have 1 items"),
        ({"ax": 1}, TypeError, "ax must be"),
    ],
)
def test_bad_options_open_no_figure(options, error, message):
    with pytest.raises(error, match=message):
        draw_overview(nx.path_graph(2), [{0}], **options)
    assert not plt.get_fignums()
