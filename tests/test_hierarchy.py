from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from nx_neo import Cover, NEOWarning, neo_cover, neo_hierarchy, planted_cover_graph, quality


def nested(size, *chances, seed=0):
    """Blocks of `size` in groups of four, and so on, with the chance of an edge at each scale."""
    blocks = np.arange(4 ** (len(chances) - 1)).repeat(size)
    together = [blocks[:, None] // 4**level == blocks // 4**level for level in range(len(chances))]
    # networkx's own generator draws other graphs from the same seed in version 3.7.
    linked = np.random.default_rng(seed).random(together[0].shape) < np.select(together, chances)
    return nx.from_numpy_array(np.triu(linked, 1).astype(float))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("size", "chances"),
    [(32, (0.5, 0.1, 0.005)), (20, (0.7, 0.08, 0.005)), (16, (0.8, 0.06, 0.008, 0.0003))],
    ids=["loose parts", "tight parts", "three scales"],
)
def test_each_scale_is_a_level(size, chances, seed):
    G = nested(size, *chances, seed=seed)
    levels = neo_hierarchy(G, seed=seed)
    assert len(levels) == len(chances) - 1
    for depth, level in enumerate(levels, 1):
        truth = np.arange(len(G)).reshape(4**depth, -1).tolist()
        assert quality.average_f1(map(set, truth), level) > 0.95


@pytest.mark.parametrize("seed", [11, 13, 30, 31, 34])
def test_equal_groups_get_no_level_above_them(seed):
    assert len(neo_hierarchy(nested(32, 0.5, 0.1, 0.005, seed=seed), seed=seed)) == 2


@pytest.mark.parametrize("seed", range(2))
def test_a_graph_with_one_scale_has_one_level(seed):
    G = planted_cover_graph(1500, 30, 0.1, mixing=0.2, average_degree=20, seed=seed)
    assert neo_hierarchy(G, seed=seed) == [neo_cover(G, seed=seed)]


@pytest.mark.parametrize(
    "G",
    [nested(32, 0.5, 0.1, 0.005), nx.random_geometric_graph(3000, 0.03, seed=0)],
    ids=["blocks", "geometric"],
)
def test_levels_nest_and_hold_the_default_cover(G, tmp_path):
    G = nx.relabel_nodes(G, str)
    G.add_node("hermit")
    levels = neo_hierarchy(G, seed=0)
    assert levels == neo_hierarchy(G, seed=0, n_jobs=1)
    assert neo_cover(G, seed=0) in levels
    assert all(level.confidence is None for level in levels if level != neo_cover(G, seed=0))
    assert len(levels) > 1
    assert levels[0].parents is None
    for coarse, fine in pairwise(levels):
        assert len(fine) >= 1.5 * len(coarse)
        assert all(c <= coarse[j] for c, j in zip(fine, fine.parents, strict=True))
    for level in levels:
        sizes = list(map(len, level))
        assert sizes == sorted(sizes, reverse=True)
        assert "hermit" in level.outliers
        assert sum(sizes) == round((1 + level.alpha) * len(G))
        assert level.objective == pytest.approx(quality.normalized_cut(G, level))
    levels[-1].save(tmp_path / "level.json")
    assert Cover.load(tmp_path / "level.json").parents == levels[-1].parents


def test_a_graph_without_communities_has_one_level_and_a_warning():
    with pytest.warns(NEOWarning, match="no communities") as caught:
        assert list(map(list, neo_hierarchy(nx.complete_graph(9)))) == [[set(range(9))]]
    assert caught[0].filename == __file__


def test_small_components_do_not_hide_the_coarse_level_of_a_large_one():
    G = nx.disjoint_union_all([nested(20, 0.7, 0.08, 0.005), *[nx.complete_graph(3)] * 40])
    coarse, fine = neo_hierarchy(G, seed=0)
    assert (len(coarse), len(fine)) == (5, 56)
    assert set(range(320, 440)) in coarse
