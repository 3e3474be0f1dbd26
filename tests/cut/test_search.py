"""With k, alpha and beta given, the search finds what is plainly there."""

from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np
import oracle
import pytest
from test_guards import SPARSE, chain, covers, with_whiskers

from nx_neo import neo_cover
from nx_neo._core.budget import Budget
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._cut.candidates import cheap_candidates
from nx_neo._cut.growth import grow
from nx_neo._cut.moves import Moves
from nx_neo._cut.objective import cut_kernel
from nx_neo._cut.rules import Rules
from nx_neo._input.graphs import read_graph
from nx_neo.quality import average_f1

seeds = pytest.mark.parametrize("seed", range(3))


def runs(sizes):
    parts = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return {frozenset(part.tolist()) for part in parts}


def fitted(G, labels):
    graph = read_graph(G, "weight")[1]
    start = Memberships.from_labels(np.array(labels), max(labels) + 1)
    return graph, cut_kernel(graph, Workers()).fit(start)


@seeds
@pytest.mark.parametrize(
    "sizes",
    [(15, 3), (8, 2), (200, 5), (30, 3, 3), (100, 50, 20, 10, 5), (20, 20, 20, 3, 3), (5,) * 300],
    ids=lambda sizes: str(sizes[:5]),
)
def test_chained_cliques_of_any_sizes_stay_whole(sizes, seed):
    assert oracle.groups(neo_cover(chain(*sizes), len(sizes), 0, 0, seed=seed)) == runs(sizes)


CHAINS = {
    "honeycombs": [nx.hexagonal_lattice_graph(side, side) for side in (20, 10, 6, 3)],
    "more honeycombs": [nx.hexagonal_lattice_graph(side, side) for side in (15, 15, 5, 3, 8, 3)],
    "grids": [nx.grid_2d_graph(side, side) for side in (40, 15, 8, 5)],
    "cubes": [nx.grid_graph([side] * 3) for side in (12, 5, 3)],
    "regular": [nx.random_regular_graph(3, n, seed=1) for n in (1000, 200, 50, 20)],
    "hubs": [nx.barabasi_albert_graph(n, 3, seed=1) for n in (2000, 300, 40, 15)],
    "small worlds": [nx.watts_strogatz_graph(n, 6, 0.1, seed=1) for n in (1500, 200, 50, 20)],
}


@seeds
@pytest.mark.parametrize(
    ("name", "edges"), [*((name, 1) for name in CHAINS), ("honeycombs", 0), ("cubes", 2)]
)
def test_plain_bottlenecks_are_found_however_unequal_the_parts(name, edges, seed):
    G, truth = nx.disjoint_union_all(CHAINS[name]), runs(list(map(len, CHAINS[name])))
    for left, right in pairwise(sorted(truth, key=min)):
        G.add_edges_from((max(left) - j, min(right) + j) for j in range(edges))
    assert oracle.groups(neo_cover(G, len(truth), 0, 0, seed=seed)) == truth


def test_a_bottleneck_is_found_where_halving_the_large_part_cuts_less():
    G = nx.disjoint_union(nx.hexagonal_lattice_graph(60, 60), nx.hexagonal_lattice_graph(3, 3))
    G.add_edge(7439, 7440)
    assert oracle.groups(neo_cover(G, 2, 0, 0, seed=0)) == runs([7440, 30])


