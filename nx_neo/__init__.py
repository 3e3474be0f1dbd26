"""Overlapping communities, and the nodes that belong to none, in networkx graphs."""

from nx_neo import quality
from nx_neo._warnings import NEOWarning
from nx_neo.cover import Cover
from nx_neo.generators import planted_cover_graph
from nx_neo.kernel import graph_kernel

__all__ = [
    "Cover",
    "NEOWarning",
    "graph_kernel",
    "planted_cover_graph",
    "quality",
]
