import copy
import io
import itertools
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from pictures import caves, collections, color_at, legend, pixels, texts
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from nx_neo import draw_clusters, draw_communities, draw_overview
from nx_neo._plot.colors import OUTLIER, colors_of_ids, palette

POINTS = [(0, 0), (1, 1), (2, 0), (3, 1)]
COVER = [{0, 1}, {1, 2}]


def draw_path(communities=COVER, **options):
    return draw_communities(nx.path_graph(4), communities, dict(enumerate(POINTS)), **options)


def draw_points(communities=COVER, **options):
    return draw_clusters(POINTS, communities, **options)


either = pytest.mark.parametrize("draw", [draw_path, draw_points])


@either
def test_members_are_plain_shared_nodes_pies_and_outliers_grey(draw):
    ax = draw(colors=["red", "blue"], node_size=900)
    image = pixels(ax)
    expected = [("red", "red"), ("red", "blue"), ("blue", "blue"), (OUTLIER, OUTLIER)]
    for point, halves in zip(POINTS, expected, strict=True):
        x, y = ax.transData.transform(point).astype(int)
        np.testing.assert_allclose(image[y, [x - 12, x + 12]], list(map(to_rgb, halves)), atol=0.01)


def test_pies_of_many_slices_keep_their_own_colours():
    colors = ["red", "lime", "blue", "yellow"]
    ax = draw_points([{0, 1}, {0}, {0, 1}, {1}], colors=colors, node_size=900)
    image = pixels(ax)
    for point, own in [(POINTS[0], [0, 1, 2]), (POINTS[1], [0, 2, 3])]:
        x, y = ax.transData.transform(point).astype(int)
        seen = image[[y + 6, y - 12, y + 6], [x - 10, x, x + 10]]
        np.testing.assert_allclose(seen, [to_rgb(colors[j]) for j in own], atol=0.01)


def test_edges_inside_a_community_take_its_colour():
    G = nx.MultiGraph([(0, 1), (0, 1), (1, 1), (1, 2), (2, 3)])
    ax = draw_communities(G, COVER, colors=["red", "blue"])
    (lines,) = (c for c in ax.collections if isinstance(c, LineCollection))
    assert lines.get_colors()[:, :3].tolist() == [[1, 0, 0], [0, 0, 1], [0.45] * 3]


@either
def test_draws_only_into_the_given_axes(draw, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: pytest.fail("show was called"))
    figure, (left, right) = plt.subplots(1, 2)
    assert draw(ax=left) is left
    assert left.collections
    assert not right.collections
    assert plt.gca() is right
    assert plt.get_fignums() == [figure.number]
    assert draw() is right


def test_input_is_not_changed():
    G, communities = caves(3, 4)
    pos = {node: np.array([i, i % 3]) for i, node in enumerate(G)}
    before = copy.deepcopy((G, communities, pos))
    draw_communities(G, communities)
    draw_communities(G, communities, pos)
    assert nx.utils.graphs_equal(G, before[0])
    np.testing.assert_equal((communities, pos), before[1:])


@either
def test_legend(draw):
    ax = draw(SimpleNamespace(communities=COVER), names=["a", "b"])
    assert texts(ax.get_legend().get_texts()) == ["a (2)", "b (2)", "shared (1)", "outliers (1)"]
    assert draw(ax=plt.subplots()[1], legend=False).get_legend() is None


@pytest.mark.parametrize("k", [2, 20, 30])
@pytest.mark.parametrize("own_axes", [True, False])
def test_legend_fits_the_axes_and_hides_no_node(k, own_axes):
    ax = draw_communities(*caves(k, 6), ax=plt.subplots()[1] if own_axes else None)
    pixels(ax)
    box = ax.get_legend().get_window_extent()
    nodes = ax.transData.transform(np.vstack([c.get_offsets() for c in ax.collections[1:]]))
    assert ax.bbox.count_contains(box.corners()) == 4
    assert ax.bbox.count_contains(nodes) == len(nodes)
    assert nodes[:, 0].max() < box.x0


