"""The overview of a hierarchy."""

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.collections import EllipseCollection
from pictures import collections, legend, pixels, texts
from scipy.spatial.distance import cdist

from nx_neo import Cover, draw_overview
from nx_neo._input.levels import read_levels
from nx_neo._plot import atlas

G = nx.ring_of_cliques(12, 4)
LEVELS = [Cover(np.arange(48).reshape(k, -1).tolist()) for k in (2, 4, 12)]


def counts(ax):
    return [len(discs.get_offsets()) for discs in collections(ax, EllipseCollection)]


@pytest.mark.parametrize("shape", [(2, 4, 12), (1, 450), (450, 900)])
def test_children_lie_apart_inside_their_parents(shape):
    G = nx.cycle_graph(1800)
    covers = [Cover(np.arange(1800).reshape(k, -1).tolist()[::-1]) for k in shape]
    levels = [(level.membership, level.parents) for level in read_levels(covers, G, list(G))]
    tiers = atlas.arrange(atlas.measure(nx.to_scipy_sparse_array(G, dtype=float), levels), 1)
    for t, tier in enumerate(tiers):
        gaps = cdist(tier.xy, tier.xy) - tier.radius - tier.radius[:, None]
        assert (gaps[np.triu_indices(len(gaps), 1)] > 0).all()
        if t:
            above = tiers[t - 1]
            holds = cdist(tier.xy, above.xy) + tier.radius[:, None] < above.radius
            child, parent = holds.nonzero()
            assert child.tolist() == list(range(shape[t]))
            pairs = zip(tier.ties.numbers, above.ties.numbers[parent], strict=True)
            assert all(covers[t][j] <= covers[t - 1][p] for j, p in pairs)


def test_every_level_is_drawn_and_the_coarsest_is_named():
    ax = draw_overview(G, iter(LEVELS), names=["north", "south"])
    pixels(ax)
    assert counts(ax) == [2, 4, 12]
    assert texts(ax.texts) == ["#0\nnorth", "#1\nsouth"]
    assert legend(ax)[:3] == [
        "parents (2), of size 24",
        "parents (4), of size 12",
        "communities (12), of size 4",
    ]


@pytest.mark.parametrize(
    ("focus", "discs", "tags"), [(1, [2, 6], ["#2", "#3"]), ((1, 2), [3], ["#6", "#7", "#8"])]
)
def test_a_parent_opens_into_its_children(focus, discs, tags):
    ax = draw_overview(G, LEVELS, focus=focus)
    assert counts(ax) == discs
    assert [text.split()[0] for text in texts(ax.texts)] == tags


def test_a_level_may_be_skipped_and_a_parent_may_be_childless():
    assert counts(draw_overview(G, [LEVELS[0], Cover(LEVELS[2][:3], G)])) == [2, 3]


def test_of_two_communities_that_hold_a_child_its_stated_parent_wins():
    class Children(Cover):
        parents = (0, 1)

    covers = [Cover([range(9), range(8)], G), Children([range(3), range(3, 6)], G)]
    assert read_levels(covers, G, list(G))[1].parents.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("levels", "focus", "error", "message"),
    [
        (LEVELS[::-1], None, ValueError, "community 0 of level 1 lies in no community of level 0"),
        (LEVELS[0], 0, ValueError, "no finer level follows .* draw_communities"),
        (LEVELS, (2, 0), ValueError, "focus opens level 2"),
        (LEVELS, 2, ValueError, "community 2 of level 0, which is no parent"),
        (LEVELS, [0, 1], TypeError, r"focus must be an index or a pair \(level, index\)"),
    ],
)
def test_bad_levels_open_no_figure(levels, focus, error, message):
    with pytest.raises(error, match=message):
        draw_overview(G, levels, focus=focus)
    assert not plt.get_fignums()
