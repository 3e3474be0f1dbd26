from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from graphs import blocks, copies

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
    scales = [blocks(*[len(G) // 4**depth] * 4**depth) for depth in range(1, len(chances))]
    alike = np.array([[quality.average_f1(t, level) > 0.95 for level in levels] for t in scales])
    assert alike.any(axis=1).all()
    # The default cover is a level even where it mixes two scales.
    assert (alike.any(axis=0) | [level.confidence is not None for level in levels]).all()


@pytest.mark.parametrize("seed", [11, 13, 30, 31, 34])
def test_equal_groups_get_no_level_above_them(seed):
    assert len(neo_hierarchy(nested(32, 0.5, 0.1, 0.005, seed=seed), seed=seed)[0]) == 4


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
    assert_nested(levels)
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


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
def test_plain_borders_make_a_level_in_a_graph_too_small_for_evidence():
    G = nx.caveman_graph(9, 3)
    G.add_edges_from((b + u, b + v) for b in (0, 9, 18) for u, v in [(1, 3), (5, 7), (6, 2)])
    G.add_edges_from([(4, 9), (17, 22), (18, 8)])
    assert list(map(len, neo_hierarchy(G, seed=0))) == [3, 9]


def test_a_ring_of_cliques_has_one_level():
    assert list(map(len, neo_hierarchy(nx.ring_of_cliques(30, 6), seed=0))) == [30]


def test_components_and_their_factions_are_levels():
    G, clubs = copies(nx.karate_club_graph(), 10)
    levels = neo_hierarchy(G, seed=0)
    assert levels[0].communities == clubs
    assert len(levels[-1]) >= 20


def assert_nested(levels):
    for coarse, fine in pairwise(levels):
        assert len(fine) >= 1.5 * len(coarse)
        assert all(c <= coarse[j] for c, j in zip(fine, fine.parents, strict=True))


def all_sets(levels):
    return {frozenset(community) for level in levels for community in level}


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize(
    "G",
    [nx.barabasi_albert_graph(600, 1, seed=0), nested(20, 0.7, 0.08, 0.005)],
    ids=["tree", "blocks"],
)
def test_a_bounded_hierarchy_stays_put_as_nodes_arrive(G):
    G, levels = G.copy(), neo_hierarchy(G, max_size=10, seed=0)
    assert len(levels) > 1
    assert all_sets(neo_hierarchy(G, max_size=10, init=levels, seed=1)) == all_sets(levels)
    rng, kept = np.random.default_rng(0), []
    for seed in range(5):
        edges = list(enumerate(rng.choice(len(G), 4).tolist(), len(G)))
        G.add_edges_from(edges)
        untouched = {c for c in all_sets(levels) if c.isdisjoint(old for _, old in edges)}
        members = set().union(*levels[-1])
        levels = neo_hierarchy(G, max_size=10, init=levels, seed=seed)
        kept.append(len(untouched & all_sets(levels)) / len(untouched))
        assert_nested(levels)
        assert len(levels[-1][0]) <= 10
        assert members.isdisjoint(levels[-1].outliers)
        assert all(nx.is_connected(G.subgraph(c)) for c in all_sets(levels))
    assert np.mean(kept) > 0.95


def test_a_new_group_appears_and_a_lost_one_goes_at_every_level():
    G = nested(20, 0.7, 0.08, 0.005)
    levels = neo_hierarchy(G, seed=0)
    G.remove_nodes_from(range(20))
    G.add_edges_from([*nx.complete_graph("abcdefgh").edges, ("a", 300)])
    coarse, fine = later = neo_hierarchy(G, init=levels, seed=0)
    assert_nested(later)
    assert set("abcdefgh") in fine
    assert len(fine) == 16
    assert set(range(20, 80)) in coarse


def test_a_hierarchy_of_other_edges_is_found_afresh():
    G = nested(20, 0.7, 0.08, 0.005)
    shuffled = nx.relabel_nodes(
        G, dict(enumerate(np.random.default_rng(0).permutation(320).tolist()))
    )
    assert list(map(len, neo_hierarchy(G, init=neo_hierarchy(shuffled, seed=0), seed=0))) == [4, 16]


def test_bad_arguments_are_named():
    G = nested(20, 0.7, 0.08, 0.005)
    levels = neo_hierarchy(G, seed=0)
    for init in levels[0], levels[0].communities, "lrsdp", 3:
        with pytest.raises(TypeError, match="init must be a list of Covers"):
            neo_hierarchy(G, init=init)
    with pytest.raises(ValueError, match="from coarse to fine"):
        neo_hierarchy(G, init=levels[::-1])
    with pytest.raises(ValueError, match="max_size must be"):
        neo_hierarchy(G, max_size=0)
