"""A greatest size."""

import networkx as nx
import pytest
from graphs import (
    blocks,
    cliques,
    covers,
    neighbours,
    planted,
    rate,
)
from hypothesis import given
from hypothesis import strategies as st
from test_contract import WEIGHTS, graphs

from nx_neo import neo_cover

quiet = pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")


@pytest.mark.parametrize("most", [8, 30, 150])
@pytest.mark.parametrize(
    "G",
    [planted(600, 6, 0.1, 0)[0], neighbours([[0, 0], [9, 0]], 200)[0]],
    ids=["planted", "points"],
)
def test_max_size_is_kept_without_making_outliers(G, most):
    for capped, free in zip(covers(G, max_size=most), covers(G), strict=True):
        assert len(capped[0]) <= most
        assert len(capped.outliers) <= len(free.outliers)


def test_max_size_divides_where_the_graph_is_thinnest():
    G, truth = cliques(*blocks(*[10] * 8))
    G.add_edges_from(
        (u, u + 10 + i) for j in range(0, 80, 20) for u in range(j, j + 5) for i in range(5)
    )
    assert rate((G, truth), max_size=12) == 1


@quiet
@given(graphs(WEIGHTS), st.integers(1, 8))
def test_max_size_holds_on_any_graph(G, most):
    assert len(neo_cover(G, max_size=most, seed=0)[0]) <= most


@quiet
def test_the_options_combine():
    G, truth = planted(600, 6, 0, 0, average_degree=20)
    nx.set_node_attributes(G, {v: str(j) for j, c in enumerate(truth) for v in c}, "team")
    known = {min(c) for c in truth[:3]}
    G.add_edge(*sorted(known)[:2], weight=-1)
    cover = neo_cover(G, alpha=0.05, max_size=60, fixed=[known], features=["team"], seed=0)
    assert len(cover[0]) <= 60
    assert any(known <= c for c in cover)
    assert sum(map(len, cover)) == 630


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_size": 0}, ValueError, "max_size must be an integer of at least 1"),
        ({"max_size": 5, "k": 3}, ValueError, "max_size .* together with k"),
        ({"max_size": 5, "min_size": 6}, ValueError, "min_size=6 is above max_size=5"),
        ({"max_size": 2, "fixed": [{0, 1, 2}]}, ValueError, r"fixed\[0\] has 3 .* max_size=2"),
        ({"max_size": 20, "alpha": 3}, ValueError, "max_size=20 have no room .* alpha"),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_met_names_both_sides(options, error, message):
    with pytest.raises(error, match=message):
        neo_cover(nx.karate_club_graph(), seed=0, **options)