def test_many_communities_are_tagged_and_the_legend_is_cut():
    ax = draw_communities(*caves(30, 5), names=[f"c{j}" for j in range(30)])
    assert texts(ax.texts)[:30] == [str(j) for j in range(30)]
    assert texts(ax.get_legend().get_texts())[19:21] == ["19: c19 (6)", "and 10 more"]


def test_legend_lists_twenty_communities_of_a_small_graph():
    ax = draw_communities(nx.path_graph(22), [{j, j + 1} for j in range(20)])
    assert texts(ax.get_legend().get_texts())[19:] == [
        "community 19 (2)",
        "shared (19)",
        "outliers (1)",
    ]


def test_colours_are_distinct_and_none_is_grey():
    rgb = palette(200, None)[:, :3]
    assert pdist(rgb[:20]).min() > 0.15
    assert pdist(rgb).min() > 0
    assert np.ptp(rgb, axis=1).min() > 0.2


def test_an_id_alone_decides_the_colour():
    ids = [3, 2**62, 25, 3]
    np.testing.assert_array_equal(colors_of_ids(ids), [colors_of_ids([i])[0] for i in ids])
    np.testing.assert_array_equal(colors_of_ids(ids)[[0, 2]], palette(26, None)[[3, 25]])
    ax = draw_path(ids=np.array([700, 4]), node_size=900, with_labels=False)
    np.testing.assert_allclose(color_at(ax, POINTS[0]), colors_of_ids([700])[0, :3], atol=0.01)


@pytest.mark.parametrize("draw", [draw_communities, draw_overview])
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ids": [0]}, ValueError, "ids must have 2 items"),
        ({"ids": [0, -1]}, ValueError, "ids must hold integers from 0 .* not -1"),
        ({"ids": [0, 1.0]}, TypeError, "ids must hold integers, not 1.0"),
        ({"ids": {0: 1, 1: 2}}, TypeError, "ids must be a list"),
        ({"ids": [0, 1], "colors": ["red", "blue"]}, ValueError, "colors and ids"),
    ],
)
def test_bad_ids(draw, options, error, message):
    with pytest.raises(error, match=message):
        draw(nx.path_graph(4), COVER, **options)
    assert not plt.get_fignums()


@pytest.mark.parametrize("k", [4, 12])
def test_a_large_graph_names_its_leading_and_shared_nodes(k):
    G = nx.disjoint_union_all([nx.star_graph(40)] * k)
    communities = [{f"node {41 * j + i}" for i in range(41)} for j in range(k)]
    communities[1].add("node 40")
    ax = draw_communities(nx.relabel_nodes(G, "node {}".format), communities)
    pixels(ax)
    assert {"node 40", *(f"node {41 * j}" for j in range(k))} <= set(texts(ax.texts))
    assert len(ax.texts) <= 40 + k
    boxes = [plt.Text.get_window_extent(text).padded(-2) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_a_dense_graph_shows_a_sample_of_its_edges_and_says_so():
    G = nx.complete_graph(250)
    G.add_edge(0, "leaf")
    pos = {v: (i, i % 7) for i, v in enumerate(G)}
    ax = draw_communities(G, [G], pos)
    segments = np.array(collections(ax, LineCollection)[0].get_segments())
    assert len(segments) == 20_000
    assert segments[..., 0].max() == pos["leaf"][0]
    assert legend(ax)[-1] == "edges (20,000 of 31,126)"


def test_text_stays_text():
    nodes = [r"$\bad{$", "$5 or $6", (0, 1), 1, "1", frozenset()]
    names = [r"$\bad{$", "_hidden"]
    ax = draw_communities(
        nx.path_graph(nodes), [nodes[:3], nodes[2:]], names=names, with_labels=True
    )
    pixels(ax)  # mathtext would raise here
    assert texts(ax.texts) == list(map(str, nodes))
    assert texts(ax.get_legend().get_texts())[:2] == [r"$\bad{$ (3)", "_hidden (4)"]


def name_everything(name):
    """Yield a picture for each way in which a caller's text gets into one."""
    G = nx.Graph([(name, "b")])
    yield draw_communities(G, [G], ax=plt.subplots()[1])
    yield draw_overview(G, [G], plt.subplots()[1])
    yield draw_overview(G, [G], plt.subplots()[1], names=[name])
    yield draw_path(ax=plt.subplots()[1], labels={0: name})
    yield draw_points(ax=plt.subplots()[1], names=[name, "b"])
    G = nx.empty_graph(2)
    nx.set_node_attributes(G, {0: name, 1: "b"}, "bipartite")
    yield draw_communities(G, [G], ax=plt.subplots()[1])


def svg_text(ax):
    file = io.BytesIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file, format="svg")
    return "".join(ElementTree.fromstring(file.getvalue()).itertext())


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("a\0\x1b\t\ud800\uffff", r"a\x00\x1b"),
        ("\udcffé", r"\udcffé"),
        (r"_$\bad{$<&-->", r"_$\bad{$<&-->"),
        ("start" + "x" * 10_000 + "end", "x…x"),
    ],
    ids=["controls", "surrogate", "markup", "long"],
)
def test_any_name_gives_a_well_formed_svg(name, shown):
    for ax in name_everything(name):
        assert shown in svg_text(ax)


