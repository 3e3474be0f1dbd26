"""Refuses a request that cannot fit in memory.

This cannot be left to the system: Linux grants each allocation, and later kills the process without
a message. A container's limit is read from its file, as neither Python nor psutil reports it.
"""

import contextlib
import functools
import os
from pathlib import Path

# Measured at 13 million memberships, where the relaxation sets the peak.
BYTES_PER_MEMBERSHIP = 300

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_WHEN_UNKNOWN = 1 << 40  # Windows does not say, but raises MemoryError rather than kill


@functools.cache
def memory_limit() -> int:
    """Return the bytes of physical memory, or the container's limit if that is lower."""
    limits = []
    with contextlib.suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits, default=_WHEN_UNKNOWN)


def check_fits(needed: int, what: str, remedy: str) -> None:
    """Raise ValueError if `what` needs more bytes than the machine has."""
    if needed > memory_limit():
        raise ValueError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory_limit() / 1e9:,.1f} GB: {remedy}"
        )
