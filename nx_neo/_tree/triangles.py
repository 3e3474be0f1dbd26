"""Counts links and triangles, which tell a randomly linked group from a patch of a continuum."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats

# The most that clustering may differ from the edge density p, in units of p(1 − p), in communities
# that are random inside. Planted groups measure below 0.2, and patches of a continuum above 0.3.
RANDOM_INSIDE = 0.2
_SAMPLED_MEMBERS, _SAMPLED_PATHS = 1000, 2_000_000  # they give the clustering to within about 1%


def edge_density(graph: Graph, cover: Memberships, workers: Workers) -> Floats:
    """Return for each community the share of its pairs of members that are linked."""
    return _density_of_induced(graph.induced(cover, workers), cover)


def _density_of_induced(induced: Graph, cover: Memberships) -> Floats:
    ends = np.diff(induced.indptr[cover.by_cluster[0]])
    return np.asarray(ends / np.maximum(cover.sizes * (cover.sizes - 1), 1))


def clustering_and_density(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> tuple[float, float]:
    """Return how often two neighbours of a member are linked, and how often any two members are.

    Both count only what lies inside communities, and weigh a member by its pairs of neighbours.
    """
    induced = graph.induced(cover, workers)
    inside = induced.matrix().sign()
    members = rng.permutation(cover.total)[:_SAMPLED_MEMBERS]
    degree = np.diff(inside.indptr)
    # The neighbours of a great hub each cost its degree, so fewer of them are sampled.
    members = members[: np.searchsorted(np.cumsum(inside[members] @ degree), _SAMPLED_PATHS) + 1]
    rows, degree = inside[members], degree[members]
    pairs = degree * (degree - 1.0) + 1e-9
    density = np.repeat(_density_of_induced(induced, cover), cover.sizes)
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
