"""Measuring one call, in a process of its own, so that it can be cut short and disturbs no other.

The processes are forked, so this does not run on Windows.
"""

import contextlib
import ctypes
import gc
import multiprocessing
import platform
import re
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
Call: TypeAlias = Callable[[], object]

LATE, FAILED = "–", "error"  # what stands in a table for a missing result
RUNS, PATIENCE = 3, 0.5  # a call is repeated until it has had so many runs, or so many seconds


class Cost(NamedTuple):
    """The CPU seconds of a call, and with glibc the most memory that it adds, in MB."""

    seconds: float
    megabytes: float | None


def apart(job: Callable[[], Result], limit: float) -> Result | str:
    """Return what `job` gives on one thread, or `FAILED`, or `LATE` after `limit` CPU seconds."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def work() -> None:
        gc.freeze()  # or the job would pay for collections that scan the inputs of all other jobs
        warnings.simplefilter("ignore")
        signal.setitimer(signal.ITIMER_PROF, limit)  # CPU time, so a busy machine costs no result
        with threadpool_limits(1), contextlib.redirect_stdout(sys.stderr):
            result = job()
        signal.setitimer(signal.ITIMER_PROF, 0)
        writer.send(result)

    child = context.Process(target=work)
    child.start()
    writer.close()
    try:
        return reader.recv()
    except EOFError:
        child.join()
        return LATE if child.exitcode == -signal.SIGPROF else FAILED
    finally:
        child.join()
        reader.close()


def measure(call: Call) -> Cost:
    """Return the least time and memory over a few runs. Only the first one pays for imports."""
    times, peaks = [], []
    while not times or (len(times) < RUNS and sum(times) < PATIENCE):
        before, started = _reset_peak(), _cpu_seconds()
        call()
        times.append(_cpu_seconds() - started)
        if before is not None:
            peaks.append(_peak() - before)
    return Cost(min(times), min(peaks, default=None))


def best(call: Callable[[], Result]) -> tuple[Result, float]:
    """Return what a call gives in this process, and the CPU seconds of its quickest run."""
    results: list[Result] = []
    with threadpool_limits(1):
        cost = measure(lambda: results.append(call()))
    return results[0], cost.seconds


def _cpu_seconds() -> float:
    import resource

    # Under the timer of `apart`, Linux moves time.process_time only every few milliseconds.
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _reset_peak() -> float | None:
    if platform.libc_ver()[0] != "glibc":
        return None
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")
    return _peak()


def _peak() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1.024e-3