def test_a_grid_is_cut_as_low_as_by_rectangles():
    G = nx.grid_2d_graph(24, 24)
    tiles = nx.utils.groups({(x, y): (x // 8, y // 8) for x, y in G}).values()
    tiled = sum(nx.cut_size(G, tile) / nx.volume(G, tile) for tile in tiles)
    assert fmean(cover.objective for cover in covers(G, 9)) < 1.1 * tiled


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize(
    ("G", "given"),
    [(nx.grid_2d_graph(25, 25), (8, 0.2, 0)), (SPARSE, (30, 1, 0))],
    ids=["grid", "sparse"],
)
def test_overlap_lowers_the_cut_of_a_partition(G, given):
    overlapping, disjoint = covers(G, *given), covers(G, given[0])
    assert all(a.objective < b.objective for a, b in zip(overlapping, disjoint, strict=True))


def test_lrsdp_lowers_the_cut_of_the_multilevel_start():
    def cut(**options):
        return fmean(neo_cover(SPARSE, 30, 1, 0, seed=s, **options).objective for s in range(3))

    assert cut() < 0.99 * cut(init="multilevel")


@pytest.mark.parametrize("sigma", ["auto", 0])
def test_a_start_with_shifted_borders_is_mended(sigma):
    G = nx.planted_partition_graph(4, 50, 0.3, 0.02, seed=0)
    start = [{(node + 15) % 200 for node in block} for block in G.graph["partition"]]
    assert oracle.groups(neo_cover(G, 4, 0, 0, init=start, sigma=sigma)) == runs([50] * 4)


@seeds
@pytest.mark.parametrize(
    ("k", "size", "contrast"), [(4, 10, 1.5), (20, 10, 1.5), (4, 25, 1.1), (3, 4, 1.5)]
)
def test_blocks_of_a_complete_graph_are_told_by_their_weights(k, size, contrast, seed):
    block = np.arange(k * size) // size
    A = np.where(block[:, None] == block, contrast, 1) * (1 - np.eye(k * size))
    assert oracle.groups(neo_cover(A, k, 0, 0, seed=seed)) == runs([size] * k)


@seeds
@pytest.mark.parametrize("sizes", [[300, 50, 20, 10], [150, 150, 10, 10]], ids=str)
def test_a_dense_block_is_not_split_to_be_rid_of_a_small_one(sizes, seed):
    G = nx.random_partition_graph(sizes, 0.55, 0.01, seed=1)
    assert average_f1(G.graph["partition"], neo_cover(G, 4, 0, 0, seed=seed)) > 0.97


@seeds
def test_a_bag_of_whiskers_does_not_displace_a_block(seed):
    G = with_whiskers(4, 300, 0.04, 0.006, 8, 8)
    assert average_f1(G.graph["partition"], neo_cover(G, 4, 0, 0, seed=seed)) > 0.95


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize("given", [(4, 0.2, 0), (6, 0.5, 0.05), (3, 0, 0), (8, 1, 0.1)], ids=str)
@seeds
def test_with_no_tolerance_a_result_passed_back_stays(given, seed):
    G = nx.les_miserables_graph()
    first = neo_cover(G, *given, tol=0, seed=seed)
    again = neo_cover(G, *given, tol=0, init=first.communities)
    assert again.communities == first.communities


def test_candidates_are_the_cheapest_linked_pairs():
    G, labels = nx.les_miserables_graph(), [node % 5 for node in range(77)]
    graph, state = fitted(G, labels)
    A, U, found = graph.matrix().toarray(), np.eye(5)[labels], cheap_candidates(state, 1.5)
    listed = found.pairs.matrix().toarray() > 0
    links, volumes, degree = A @ U, A.sum(axis=1) @ U, A.sum(axis=1, keepdims=True)
    prices = degree * (U * links).sum(axis=0) / volumes**2 - 2 * links / volumes
    ceiling = np.sort(prices[(links > 0) & (U == 0)])[int(1.5 * 77)]
    assert listed[(links > 0) & (prices < ceiling - 1e-9)].all()
    assert (found.held == U[listed]).all()
    np.testing.assert_allclose(found.links, links[listed])


def test_equal_prices_do_not_make_every_pair_a_candidate():
    found = cheap_candidates(fitted(nx.complete_graph(600), [*range(100)] * 6)[1], 2)
    assert found.pairs.total < 5 * 600


@pytest.mark.parametrize("edges", [1, 2, 6])
def test_a_member_may_leave_exactly_if_its_neighbours_stay_connected(edges):
    G = nx.powerlaw_cluster_graph(50, edges, 0.3, seed=0)
    inside = G.subgraph(np.flatnonzero(np.random.default_rng(0).random(50) < 0.6).tolist())
    graph, state = fitted(G, [0 if node in inside else -1 for node in G])
    candidates, cut_nodes = cheap_candidates(state, 1), set(nx.articulation_points(inside))
    for pair in np.flatnonzero(candidates.held):
        moves = Moves(graph, candidates, Rules(Budget(50, 1, len(inside), 1)))
        left = moves.flip_in_order(np.array([pair], np.int64), 1)
        assert left == (candidates.pairs.points[pair] not in cut_nodes)


def test_moves_keep_exact_account_and_strand_no_member():
    G = nx.barabasi_albert_graph(300, 1, seed=0)
    G.add_edges_from((node, node) for node in range(0, 300, 10))
    start = neo_cover(G, 12, 0, 0, init="multilevel", seed=0)
    graph, state = fitted(G, start.membership.toarray().argmax(axis=1).tolist())
    budget = Budget.of(300, 12, -0.3, 0.3)
    moves = Moves(graph, cheap_candidates(state, 12), Rules(budget))
    moves.balance()
    moves.improve(0)
    result, A = moves.result(), oracle.adjacency(G)
    U = result.memberships.matrix().toarray() > 0
    assert budget.kept_by(result.memberships)
    assert result.objective == pytest.approx(oracle.cut(A, U))
    assert ((A - np.diag(A.diagonal())) @ U)[U].all()


def test_growth_takes_a_node_that_loses_for_the_sake_of_those_behind_it():
    # Community 0 can take hub 8 and then its leaves. Community 1 can only creep along a path.
    G = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    nx.add_star(G, [8, 0, *range(9, 12)])
    nx.add_path(G, [4, *range(12, 60)])
    graph, state = fitted(G, [0] * 4 + [1] * 4 + [-1] * 52)
    grown = grow(graph, state, Rules(Budget(60, 2, 12, 8))).memberships
    assert grown.sizes.tolist() == [8, 4]


@seeds
def test_no_order_of_flips_makes_a_near_copy(seed):
    rng, G = np.random.default_rng(seed), nx.complete_graph(60)
    graph, state = fitted(G, [node % 6 for node in G])
    for _ in range(20):  # mostly additions, which drive all communities towards the whole graph
        candidates = cheap_candidates(state, 6)
        moves = Moves(graph, candidates, Rules(Budget(60, 6, 360, 60)))
        pairs = np.flatnonzero(~candidates.held | (rng.random(len(candidates.held)) < 0.03))
        moves.flip_in_order(rng.permutation(pairs), len(pairs))
        state = moves.result()
        met = state.memberships.similarities(state.memberships)
        assert met.data[met.row != met.col].max() <= 0.9
    assert state.memberships.total > 300


def test_a_whisker_among_several_is_not_taken_for_one_of_two_parts():
    G = nx.les_miserables_graph()
    assert fmean(len(neo_cover(G, 2, 0, 0, weight=None, seed=s)[1]) > 15 for s in range(40)) > 0.97
