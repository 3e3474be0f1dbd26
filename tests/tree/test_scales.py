"""The default, k, resolution and the sizes all read one tree."""

from functools import partial
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from graphs import (
    blocks,
    coauthors,
    correlations,
    covers,
    f1,
    from_chances,
    neighbours,
    nested,
    partition,
    planted,
    rate,
    same_block,
)

from nx_neo import neo_communities, neo_cover, neo_hierarchy
from nx_neo._core.backbone import backbone
from nx_neo._core.graph import Graph
from nx_neo._input.graphs import read_graph
from nx_neo._tree.tree import Tree
from nx_neo.quality import average_f1

SQUARE = [[0, 0], [5, 0], [0, 5], [5, 5]]
MISERABLES = nx.les_miserables_graph()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("centres", "size"),
    [(12 * np.eye(3, 10), 300), (SQUARE, 300), (4 * np.eye(5), 200), (12 * np.eye(4, 2), 400)],
    ids=["separate", "touching", "touching in five dimensions", "unequal"],
)
def test_the_patches_of_a_neighbour_graph_unite(centres, size, seed):
    G, truth = neighbours(centres, size, seed=seed)
    if len(np.unique(centres, axis=0)) < len(truth):
        truth = [*truth[:2], truth[2] | truth[3]]
    assert f1((G, truth)) > 0.9


@pytest.mark.filterwarnings("ignore:.*each component is returned as one community")
@pytest.mark.parametrize("dimensions", [30, 50])
def test_clusters_in_many_dimensions_unite(dimensions):
    scores = [f1(neighbours(20 * np.eye(4, dimensions), 300, seed=seed)) for seed in range(4)]
    assert np.mean(scores) > 0.95


@pytest.mark.filterwarnings("ignore:.*each component is returned as one community")
def test_faint_groups_in_separate_components_stay_apart():
    G = nx.disjoint_union_all(nx.planted_partition_graph(3, 300, 0.012, 0.0022, s) for s in (0, 1))
    assert f1((G, blocks(*[300] * 6)), seeds=8) > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_clusters_of_very_unequal_spread_unite(seed):
    spread = np.repeat([0.2, 1, 3], 300)
    assert f1(neighbours(20 * np.eye(3, 4), 300, seed=seed, spread=spread)) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_graph_of_shared_neighbours_unites(seed):
    G, truth = neighbours(12 * np.eye(3, 10), 300, seed=seed)
    A = nx.to_scipy_sparse_array(G, nodelist=range(900))
    shared = (A @ A).toarray() * (1 - np.eye(900))
    assert f1((shared * (shared > 2), truth)) > 0.9


@pytest.mark.parametrize(("step", "size", "chance"), [(15, 20, 0.4), (30, 40, 0.2), (45, 60, 0.15)])
def test_a_ring_of_overlapping_groups_is_no_continuum(step, size, chance):
    n = 16 * step
    truth = [{node % n for node in range(start, start + size)} for start in range(0, n, step)]
    member = np.array([[node in group for group in truth] for node in range(n)], float)
    assert f1(from_chances(0.003 + chance * member @ member.T, truth)) > 0.9


SMALL_WORLD = partial(nx.watts_strogatz_graph, k=6, p=0.2)
HOLME_KIM = partial(nx.powerlaw_cluster_graph, m=3, p=0.7)


def linked(modules, mixing):
    """Join the graphs by random edges, `mixing` for each of their own."""
    G = nx.disjoint_union_all(modules)
    between = np.random.default_rng(0).integers(len(G), size=(int(mixing * len(G.edges)), 2))
    G.add_edges_from(between.tolist())
    return G


@pytest.mark.parametrize(
    ("module", "count", "size", "mixing"),
    [(SMALL_WORLD, 12, 80, 0.2), (SMALL_WORLD, 10, 60, 0.05), (HOLME_KIM, 20, 150, 0.02)],
)
def test_the_patches_of_clustered_modules_unite(module, count, size, mixing):
    G = linked([module(size, seed=seed) for seed in range(count)], mixing)
    assert f1((G, blocks(*[size] * count))) > 0.9


def test_cliques_beside_clustered_modules_leave_them_whole():
    modules = [nx.watts_strogatz_graph(200, 10, 0.1, seed) for seed in range(10)]
    G = linked(modules + [nx.complete_graph(12)] * 15, 0.1)
    assert f1((G, blocks(*[200] * 10, *[12] * 15))) > 0.9


BLURRED = pytest.mark.xfail(strict=True, reason="groups so sparse have no sharp borders")


