"""Overlapping communities, and the nodes that belong to none, in networkx graphs."""

from nx_neo import quality
from nx_neo._warnings import NEOWarning
from nx_neo.cover import Cover
from nx_neo.drawing import draw_clusters, draw_communities
from nx_neo.export import set_community_attributes
from nx_neo.generators import planted_cover_graph
from nx_neo.kernel import graph_kernel

__all__ = [
    "Cover",
    "NEOWarning",
    "draw_clusters",
    "draw_communities",
    "graph_kernel",
    "planted_cover_graph",
    "quality",
    "set_community_attributes",
]