def test_column_names_are_made_printable():
    columns = pd.Index(["a\0", "b\ud800"], dtype=object)
    text = svg_text(draw_clusters(pd.DataFrame(POINTS, columns=columns), COVER))
    assert r"a\x00" in text
    assert r"b\ud800" in text


@pytest.mark.parametrize("scale", ["log", "symlog"])
@pytest.mark.parametrize("scale_first", [True, False])
def test_points_fill_logarithmic_axes(scale, scale_first):
    X = np.array([(1e-3, 1), (0.1, 1e2), (10, 1e4), (1e3, 1e6)])
    ax = plt.subplots()[1]
    if scale_first:
        ax.set(xscale=scale, yscale=scale)
    draw_clusters(X, COVER, ax)
    if not scale_first:
        ax.set(xscale=scale, yscale=scale)
    pixels(ax)
    at = ax.transData.transform(X)
    assert ax.bbox.count_contains(at) == 4
    assert (np.ptp(at, axis=0) > 0.4 * ax.bbox.size).all()
    assert not scale_first or at[:, 0].max() < ax.get_legend().get_window_extent().x0


@either
def test_a_logarithmic_axis_cannot_show_zero(draw):
    ax = plt.subplots()[1]
    ax.set_yscale("log")
    with pytest.raises(ValueError, match="from 0 to 1, which an axis of scale 'log' cannot show"):
        draw(ax=ax)


def test_of_colliding_labels_the_hub_keeps_its_own():
    G = nx.Graph([("a long leaf name", "a long hub name"), ("a long hub name", "far")])
    pos = dict(zip(G, [(0, 0), (0.01, 0), (1, 1)], strict=True))
    assert texts(draw_communities(G, [G], pos).texts) == ["a long hub name", "far"]
    plt.close()
    assert len(draw_communities(G, [G], pos, with_labels=True).texts) == 3
    plt.close()
    assert not draw_communities(G, [G], pos, with_labels=False).texts


def test_dataframe_columns_label_the_axes():
    ax = draw_clusters(pd.DataFrame(POINTS, columns=[r"$\bad{$", 7]), COVER)
    pixels(ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"$\bad{$", "7")


def test_sparse_points_look_like_dense_ones():
    dense = pixels(draw_points())
    plt.close()
    np.testing.assert_array_equal(pixels(draw_clusters(csr_array(POINTS), COVER)), dense)


