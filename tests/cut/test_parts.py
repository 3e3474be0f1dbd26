"""Each part of the unguided search is needed: a test holds with it, and fails without it."""

from functools import partial
from itertools import combinations, pairwise
from statistics import fmean

import networkx as nx
import pytest
from ablation import PARTS, without

from nx_neo import neo_cover
from nx_neo._cut import limits

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

MISERABLES = nx.les_miserables_graph()
TREE = nx.barabasi_albert_graph(600, 1, seed=0)
SPARSE = nx.powerlaw_cluster_graph(600, 2, 0.6, seed=0)
GRID = nx.grid_2d_graph(25, 25)


def covers(G, k, alpha=0, beta=0, seeds=3):
    return [neo_cover(G, k, alpha, beta, seed=seed) for seed in range(seeds)]


def with_whiskers(blocks, size, inside, between, whiskers, whisker_size):
    G = nx.planted_partition_graph(blocks, size, inside, between, seed=0)
    for j in range(whiskers):
        clique = range(len(G), len(G) + whisker_size)
        G.add_edges_from([*combinations(clique, 2), (7 * j, clique[0])])
    return G


def chain(*sizes):
    G = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    G.add_edges_from([(max(a), min(b)) for a, b in pairwise(nx.connected_components(G))])
    return G


def sizes_between(least, most, G, *given):
    return all(least <= len(members) <= most for cover in covers(G, *given) for members in cover)


def connected(G, *given, seeds=3, rate=1):
    def whole(members):
        return max(map(len, nx.connected_components(G.subgraph(members)))) >= 0.85 * len(members)

    return fmean(all(map(whole, cover)) for cover in covers(G, *given, seeds=seeds)) >= rate


def distinct(G, *given):
    pairs = (pair for cover in covers(G, *given) for pair in combinations(cover, 2))
    return all(len(a & b) <= 0.9 * len(a | b) for a, b in pairs)


def cut_below(most, G, *given):
    return all(cover.objective < most for cover in covers(G, *given))


def a_giant_clique_is_completed():
    start = [set(range(90)), set(range(90, 110))]
    return neo_cover(chain(100, 10), 2, 0, 0, init=start)[0] == set(range(100))


GUARDS = {
    "whisker prior": partial(sizes_between, 250, 400, with_whiskers(4, 300, 0.04, 0.006, 8, 12), 4),
    "least prior": partial(sizes_between, 20, 50, with_whiskers(4, 25, 0.4, 0.06, 8, 5), 4),
    "giant penalty": partial(sizes_between, 1, 400, with_whiskers(6, 100, 0.12, 0.004, 6, 30), 6),
    "tie exception": lambda: (
        cut_below(0.51, chain(40, 4, 4, 4, 4), 5) and cut_below(0.24, chain(60, 5, 5, 5), 4)
    ),
    "reconnection": lambda: all(connected(TREE, k, 0.2) for k in (12, 20, 30)),
    "size cap": partial(sizes_between, 1, 30, nx.karate_club_graph(), 5, 2),
    "majority exception": a_giant_clique_is_completed,
    "cohesion guard": partial(connected, SPARSE, 8, -0.6, 0.6, seeds=40, rate=0.75),
    "duplicate guard": partial(distinct, MISERABLES, 8, 4),
}
STAGES = {
    "level moves": (GRID, 8, 0.2),
    "restarts": (GRID, 8, 0.2),
    "growth": (SPARSE, 30, 1),
    "exact moves": (GRID, 8, -0.5, 0.5),
    "LRSDP": (SPARSE, 30, 1),
}


def test_every_part_has_a_test():
    assert GUARDS.keys() | STAGES.keys() | {"NEO step"} == PARTS.keys()


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guard_prevents_its_flaw(guard, monkeypatch):
    monkeypatch.setattr(limits, "MOST_EIGENVECTORS", 0)  # they would mend a small dense graph
    assert GUARDS[guard]()
    with without(guard):
        assert not GUARDS[guard]()


def test_the_merges_of_one_round_seldom_make_a_giant():
    G = with_whiskers(8, 100, 0.12, 0.004, 8, 30)
    assert fmean(len(cover[0]) for cover in covers(G, 8, seeds=20)) < 420


@pytest.mark.xfail(strict=True, reason="the start takes cliques so small for whiskers")
def test_a_huge_clique_is_not_cut_to_make_up_k():
    assert cut_below(0.51, chain(500, 4, 4, 4, 4), 5)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lowers_the_cut(stage):
    def cut():
        return fmean(cover.objective for cover in covers(*STAGES[stage]))

    with without(stage):
        higher = cut()
    assert cut() < 0.99 * higher


def test_the_neo_step_alone_lowers_the_cut():
    def fall():
        G = nx.planted_partition_graph(4, 50, 0.3, 0.02, seed=0)
        start = [{(node + 15) % 200 for node in block} for block in G.graph["partition"]]
        history = neo_cover(G, 4, 0, 0, init=start).history
        return history[0] - history[-1]

    with without("exact moves"):
        assert fall() > 0.5
        with without("NEO step"):
            assert fall() == pytest.approx(0)
