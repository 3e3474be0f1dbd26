"""Bounds on the size of communities."""

import networkx as nx
import numpy as np
import pytest
from graphs import blocks, cliques, coauthors, covers, neighbours, planted, rate, windmill
from hypothesis import given
from hypothesis import strategies as st
from test_contract import WEIGHTS, graphs

from nx_neo import neo_communities, neo_cover

pytestmark = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")

KARATE, MISERABLES = nx.karate_club_graph(), nx.les_miserables_graph()
POINTS, _ = neighbours([[0, 0], [5, 0], [0, 5], [5, 5]], 150)
KINDS = {
    "planted": planted(600, 6, 0.1, 0)[0],
    "points": POINTS,
    "novel": MISERABLES,
    "tree": nx.barabasi_albert_graph(400, 1, seed=0),
    "authors": coauthors(10, 30),
    "windmill": windmill(20, 3)[0],
    "clique": nx.complete_graph(25),
    "two hubs": nx.complete_bipartite_graph(2, 40),
}


def assert_useful(G, cover, least, most):
    assert all(least <= len(community) <= most for community in cover)
    assert all(nx.is_connected(G.subgraph(community)) for community in cover)
    assert len(set(map(frozenset, cover))) == len(cover)


@pytest.mark.parametrize("most", [3, 8, 30, 150])
@pytest.mark.parametrize("G", KINDS.values(), ids=KINDS)
def test_max_size_gives_useful_communities_and_no_further_outliers(G, most):
    capped, free = neo_cover(G, max_size=most, seed=0), neo_cover(G, seed=0)
    assert_useful(G, capped, 3, most)
    assert len(capped.outliers) <= len(free.outliers)


@pytest.mark.parametrize(("least", "most"), [(5, 30), (10, 30), (20, 40), (10, 11), (6, 6)])
@pytest.mark.parametrize("G", KINDS.values(), ids=KINDS)
def test_min_size_and_max_size_hold_together(G, least, most):
    cover = neo_cover(G, min_size=least, max_size=most, seed=0)
    assert_useful(G, cover, least, most)
    assert len(cover.outliers) < len(G) / 10


def test_max_size_divides_where_the_graph_is_thinnest():
    G, truth = cliques(*blocks(*[10] * 8))
    G.add_edges_from(
        (u, u + 10 + i) for j in range(0, 80, 20) for u in range(j, j + 5) for i in range(5)
    )
    assert rate((G, truth), max_size=12) == 1


@pytest.mark.parametrize("rays", [10, 30, 1000])
def test_the_pieces_of_a_star_share_the_hub_alone(rays):
    found = neo_communities(nx.star_graph(rays), max_size=10, seed=0)
    assert len(found) <= rays // 9 + 2
    assert sorted(node for piece in found for node in piece - {0}) == list(range(1, rays + 1))
    assert all(0 in piece for piece in found)


def test_a_clique_is_divided_evenly_without_overlap():
    assert list(map(len, neo_communities(nx.complete_graph(21), max_size=10, seed=0))) == [7] * 3


def test_pieces_keep_the_confidence_of_their_members():
    G, _ = planted(600, 6, 0.2, 0, mixing=0.4)
    free, capped = (neo_cover(G, max_size=most, seed=0).confidence for most in (None, 30))
    assert capped.data.min() < 0.8
    # Without bounds NEO-K-Means exchanges some memberships for less probable ones.
    assert capped.data.mean() == pytest.approx(free.data.mean(), abs=0.03)


@given(graphs([*WEIGHTS, [1, -1]]), st.integers(1, 8), st.sampled_from(["auto", 0]))
def test_max_size_holds_on_any_graph(G, most, alpha):
    assert len(neo_cover(G, alpha=alpha, max_size=most, seed=0)[0]) <= most


def test_communities_below_min_size_merge_or_dissolve():
    G, truth = cliques(*blocks(20, 20, 5, 5), chained=True)
    G.update(nx.complete_graph(range(50, 54)))
    assert neo_communities(G, min_size=8, seed=0) == [*truth[:2], truth[2] | truth[3]]


