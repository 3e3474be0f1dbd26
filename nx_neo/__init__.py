"""Overlapping communities, and the nodes that belong to none, in networkx graphs."""

from typing import TYPE_CHECKING

from nx_neo._core import built as _built  # noqa: F401  # isort: skip (must come first)
from nx_neo import quality
from nx_neo._core.warnings import NEOWarning
from nx_neo.communities import neo_communities, neo_cover
from nx_neo.comparison import match_communities, track_communities
from nx_neo.cover import Cover
from nx_neo.drawing import community_layout, draw_clusters, draw_communities, draw_overview
from nx_neo.explorer import explore
from nx_neo.export import community_graph, set_community_attributes
from nx_neo.flow import draw_flow
from nx_neo.generators import planted_cover_graph
from nx_neo.hierarchy import neo_hierarchy
from nx_neo.kernel import graph_kernel
from nx_neo.kmeans import estimate_alpha_beta, neo_kmeans
from nx_neo.local import neo_local
from nx_neo.relaxation import Relaxation, solve_lrsdp, solve_sdp
from nx_neo.sequence import neo_sequence

if TYPE_CHECKING:
    from nx_neo.estimator import NEOKMeans as NEOKMeans

__version__ = "0.3.0"

# NEOKMeans is left out, so that `from nx_neo import *` needs no scikit-learn.
__all__ = [
    "Cover",
    "NEOWarning",
    "Relaxation",
    "community_graph",
    "community_layout",
    "draw_clusters",
    "draw_communities",
    "draw_flow",
    "draw_overview",
    "estimate_alpha_beta",
    "explore",
    "graph_kernel",
    "match_communities",
    "neo_communities",
    "neo_cover",
    "neo_hierarchy",
    "neo_kmeans",
    "neo_local",
    "neo_sequence",
    "planted_cover_graph",
    "quality",
    "set_community_attributes",
    "solve_lrsdp",
    "solve_sdp",
    "track_communities",
]


def __getattr__(name: str) -> "type[NEOKMeans]":
    """Import scikit-learn only when its estimator is asked for."""
    if name != "NEOKMeans":
        raise AttributeError(f"module 'nx_neo' has no attribute {name!r}")
    from nx_neo.estimator import NEOKMeans

    return NEOKMeans
