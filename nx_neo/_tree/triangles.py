"""Counts triangles, which tell a group of randomly linked nodes from a patch of a continuum."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers

# The most that clustering may differ from the edge density p, in units of p(1 − p), in communities
# that are random inside. Planted groups measure below 0.2, and patches of a continuum above 0.3.
RANDOM_INSIDE = 0.2
_SAMPLED_MEMBERS, _SAMPLED_PATHS = 1000, 2_000_000  # they give the clustering to within about 1%


def clustering_and_density(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> tuple[float, float]:
    """Return how often two neighbours of a member are linked, and how often any two members are.

    Both count only what lies inside communities, and weigh a member by its pairs of neighbours.
    """
    inside = graph.induced(cover, workers).matrix().sign()
    members = rng.permutation(cover.total)[:_SAMPLED_MEMBERS]
    degree = np.diff(inside.indptr)
    # The neighbours of a great hub each cost its degree, so fewer of them are sampled.
    members = members[: np.searchsorted(np.cumsum(inside[members] @ degree), _SAMPLED_PATHS) + 1]
    rows, degree = inside[members], degree[members]
    pairs = degree * (degree - 1.0) + 1e-9
    ends = np.diff(inside.indptr[cover.by_cluster[0]])
    density = np.repeat(ends / np.maximum(cover.sizes * (cover.sizes - 1), 1), cover.sizes)
    clustering = (rows @ inside).multiply(rows).sum() / pairs.sum()
    return float(clustering), float(np.average(density[members], weights=pairs))


def are_random_inside(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> bool:
    """Tell whether two neighbours of a member are linked just as often as any two members.

    That holds in a clique or a planted group, and never in a patch of a continuum.
    """
    clustering, density = clustering_and_density(graph, cover, rng, workers)
    return abs(clustering - density) < RANDOM_INSIDE * density * (1 - density) + 1e-6
