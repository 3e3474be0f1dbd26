import gc
import logging
import multiprocessing
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import oracle
import pytest
import scipy.sparse as sp

from nx_neo import neo_communities, neo_cover, planted_cover_graph

KARATE = nx.karate_club_graph()


@pytest.fixture(scope="module")
def large():
    """A weighted graph with enough edges to be shared among threads."""
    A = sp.triu(nx.to_scipy_sparse_array(planted_cover_graph(8000, 40, average_degree=20, seed=0)))
    A.data = np.random.default_rng(0).uniform(0.5, 2, A.nnz)
    return (A + A.T).tocsr()


@pytest.fixture
def started(monkeypatch):
    """The threads that are started during the test."""
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: (threads.append(self), start(self)))
    return threads


def bits(G, n_jobs=2, **options):
    cover = neo_cover(G, n_jobs=n_jobs, **{"seed": 0} | options)
    return cover.communities, cover.history, cover.strength.data.tobytes()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be .* not 0"),
        ({"k": 2.5}, TypeError, "k must be an integer.* not 2.5"),
        ({"k": True}, TypeError, "k must be an integer.* not True"),
        ({"k": None}, TypeError, 'k must be .* or "auto", not None'),
        ({"k": "2"}, ValueError, "k must be .* not '2'"),
        ({"k": 35}, ValueError, "k must be at most .* 34, not 35"),
        ({"k": 2, "alpha": 1.5}, ValueError, "alpha must be at most k - 1 = 1.* not 1.5"),
        ({"alpha": 34}, ValueError, "alpha must be at most .* not 34"),
        ({"alpha": -1}, ValueError, "alpha must be .* not -1"),
        ({"alpha": -0.2, "beta": 0.1}, ValueError, "alpha must be at least -beta.* not -0.2"),
        ({"k": 30, "alpha": -0.5}, ValueError, "alpha=-0.5 .* too few for k=30"),
        ({"alpha": np.nan}, ValueError, "alpha must be .* not nan"),
        ({"alpha": 10**400}, ValueError, "alpha must be .* not 1000"),
        ({"alpha": None}, TypeError, "alpha must be .* not None"),
        ({"beta": -0.1}, ValueError, "beta must be .* not -0.1"),
        ({"beta": 1}, ValueError, "beta .* below 1, not 1"),
        ({"beta": np.nan}, ValueError, "beta must be .* not nan"),
        ({"beta": "0.1"}, ValueError, "beta must be .* not '0.1'"),
        ({"init": "k-means++"}, ValueError, r"init must be .*multilevel.* not 'k-means\+\+'"),
        ({"init": None}, TypeError, "init must be .* not None"),
        ({"init": {0: 0, 1: 1}}, TypeError, "init must be a list of sets"),
        ({"init": [0, 1]}, TypeError, r"init\[0\] must be a set"),
        ({"init": []}, ValueError, "init must hold .* not 0"),
        ({"init": [{0}, {34}]}, ValueError, r"init\[1\] holds 34, which is not in G"),
        ({"init": [{0}, set()]}, ValueError, r"init\[1\] is empty"),
        ({"init": [{0}, {1}], "k": 3}, ValueError, "init must hold k=3 sets, not 2"),
        (
            {"init": [{0}, {1}], "alpha": 2, "beta": 0},
            ValueError,
            "alpha must be at most k - 1 = 1",
        ),
        ({"sigma": -1}, ValueError, "sigma must be .* not -1"),
        ({"sigma": np.inf}, ValueError, "sigma must be .* not inf"),
        ({"sigma": None}, TypeError, 'sigma must be .* or "auto", not None'),
        ({"max_iter": 0}, ValueError, "max_iter must be .* not 0"),
        ({"tol": np.nan}, ValueError, "tol must be .* not nan"),
        ({"seed": 0.5}, TypeError, "seed must be .* not 0.5"),
        ({"seed": "0"}, TypeError, "seed must be .* not '0'"),
        ({"n_jobs": 0}, ValueError, "n_jobs must be .* not 0"),
        ({"n_jobs": 1.5}, TypeError, "n_jobs must be .* not 1.5"),
        ({"G": nx.Graph(), "k": 2}, ValueError, "G has no nodes"),
        ({"G": np.ones((2, 3))}, ValueError, "G must be a square matrix"),
        (
            {"G": sp.csr_array((10**6, 10**6)), "k": 100_000, "alpha": 50_000},
            ValueError,
            "alpha=50000.* would need about .* GB.*lower alpha",
        ),
    ],
)
def test_bad_arguments_are_named_before_any_work(options, error, message, caplog):
    with caplog.at_level(logging.INFO, "nx_neo"), pytest.raises(error, match=message):
        neo_communities(**{"G": KARATE} | options)
    assert not caplog.records


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize(
    "options",
    [
        {"beta": 1 - 1e-16},
        {"alpha": -33 / 34},
        {"alpha": 1e-17},
        {"sigma": 1e308},
        {"tol": 1e308, "max_iter": 10**30, "n_jobs": 10**6},
    ],
    ids=str,
)
def test_arguments_at_the_edge_of_their_range_keep_the_contract(options):
    given = [options.get(name, "auto") for name in ("k", "alpha", "beta")]
    for G in KARATE, nx.complete_graph(34):
        oracle.check_contract(neo_cover(G, seed=0, **options), *given, np.zeros(34, bool))


