"""The package's warning, raised at the caller's line."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[list[str] | None] = ContextVar("held", default=None)


class NEOWarning(UserWarning):
    """The result keeps the contract, but is probably not what the caller wanted.

    The message names the argument to change.

    Examples
    --------
    >>> import warnings
    >>> import networkx as nx
    >>> import nx_neo
    >>> with warnings.catch_warnings(action="ignore", category=nx_neo.NEOWarning):
    ...     nx_neo.neo_communities(nx.empty_graph(2), k=2, alpha=0, beta=0)
    [{0}, {1}]
    """

    __module__ = "nx_neo"


def warn(message: str) -> None:
    """Issue a `NEOWarning` that points at the first frame outside this package."""
    if (messages := _held.get()) is not None:
        messages.append(message)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "nx_neo":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, NEOWarning, stacklevel=level)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collect what this thread would `warn` of. `warnings.catch_warnings` acts on all threads."""
    messages: list[str] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)
