"""A thread pool over blocks of rows.

Blocks depend on the data alone, and results come back in block order. That is what makes a
result the same for any number of threads.
"""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.typing import Indices, Offsets

Block: TypeAlias = tuple[int, int]
Result = TypeVar("Result")

# About half a millisecond of work: long enough to hide the cost of a call from Python.
BLOCK_WORK = 1 << 16
# The entries that a loop on one thread handles at a time, which bounds its scratch memory.
SCRATCH_ENTRIES = 1 << 20
# No block has more work than this, because Ctrl-C has to wait for a block to end.
_LONGEST_WORK = 1 << 22
# With this many batches, few of a node's neighbours move at the same time as the node does.
_BATCHES = 16


def sparse_blocks(indptr: Offsets, work: int = BLOCK_WORK) -> list[Block]:
    """Split the rows of a sparse matrix into runs of about `work` rows plus entries."""
    done = indptr + np.arange(len(indptr))
    cuts = np.searchsorted(done, np.arange(0, done[-1], work))
    return list(pairwise(dict.fromkeys([*cuts.tolist(), len(indptr) - 1])))


def bounded_blocks(entries: NDArray[Any]) -> list[Block]:
    """Split rows into runs of about `SCRATCH_ENTRIES`, given the entries that each row touches."""
    return sparse_blocks(np.concatenate([[0], np.cumsum(entries)]), SCRATCH_ENTRIES)


def even_blocks(n: int, rows: int) -> list[Block]:
    """Split `n` rows into runs of `rows`."""
    return [(start, min(start + rows, n)) for start in range(0, n, rows)]


def random_batches(n: int, rng: np.random.Generator) -> list[Indices]:
    """Deal the nodes into batches, whose nodes can choose their moves at the same time."""
    keys = rng.integers(_BATCHES, size=n, dtype=np.uint8)
    order = np.argsort(keys, kind="stable").astype(np.int32)
    return [order[n * j // _BATCHES : n * (j + 1) // _BATCHES] for j in range(_BATCHES)]


def usable_cpus() -> int:
    """Count CPUs as scikit-learn does: by joblib, and within OMP_NUM_THREADS.

    joblib sets that variable in its worker processes, so that they do not crowd one another.
    """
    from joblib import cpu_count  # slow to import

    cpus: int = cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cpus, int(limit) or cpus) if limit.isdecimal() else cpus


class Workers:
    """The threads of one call. They start on first need and end with the `with` block."""

    def __init__(self, count: int = 1, parent: "Workers | None" = None) -> None:
        self.count, self._parent, self._ended = count, parent, False
        self._pool = ThreadPoolExecutor(max(count - 1, 1), thread_name_prefix="nx_neo")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended = True
        self._pool.shutdown(cancel_futures=True)

    def few_blocks(self, work: Offsets) -> list[Block]:
        """Split rows by their cumulative `work`, for a task that is costly to set up.

        These blocks depend on the number of threads, so the task's result must not.
        """
        total = len(work) + int(work[-1])
        if total < BLOCK_WORK:
            return [(0, len(work) - 1)]
        return sparse_blocks(work, min(total // (3 * self.count - 2) + 1, _LONGEST_WORK))

    def map(self, task: Callable[[int, int], Result], blocks: Sequence[Block]) -> list[Result]:
        """Return `task(start, stop)` for each block. The calling thread does its share."""
        if self._parent and self._parent._ended:
            raise CancelledError  # only the main thread hears Ctrl-C, so the other runs end here
        if self.count == 1 or len(blocks) == 1:
            return [task(*block) for block in blocks]
        results: list[Any] = [None] * len(blocks)
        queue = deque(range(len(blocks)))  # unlike an iterator, safe to share without the GIL

        def work() -> None:
            try:
                while (index := _take(queue)) is not None:
                    results[index] = task(*blocks[index])
            finally:
                queue.clear()  # after an error or Ctrl-C, leave the others nothing to do

        helpers = [self._pool.submit(work) for _ in range(min(self.count, len(blocks)) - 1)]
        work()
        for helper in helpers:
            helper.result()
        return results

    def map_runs(self, run: Callable[[int, "Workers"], Result], count: int) -> list[Result]:
        """Return `run(number, workers)` for each of `count` runs, which share out the threads."""

        def task(number: int, _: int) -> Result:
            with Workers(max(self.count // count, 1), self) as workers:
                return run(number, workers)

        return self.map(task, even_blocks(count, 1))


def _take(queue: deque[int]) -> int | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


class _BlasLimit:
    """Holds BLAS to one thread while any call needs it; the limit is process-wide.

    After a thread sets a limit, threadpoolctl ignores all other threads until that thread leaves
    one of threadpoolctl's `with` blocks. So the first call enters and leaves an empty block, and
    the last call, which may be on another thread, can then lift the limit.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @functools.cached_property
    def _blas(self) -> Any:
        import scipy.linalg  # noqa: F401  # SciPy has a BLAS of its own, found only once loaded
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    @contextlib.contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = self._blas.limit(limits=1)
                with self._blas.limit():
                    pass
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    with self._limit:
                        pass


single_threaded_blas = _BlasLimit()