@pytest.mark.parametrize("make", [int, random.Random, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_seed_decides_the_result(make):
    G = nx.cycle_graph(90)
    first, again, *others = (neo_communities(G, 5, 0, 0, seed=make(s)) for s in (1, 1, 2, 3, 4, 5))
    assert first == again
    assert sum(other != first for other in others) >= 3


def test_numpy_scalars_and_fractions_are_numbers():
    found = neo_communities(
        KARATE, np.int8(3), np.float32(0.25), Fraction(1, 8), seed=np.uint64(7), n_jobs=np.int64(2)
    )
    assert found == neo_communities(KARATE, 3, 0.25, 0.125, seed=7)


@pytest.mark.parametrize("init", ["lrsdp", [range(12), range(12, 24), range(24, 34)]])
def test_any_hashable_nodes_give_the_same_answer(init):
    names = [1, "1", (0, 1), object(), frozenset(), 2.5, b"1", *range(10**20, 10**20 + 270, 10)]

    def named(communities):
        return [{names[node] for node in community} for community in communities]

    G = nx.relabel_nodes(KARATE, dict(enumerate(names)))
    found = neo_communities(G, 3, init=init if init == "lrsdp" else named(init), seed=0)
    assert found == named(neo_communities(KARATE, 3, init=init, seed=0))


def reweighted(convert, kind=nx.Graph):
    G = nx.empty_graph(34, kind)
    for u, v, weight in KARATE.edges(data="weight"):
        G.add_weighted_edges_from((u, v, part) for part in convert(weight))
    return G


@pytest.mark.parametrize(
    "G",
    [
        pytest.param(nx.freeze(KARATE.copy()), id="frozen"),
        pytest.param(nx.compose(KARATE, nx.star_graph([34, 0, 9])).subgraph(range(34)), id="view"),
        pytest.param(reweighted(lambda weight: [Decimal(weight)]), id="Decimal"),
        pytest.param(reweighted(lambda weight: [Fraction(weight, 4)]), id="Fraction"),
        pytest.param(reweighted(lambda weight: [1, weight - 1], nx.MultiGraph), id="parallel"),
        pytest.param(reweighted(lambda weight: [weight * 2.0**-1000]), id="tiny"),
        pytest.param(reweighted(lambda weight: [weight * 2.0**1000]), id="huge"),
        pytest.param(nx.to_numpy_array(KARATE), id="dense"),
        pytest.param(sp.coo_matrix(nx.to_numpy_array(KARATE, dtype=np.int8)), id="sparse"),
    ],
)
def test_every_form_gives_the_same_answer(G):
    assert neo_communities(G, seed=0) == neo_communities(KARATE, seed=0)


def test_the_hash_seed_changes_nothing():
    script = """if True:
        import networkx as nx, nx_neo
        G = nx.relabel_nodes(nx.grid_2d_graph(9, 9), str)
        first = nx_neo.neo_communities(G, seed=0)
        for found in first, nx_neo.neo_communities(G, alpha=0.3, init=first, seed=0):
            print([sorted(community) for community in found])
    """
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | variable)
        for variable in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert b"(8, 8)" in first
    assert first == second


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize("sigma", ["auto", 0, 1])
@pytest.mark.parametrize("given", [("auto",) * 3, (3, 0, 0), (4, 0.5, 0.1)], ids=str)
@pytest.mark.parametrize(
    "G",
    [nx.cycle_graph(24), nx.complete_graph(12), nx.petersen_graph(), nx.turan_graph(12, 2)],
    ids=["cycle", "clique", "Petersen", "bipartite"],
)
def test_it_ends_on_ties(G, given, sigma):
    cover = neo_cover(G, *given, sigma=sigma, tol=0, max_iter=1000, seed=0)
    oracle.check_contract(cover, *given, np.zeros(len(G), bool))
    assert cover.converged


@pytest.mark.filterwarnings("ignore::nx_neo.NEOWarning")
@pytest.mark.parametrize("options", [{}, {"k": 60, "alpha": 1, "beta": 0.05, "sigma": 0}], ids=str)
def test_any_number_of_threads_gives_the_same_bits_and_all_end(large, started, options):
    alone = bits(large, None, **options)
    assert not started
    assert bits(large, 2, **options) == bits(large, 5, **options) == alone
    assert started
    assert not any(thread.is_alive() for thread in started)


def test_a_small_graph_starts_no_thread(started):
    neo_cover(nx.les_miserables_graph(), seed=0, n_jobs=4)
    assert not started


def test_calls_from_several_threads_agree(large):
    graphs = [large, KARATE, large, KARATE]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(bits, graphs)) == [bits(large), bits(KARATE)] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")  # BLAS has threads
def test_a_fork_pool_works_after_a_threaded_call(large):
    expected = bits(large)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bits, [large]).get(timeout=300) == expected


def test_repeated_calls_leak_no_memory():
    def blocks_after(calls):
        for _ in range(calls):
            neo_cover(G, seed=0)
        gc.collect()
        clear_caches()
        return sys.getallocatedblocks()

    # The interpreter keeps the names of attributes, in a cache that is slow to fill.
    clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache
    G = nx.barbell_graph(4, 1)
    warm = blocks_after(50)
    assert blocks_after(100) - warm < 50  # a leak is at least one object a call
