import copy
import io
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_rgba
from pictures import color_at, texts

from nx_neo import draw_flow, track_communities
from nx_neo._plot.colors import colors_of_ids


def blocks(*cuts):
    return [set(range(start, stop)) for start, stop in pairwise(cuts)]


# Listed by size, which would tangle them.
STORY = track_communities(
    sorted(cover, key=len)
    for cover in [
        blocks(0, 30, 40, 60, 90),
        blocks(0, 18, 30, 60, 90),
        blocks(0, 18, 60, 70, 90),
        blocks(0, 60, 70, 90, 95),
    ]
)


def boxes(ax):
    """The bars, in the order of their sorted nodes."""
    return [path.get_extents() for path in ax.collections[1].get_paths()]


def ends(ax):
    """For each ribbon: its column, its top and bottom at the start, and the same at the end."""
    outlines = (path.vertices for path in ax.collections[0].get_paths())
    return [(int(v[0, 0]), v[0, 1], v[7, 1], v[3, 1], v[4, 1]) for v in outlines]


def test_bars_have_their_size_and_the_colour_of_their_stream():
    ax = draw_flow(STORY, colors={1: "black"})
    for node, box in zip(sorted(STORY), boxes(ax), strict=True):
        stream, middle = STORY.nodes[node]["stream"], box.get_points().mean(axis=0)
        assert (middle[0], box.height) == pytest.approx((node[0], STORY.nodes[node]["members"]))
        color = to_rgba("black") if stream == 1 else colors_of_ids([stream])[0]
        assert color_at(ax, middle) == pytest.approx(tuple(color[:3]), abs=0.01)
    assert not any(a.overlaps(b) for a, b in combinations(boxes(ax), 2))


def test_ribbons_have_their_weight_and_do_not_cross_without_need():
    ribbons = ends(draw_flow(STORY))
    weights = sorted(weight for _, _, weight in STORY.edges(data="weight"))
    assert sorted(low - top for _, top, low, _, _ in ribbons) == pytest.approx(weights)
    for a, b in combinations(ribbons, 2):
        assert a[0] != b[0] or (a[1] < b[1]) == (a[3] < b[3])


def test_ribbons_of_overlapping_parts_stay_on_their_bar():
    ax = draw_flow(track_communities([[range(10)], [range(7), range(3, 10), range(4, 6)]]))
    whole, starts = boxes(ax)[0], np.array(ends(ax))[:, 1:3]
    assert (starts.min(), starts.max()) == pytest.approx((whole.y0, whole.y1))


@pytest.mark.parametrize("between", [[], blocks(0, 30), [{*range(30), *range(50, 90)}]])
def test_a_dotted_line_bridges_a_gap_and_passes_no_bar(between):
    cover = blocks(0, 30, 50, 90)
    tracked = track_communities([cover, between, between, cover], gap=2)
    ax = draw_flow(tracked, colors={1: "black"})
    bars, dotted = dict(zip(sorted(tracked), boxes(ax), strict=True)), ax.collections[2]
    (black,) = np.flatnonzero((dotted.get_edgecolor() == to_rgba("black")).all(axis=1))
    start, *waypoints, end = dotted.get_paths()[black].vertices[::3]
    assert bars[0, 1].contains(*start)
    assert bars[3, 1].contains(*end)
    assert [x for x, _ in waypoints] == [1, 2]
    assert not any(box.contains(*point) for box in bars.values() for point in waypoints)
    assert len(ends(ax)) == sum(v[0] == u[0] + 1 for u, v in tracked.edges)
    assert [text for text in texts(ax.texts) if text.startswith("#1")] == ["#1 (20)"] * 2


def test_only_the_largest_streams_are_drawn_and_labelled():
    cover = blocks(*np.cumsum(range(31)))
    ax = draw_flow(track_communities([cover, cover]), max_streams=5, max_labels=2)
    assert sorted(round(box.height) for box in boxes(ax)) == sorted([*range(26, 31)] * 2)
    assert texts(ax.texts) == ["#29 (30)", "#29 (30)", "#28 (29)", "#28 (29)"]
    assert ax.get_xlabel() == "The largest 5 of 30 streams"


def test_labels_stay_apart_and_on_the_figure():
    cover = blocks(*range(0, 300, 3))
    names = dict.fromkeys(range(99), "a rather long name")
    ax = draw_flow(track_communities([cover] * 3), names=names, max_labels=99, max_streams=99)
    ax.figure.canvas.draw()
    extents = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert 20 < len(extents) < 198
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    assert all(ax.figure.bbox.count_contains(box.corners()) == 4 for box in extents)


def test_names_and_times_stay_text():
    tracked = track_communities([[{1, 2}], [{1, 2}]])
    ax = draw_flow(tracked, times=[r"$\bad$", 2024], names={0: r"$\worse$", (1, 0): "a\0"})
    ax.figure.savefig(io.BytesIO(), format="svg")
    assert texts(ax.texts) == [r"$\worse$ (2)", r"a\x00 (2)"]
    assert texts(ax.get_xticklabels()) == [r"$\bad$", "2024"]


def test_a_part_is_drawn_in_its_own_columns_and_is_not_changed():
    part = STORY.subgraph(node for node in STORY if node[0] > 1).copy()
    before, (_, ax) = copy.deepcopy(part), plt.subplots()
    assert draw_flow(part, ax, times=list("abcd")) is ax
    assert texts(ax.get_xticklabels()) == ["c", "d"]
    assert nx.utils.graphs_equal(part, before)


@pytest.mark.parametrize(
    ("covers", "bars"), [([], 0), ([[set()]], 0), ([[{1}]], 1), ([[{1}], [], [{1}, set()]], 2)]
)
def test_sequences_with_little_in_them(covers, bars):
    ax = draw_flow(track_communities(covers))
    ax.figure.canvas.draw()
    assert sum(len(marks.get_paths()) for marks in ax.collections) == bars


def with_edge(u, v, **data):
    return nx.compose(STORY, nx.DiGraph([(u, v, data)]))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"tracked": [[{1}]]}, TypeError, r"track_communities\(covers\) returns, not list"),
        ({"tracked": nx.DiGraph([(0, 1)])}, ValueError, "has the node 0"),
        ({"tracked": with_edge((3, 0), (4, 0))}, TypeError, r"stream of \(4, 0\)"),
        ({"tracked": with_edge((2, 0), (0, 0))}, ValueError, "from one cover to a later one"),
        ({"tracked": with_edge((0, 0), (2, 0))}, TypeError, r"weight of \(\(0, 0\), \(2, 0"),
        ({"tracked": with_edge((0, 0), (1, 0), weight=0)}, ValueError, r"weight of \(\(0, 0\), "),
        ({"ax": "left"}, TypeError, "ax must be"),
        ({"times": [1, 2]}, ValueError, "times must have 4 items"),
        ({"times": "abcd"}, TypeError, "times must be a list"),
        ({"names": ["a"]}, TypeError, "names must be a dict by stream"),
        ({"colors": {0: "reddish"}}, ValueError, "'reddish'"),
        ({"max_streams": 0}, ValueError, "max_streams"),
    ],
)
def test_bad_input_gets_its_cause_before_a_figure_opens(change, error, message):
    with pytest.raises(error, match=message):
        draw_flow(**{"tracked": STORY} | change)
    assert not plt.get_fignums()
