"""Overlapping communities, and the nodes that belong to none, in networkx graphs."""

from nx_neo._warnings import NEOWarning
from nx_neo.cover import Cover

__all__ = [
    "Cover",
    "NEOWarning",
]