@pytest.mark.parametrize(
    ("size", "inner", "outer"), [(30, 6, 1.5), (20, 6, 2), pytest.param(15, 5, 2, marks=BLURRED)]
)
def test_sparse_groups_within_larger_ones_are_no_patches(size, inner, outer):
    chances = inner / (size - 1), outer / (4 * size)
    G = linked([nx.planted_partition_graph(5, size, *chances, seed) for seed in range(12)], 0.03)
    assert f1((G, blocks(*[size] * 60))) > 0.8


def test_the_teams_of_a_projection_unite_into_their_fields():
    G = coauthors(40, 40)
    assert f1((G, [field & set(G) for field in blocks(*[40] * 40)])) > 0.75


def test_long_thin_clusters_unite():
    rng, scores = np.random.default_rng(0), []
    for _ in range(8):
        points = np.c_[20 * rng.random(1500), np.repeat([0, 3, 6], 500)]
        G, _ = neighbours(points, 1, spread=0.3)
        scores.append(f1((G, blocks(500, 500, 500))))
    assert np.mean(scores) > 0.97


@pytest.mark.parametrize(
    ("G", "least"),
    [
        pytest.param(neighbours(SQUARE, 300)[0], 0.15, id="about one doubt"),
        pytest.param(planted(600, 10, 0.3, 0, mixing=0.3)[0], 0.8, id="many doubts"),
    ],
)
def test_neo_kmeans_decides_the_members_that_the_model_doubts(G, least):
    found = covers(G, seeds=20, init="multilevel")  # after LRSDP, little is left to do
    assert all(cover.confidence is not None for cover in found)
    assert np.mean([cover.n_iter > 0 for cover in found]) >= least


def forty_blocks(inside, between):
    return np.where(same_block(400, 10), inside, between), blocks(*[10] * 40)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((abs(correlations(20, 15)[0]), blocks(*[15] * 20)), id="correlations"),
        pytest.param((abs(correlations(4, 80)[0]) ** 6, blocks(*[80] * 4)), id="large modules"),
        pytest.param(forty_blocks(80, 1), id="two weights"),
        pytest.param(forty_blocks(1.1, 1), id="two close weights"),
    ],
)
def test_a_dense_matrix_needs_no_preparation(case):
    assert f1(case) > 0.97


def test_the_backbone_of_a_dense_graph_grows_with_the_root_of_its_nodes():
    A = np.triu(np.random.default_rng(0).random((400, 400)), 1)
    degree = np.diff(backbone(read_graph(A, "weight")[1]).indptr)
    assert 20 <= degree.min() <= degree.mean() <= 30


