"""An order of nodes that does not depend on the order in which they came."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, is_dataclass
from decimal import Decimal
from numbers import Real
from operator import lt
from typing import Any


def sorted_positions(nodes: Sequence[Any]) -> list[int] | None:
    """Return the positions of distinct nodes in sorted order, or None if they have no order."""
    with suppress(TypeError):
        order = sorted(range(len(nodes)), key=nodes.__getitem__)
        ranked = list(map(nodes.__getitem__, order))
        # Sets sort without an error, but `<` means "is a subset", which leaves most pairs open.
        if all(map(lt, ranked, ranked[1:])):
            return order
    with suppress(TypeError):
        return sorted(range(len(nodes)), key=lambda i: _key(nodes[i]))
    return None


def _key(node: Any) -> tuple[Any, ...]:
    """Rank a node by its kind and then by its value. A set counts as its sorted members."""
    if isinstance(node, str):
        return 0, node
    if isinstance(node, tuple):
        return 1, list(map(_key, node))
    if isinstance(node, Real | Decimal):
        return (2, node) if node == node else (3,)  # NaN is neither below nor above a number
    if isinstance(node, frozenset):
        return 4, sorted(map(_key, node))
    if node is None:
        return (5,)
    if is_dataclass(node) and not isinstance(node, type):
        return 6, type(node).__qualname__, _key(astuple(node))
    if node.__lt__(node) is NotImplemented:
        raise TypeError(f"{type(node).__name__} has no order")
    return 7, type(node).__qualname__, node