@pytest.mark.parametrize("least", [10, 20, 25])
def test_min_size_keeps_as_many_communities_as_it_can(least):
    found = covers(MISERABLES, min_size=least, seeds=5)
    assert min(len(c) for cover in found for c in cover) >= least
    assert np.mean([len(cover) >= 2 for cover in found]) >= 0.8


@pytest.mark.parametrize("count", [6, 12])
def test_min_size_fills_up_along_a_chain(count):
    G, _ = cliques(*blocks(*[10] * count), chained=True)
    assert rate((G, blocks(*[30] * (count // 3))), min_size=25) == 1


def test_min_size_2_finds_pairs():
    assert rate(cliques(*blocks(6, 6, 6, 2, 2, 2)), min_size=2) == 1


@pytest.mark.parametrize(
    ("G", "alpha", "beta", "least", "most"),
    [
        (KARATE, 0.2, "auto", 1, 20),
        (KARATE, 0.3, "auto", 1, 6),
        (KARATE, 3, "auto", 1, 20),
        (POINTS, 0, 0, 20, 60),
        (POINTS, 0, 0, 20, 22),
        (nx.ring_of_cliques(8, 8), -0.1, "auto", 8, 64),
        (nx.ring_of_cliques(4, 8), -0.5, 0.5, 8, 32),
        (nx.disjoint_union(KARATE, nx.empty_graph(30)), "auto", 0, 1, 5),
        (nx.empty_graph(10), 0, 0, 3, 4),
    ],
)
def test_a_request_that_can_be_met_is_met(G, alpha, beta, least, most):
    sizes = list(map(len, neo_cover(G, "auto", alpha, beta, min_size=least, max_size=most, seed=0)))
    assert least <= min(sizes) <= max(sizes) <= most
    assert alpha == "auto" or sum(sizes) == round((1 + alpha) * len(G))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_size": 0}, "max_size must be an integer of at least 1"),
        ({"max_size": 2, "fixed": [{0, 1, 2}]}, r"fixed\[0\] has 3 .* max_size=2"),
        ({"max_size": 5, "k": 3}, "max_size .* together with k"),
        ({"max_size": 5, "min_size": 6}, "min_size=6 is above max_size=5"),
        ({"max_size": 2, "alpha": 3}, "max_size=2, alpha=3.0 cannot be met"),
        (
            {"min_size": 15, "max_size": 16, "alpha": 0},
            "min_size=15, max_size=16, alpha=0.0 cannot",
        ),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met_names_its_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        neo_cover(KARATE, seed=0, **options)


def test_a_min_size_above_every_component_is_refused():
    with pytest.raises(ValueError, match="no connected part of G has min_size=5"):
        neo_cover(nx.caveman_graph(5, 4), min_size=5, seed=0)


@pytest.mark.parametrize("kind", ["tree", "points", "novel"])
def test_a_warm_start_keeps_the_bounds_and_the_untouched_communities(kind):
    G, bounds = KINDS[kind].copy(), {"min_size": 4, "max_size": 10}
    before, hosts = neo_cover(G, seed=0, **bounds), list(G)[-4:]
    G.add_edges_from((f"new {host}", host) for host in hosts)
    after = neo_cover(G, init=before, seed=1, **bounds)
    assert_useful(G, after, 4, 10)
    assert after.outliers <= before.outliers
    assert np.mean([c in after.communities for c in before if c.isdisjoint(hosts)]) > 0.9


def test_the_options_combine():
    G, truth = planted(600, 6, 0, 0, average_degree=20)
    nx.set_node_attributes(G, {v: str(j) for j, c in enumerate(truth) for v in c}, "team")
    known = {min(c) for c in truth[:3]}
    G.add_edge(*sorted(known)[:2], weight=-1)
    cover = neo_cover(G, alpha=0.05, max_size=60, fixed=[known], features=["team"], seed=0)
    assert len(cover[0]) <= 60
    assert any(known <= c for c in cover)
    assert sum(map(len, cover)) == 630