@pytest.mark.parametrize("k", [4, 16])
def test_k_chooses_the_scale(k):
    assert f1((nested()[0], blocks(*[512 // k] * k)), k) > 0.97


def test_with_only_k_the_answer_is_as_good_as_the_papers_method():
    case = neighbours(3 * np.eye(3, 20), 200)
    assert f1(case, 3) > f1(case, 3, 0, 0) - 0.03 > 0.8


@pytest.mark.filterwarnings("ignore:.*lower k")
def test_a_k_that_is_too_high_divides_no_more_communities_than_it_must():
    G, truth = planted(600, 6, 0, 0, average_degree=20)
    found = neo_communities(G, 9, seed=0)
    assert sum(max(len(t & c) / len(t | c) for c in found) > 0.98 for t in truth) >= 3
    assert min(max(len(t & c) / len(c) for t in truth) for c in found) > 0.98
    assert sum(map(len, found)) < 1.05 * len(G)
    assert nx.community.is_partition(G, neo_communities(G, 9, 0, seed=0))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "G", [MISERABLES, planted(600, 10, 0.1, 0)[0], neighbours(SQUARE, 100)[0]], ids=len
)
def test_a_higher_resolution_gives_more_communities_and_nothing_else(G, seed):
    found = [neo_cover(G, resolution=2.0**power, seed=seed) for power in (-6, -2, 0, 1, 2, 4)]
    assert all(len(a) <= len(b) for a, b in pairwise(found))
    assert len(found[0]) < len(found[2]) < len(found[-1])
    assert len(found[0].outliers) <= len(found[2].outliers)
    assert found[-1].alpha < 0.7
    assert found[2] in neo_hierarchy(G, seed=seed)


def test_resolution_moves_k_in_proportion():
    G, _ = neighbours(SQUARE, 150)
    counts = [len(neo_cover(G, resolution=r, seed=0)) for r in (0.5, 1, 1.25, 1.5, 2, 3)]
    assert counts == [3, 4, 5, 6, 8, 12]


@pytest.mark.parametrize("G", [MISERABLES, planted(600, 10, 0.5, 0)[0]], ids=len)
def test_the_estimated_k_gives_the_default_cover(G):
    for seed, cover in enumerate(covers(G)):
        assert neo_cover(G, len(cover), seed=seed) == cover


def test_no_resolution_divides_a_clique():
    assert rate((nx.ring_of_cliques(6, 12), blocks(*[12] * 6)), resolution=1e6) == 1


@pytest.mark.parametrize("seed", range(5))
def test_linkage_always_merges_the_densest_pair(seed):
    rng = np.random.default_rng(seed)
    A = np.triu(rng.random((30, 30)) * (rng.random((30, 30)) < 0.2), 1)
    graph = Graph.from_matrix(read_graph(A + A.T + np.eye(30), "weight")[1].matrix())
    merges = Tree.agglomerate(graph)
    A, groups, heights = graph.matrix().toarray(), [[i] for i in range(30)], []

    def density(pair):
        a, b = (groups[j] for j in pair)
        return A[np.ix_(a, b)].sum() / A[a].sum() / A[b].sum()

    while len(heights) < len(merges.children):
        a, b = max(((a, b) for b in range(len(groups)) for a in range(b)), key=density)
        heights.append(density((a, b)))
        groups[a] += groups.pop(b)
    np.testing.assert_allclose(sorted(merges.density[30:], reverse=True), heights)


@pytest.mark.parametrize("seed", range(3))
def test_a_continuum_does_not_unite_the_groups_that_a_few_edges_tie_to_it(seed):
    continuum, blobs = neighbours(10 * np.eye(3, 5), 200, 10, seed)
    groups, truth = partition(10, 20, 0.5, 0.01, seed)
    G = nx.disjoint_union(continuum, groups)
    G.add_edges_from((60 * i, 600 + 20 * i) for i in range(10))
    assert f1((G, blobs + [{600 + node for node in nodes} for nodes in truth])) > 0.9


@pytest.mark.filterwarnings("ignore:found no communities")
@pytest.mark.parametrize(
    "other",
    [nx.complete_graph(3), nx.complete_graph(10), nx.planted_partition_graph(4, 32, 0.35, 0.05, 2)],
    ids=["triangle", "clique", "more groups"],
)
@pytest.mark.parametrize(
    "groups", [(4, 32, 0.35, 0.05), (3, 30, 0.5, 0.1), (2, 15, 0.5, 0.1)], ids=str
)
def test_another_component_does_not_unite_blurred_groups(groups, other):
    G = nx.planted_partition_graph(*groups, seed=1)
    for seed in range(3):
        alone, beside = (
            average_f1(neo_cover(H, seed=seed).among(G), G.graph["partition"])
            for H in (G, nx.disjoint_union(G, other))
        )
        assert beside > alone - 0.1


def test_followers_do_not_turn_groups_into_stars():
    G, rng = nx.planted_partition_graph(6, 30, 0.35, 0.01, seed=1), np.random.default_rng(0)
    G.add_edges_from((int(v), 180 + j) for j, v in enumerate(rng.integers(180, size=1500)))
    assert [len(neo_cover(G, seed=seed)) for seed in range(3)] == [6] * 3


def test_cliques_beside_a_large_random_graph_are_found_at_every_seed():
    G, rng = nx.gnm_random_graph(2000, 8000, seed=0), np.random.default_rng(0)
    cliques = [set(range(first, first + 10)) for first in range(2000, 2040, 10)]
    for clique in cliques:
        G.add_edges_from(
            [*combinations(clique, 2), *((v, int(rng.integers(2000))) for v in clique)]
        )
    for seed in range(6):
        found = neo_communities(G, seed=seed)
        assert all(clique in found for clique in cliques)


def test_the_leaves_of_a_hub_all_join_its_tree():
    tree = Tree.agglomerate(read_graph(nx.star_graph(50), None)[1])
    assert (tree.n_branches, tree.volume[-1]) == (101, 100)
    assert tree.links[tree.is_merge].tolist() == [1] * 50


def test_a_low_resolution_unites_the_groups_of_a_complete_weighted_graph():
    """The backbone has no edge between the groups, so the light edges say which are nearest."""
    group = np.arange(40) // 10
    A = np.where(group[:, None] == group, 8, np.where(group[:, None] % 2 == group % 2, 2, 1))
    np.fill_diagonal(A, 0)
    assert len(neo_communities(A, seed=0)) == 4
    halves = [set(np.flatnonzero(group % 2 == side).tolist()) for side in (0, 1)]
    assert neo_communities(A, resolution=0.3, seed=0) == halves
