"""`n_init` keeps the best or the most typical of several runs."""

import logging
import signal
import threading
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from nx_neo import NEOWarning, neo_communities, neo_cover, planted_cover_graph, quality

calls = pytest.mark.parametrize("given", [(), (4,), (4, 0.2, 0)], ids=["default", "k", "papers"])


def test_more_runs_never_end_at_a_higher_cut_and_often_at_a_lower():
    G = nx.gnm_random_graph(80, 300, seed=0)
    one, several = (
        np.array([neo_cover(G, 5, 0.2, 0, n_init=runs, seed=seed).objective for seed in range(6)])
        for runs in (1, 6)
    )
    assert (several <= one).all()
    assert (several < one).mean() >= 0.5


def test_more_runs_agree_better_between_seeds():
    G = nx.random_geometric_graph(300, 0.1, seed=0)
    one, several = (
        [neo_communities(G, 12, n_init=runs, seed=seed) for seed in range(6)] for runs in (1, 9)
    )
    one, several = (
        np.mean([quality.average_f1(*pair) for pair in combinations(covers, 2)])
        for covers in (one, several)
    )
    assert several > one


@calls
def test_the_threads_have_no_effect(given):
    G = nx.les_miserables_graph()
    covers = [neo_communities(G, *given, n_init=3, seed=0, n_jobs=jobs) for jobs in (1, 2, 7)]
    assert covers[0] == covers[1] == covers[2]


def test_only_the_kept_run_warns_and_at_the_callers_line():
    with pytest.warns(NEOWarning, match="found no communities") as caught:
        neo_communities(nx.complete_graph(12), n_init=4, seed=0, n_jobs=2)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_graph_without_edges_has_nothing_to_choose():
    with pytest.warns(NEOWarning, match="isolated"):
        assert neo_communities(nx.empty_graph(2), 2, 0, 0, n_init=3) == [{0}, {1}]


def test_the_bar_counts_the_runs(capsys):
    pytest.importorskip("tqdm")
    neo_communities(nx.karate_club_graph(), n_init=5, seed=0, n_jobs=1, progress=True)
    assert "5/5" in capsys.readouterr().err


def test_ctrl_c_ends_the_runs_on_the_other_threads(caplog):
    def press_ctrl_c(record):
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)
        return True

    G, threads = planted_cover_graph(3000, 30, seed=0), set(threading.enumerate())
    caplog.set_level(logging.INFO, "nx_neo")
    caplog.handler.addFilter(press_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            neo_communities(G, n_init=50, seed=0, n_jobs=2)
    finally:
        caplog.handler.removeFilter(press_ctrl_c)
    assert set(threading.enumerate()) == threads
    assert sum(message.startswith("runs") for message in caplog.messages) < 25


@pytest.mark.parametrize(
    ("n_init", "error"), [(0, ValueError), (2.5, TypeError), (None, TypeError)]
)
def test_n_init_is_a_positive_integer(n_init, error):
    with pytest.raises(error, match="n_init"):
        neo_communities(nx.karate_club_graph(), n_init=n_init)
