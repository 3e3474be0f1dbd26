import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import networkx as nx
import numpy as np
import pytest
import scipy.linalg  # noqa: F401  # loads SciPy's BLAS before the limits are read
from threadpoolctl import threadpool_info, threadpool_limits

import nx_neo
from nx_neo._core.threads import Workers, even_blocks, single_threaded_blas
from nx_neo._input.arguments import count_threads


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def three_blas_threads():
    """Set the limit from a thread that ends, as threadpoolctl would obey no other."""

    def limit(count):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(threadpool_limits, count, "blas").result()

    if not (before := blas_threads()):
        pytest.skip("threadpoolctl does not know this BLAS")
    limit(3)
    assert blas_threads() == {3}
    yield
    limit(max(before))


@pytest.mark.usefixtures("three_blas_threads")
@pytest.mark.parametrize("leaving", [(0, 1), (1, 0)], ids=["crossed", "nested"])
def test_blas_is_limited_until_the_last_call_ends(leaving):
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        threads, calls = [first, second], [single_threaded_blas(), single_threaded_blas()]
        for thread, call in zip(threads, calls, strict=True):
            thread.submit(call.__enter__).result()
        seen = [blas_threads()]
        for i in leaving:
            threads[i].submit(calls[i].__exit__, None, None, None).result()
            seen.append(blas_threads())
        assert seen == [{1}, {1}, {3}]
        with threadpool_limits(2, "blas"):  # no thread of ours has kept control
            assert blas_threads() == {2}


@pytest.mark.usefixtures("three_blas_threads")
def test_a_limit_of_the_callers_comes_back_after_an_error():
    with threadpool_limits(2, "blas"):
        with pytest.raises(ZeroDivisionError), single_threaded_blas():
            1 / (blas_threads() != {1})
        assert blas_threads() == {2}
    assert blas_threads() == {3}


@pytest.mark.usefixtures("three_blas_threads")
def test_concurrent_calls_on_shared_input_agree_with_single_ones():
    G = nx.ring_of_cliques(300, 6)
    X = np.random.default_rng(0).normal(size=(1500, 4))

    def both(seed):
        cover = nx_neo.neo_kmeans(X, 4, 0.1, 0, n_init=1, seed=seed, n_jobs=2)
        return cover.communities, nx_neo.neo_communities(G, seed=seed, n_jobs=2)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(both, [0, 1] * 2)) == [both(0), both(1)] * 2
    assert blas_threads() == {3}


def test_every_block_is_done_once_and_results_keep_their_order():
    done = []
    with Workers(4) as workers:
        results = workers.map(lambda start, _: done.append(start) or start, even_blocks(50_000, 1))
    assert results == sorted(done) == list(range(50_000))


def test_workers_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=60)
    with Workers(3) as workers:
        assert sorted(workers.map(lambda *_: meeting.wait(), even_blocks(3, 1))) == [0, 1, 2]


@pytest.mark.parametrize(
    ("variable", "n_jobs", "expected"),
    [
        *[(unset, -1, 8) for unset in ("", "0", "many", "99")],
        ("", -2, 7),
        ("", -20, 1),
        ("3", -1, 3),
        (" 3,2", -1, 3),
        ("3", 5, 5),
    ],
)
def test_negative_n_jobs_counts_from_the_usable_cpus(monkeypatch, variable, n_jobs, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert count_threads(n_jobs) == expected


def test_the_variable_of_joblib_limits_the_threads(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert count_threads(-1) == 1
