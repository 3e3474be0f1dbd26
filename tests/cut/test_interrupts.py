"""Ctrl-C is heard in every phase of a call on a graph, and leaves no thread behind."""

import signal
import threading
import time
from contextlib import contextmanager

import networkx as nx
import numpy as np
import pytest

from nx_neo import neo_communities, planted_cover_graph
from nx_neo._core.progress import Progress
from nx_neo._core.threads import Workers

needs_timer = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="no interval timer")
calls = pytest.mark.parametrize("given", [(), (40, 0.2, 0)], ids=["guided", "unguided"])


@pytest.fixture(scope="module")
def large():
    return nx.to_scipy_sparse_array(planted_cover_graph(6000, 40, average_degree=30, seed=0))


@contextmanager
def signalled(handler):
    """Keep a signal pending, so that `handler` runs whenever Ctrl-C would be heard."""
    previous = signal.signal(signal.SIGVTALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.001, 0.001)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


@needs_timer
@calls
def test_no_kernel_is_deaf_for_a_large_share_of_a_call(large, given):
    heard = [time.thread_time()]
    with signalled(lambda: heard.append(time.thread_time())):
        neo_communities(large, *given, seed=0, n_jobs=1)
    heard.append(time.thread_time())
    assert np.diff(heard).max() < (heard[-1] - heard[0]) / 4


@calls
def test_ctrl_c_among_threads_ends_them_in_every_phase(large, given, monkeypatch):
    def phase(self, name):
        current.append(name)
        return enter(self, name)

    def interrupted_map(self, task, blocks):
        if len(blocks) > 1 and current and current[-1] not in stopped:
            stopped.append(current[-1])
            barrier = threading.Barrier(2, timeout=60)

            def press_ctrl_c(*_):
                barrier.wait()  # so the other block is on another thread
                if threading.current_thread() is threading.main_thread():
                    signal.raise_signal(signal.SIGINT)

            plain_map(self, press_ctrl_c, blocks[:2])
            pytest.fail("the call went on")
        return plain_map(self, task, blocks)

    expected, threads = neo_communities(large, *given, seed=0), set(threading.enumerate())
    enter, plain_map, current, stopped, found = Progress.phase, Workers.map, [], [], None
    monkeypatch.setattr(Progress, "phase", phase)
    monkeypatch.setattr(Workers, "map", interrupted_map)
    while found is None:
        current.clear()
        try:
            found = neo_communities(large, *given, seed=0, n_jobs=2)
        except KeyboardInterrupt:
            assert set(threading.enumerate()) == threads
    assert set(stopped) >= ({"start", "iterate", "refine"} if given else {"search"})
    assert found == expected