def test_seed_decides_the_picture():
    def picture(**options):
        return pixels(draw_communities(*caves(3, 5), ax=plt.subplots()[1], **options))

    assert np.array_equal(picture(), picture())
    assert not np.array_equal(picture(), picture(seed=1))


@pytest.mark.parametrize(
    ("G", "communities"),
    [
        (nx.empty_graph(1), [{0}]),
        (nx.empty_graph(5), []),
        (nx.path_graph(5), []),
        (nx.path_graph(5), [set(), {1}]),
        (nx.complete_graph(4), [range(4)] * 12),
        (nx.disjoint_union(nx.path_graph(3), nx.cycle_graph(3)), [{0, 5}, {1, 2, 3}]),
        (np.ones((3, 3)), [{0, 1}]),
    ],
)
def test_degenerate_input_shows_every_node(G, communities):
    ax = draw_communities(G, communities)
    pixels(ax)
    at = ax.transData.transform([text.xy for text in ax.texts])
    assert ax.bbox.count_contains(np.unique(at.round(), axis=0)) == len(G)


@either
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"communities": [{0, 9}]}, ValueError, r"communities\[0\] holds 9"),
        ({"communities": [0, 0, 1, 1]}, TypeError, r"communities\[0\]"),
        ({"names": ["a"]}, ValueError, "names must have 2 items"),
        ({"names": "ab"}, TypeError, "names must be a list"),
        ({"colors": ["red", "blurple"]}, ValueError, "colors .* 'blurple'"),
        ({"node_size": 0}, ValueError, "node_size .* 0"),
        ({"node_size": "big"}, ValueError, "node_size .* 'big'"),
        ({"node_size": None}, TypeError, "node_size must be one number"),
        ({"ax": "left"}, TypeError, "ax must be"),
    ],
)
def test_bad_options_open_no_figure(draw, options, error, message):
    with pytest.raises(error, match=message):
        draw(**options)
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"pos": {0: (0, 0)}}, ValueError, "pos lacks node 1"),
        ({"pos": {0: (0, 0), 1: (0, np.nan)}}, ValueError, r"pos\[1\]"),
        ({"pos": {0: (0, 0, 0), 1: (1, 1, 1)}}, ValueError, r"pos\[0\]"),
        ({"pos": [(0, 0), (1, 1)]}, TypeError, "pos must be a dict"),
        ({"with_labels": "yes"}, ValueError, "with_labels .* 'yes'"),
    ],
)
def test_bad_graph_options(options, error, message):
    with pytest.raises(error, match=message):
        draw_communities(nx.path_graph(2), [{0}], **options)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (np.ones((4, 1)), ValueError, r"d ≥ 2, not \(4, 1\)"),
        (csr_array([[0, 0, np.nan]]), ValueError, "nan"),
        (np.ones(2), ValueError, r"shape is \(2,\)"),
        (np.ones((0, 2)), ValueError, r"shape is \(0, 2\)"),
        ([[0, 0], [np.inf, 0]], ValueError, r"X\[1, 0\] is inf"),
        ([["a", "b"]], TypeError, r"X\[0, 0\] is 'a', but every entry must be a real number"),
    ],
)
def test_bad_points(X, error, message):
    with pytest.raises(error, match=message):
        draw_clusters(X, [{0}])


@either
def test_missing_matplotlib_says_what_to_install(draw, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        draw()


@pytest.mark.parametrize("role", ["outlier", "member", "shared"])
@pytest.mark.parametrize(("k", "size"), [(4, 10), (12, 40), (60, 12)])
def test_the_main_hub_is_labelled(role, k, size):
    G, communities = caves(k, size)
    G.add_edges_from(("hub", v) for v in range(k * size) if v % 2 or v >= (k - 1) * size)
    for community in communities[k - {"outlier": 0, "member": 1, "shared": 3}[role] :]:
        community.add("hub")
    assert "hub" in texts(draw_communities(G, communities).texts)
