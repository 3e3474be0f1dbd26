"""Measures of communities: how well separated they are, how dense, and how clustered."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._tree._triangles import count_triangles

# The assortativity from which a community needs no evidence from the model. Louvain's method
# reaches it in a random graph only below a mean degree of about 4.
WELL_SEPARATED = 0.6
# The most that clustering may differ from the edge density p, in units of p(1 − p), in communities
# that are random inside. Planted groups measure below 0.2, and patches of a continuum above 0.3.
RANDOM_INSIDE = 0.2
_SAMPLED_MEMBERS, _SAMPLED_PATHS = 1000, 2_000_000  # they give the clustering to within about 1%


def assortativity(graph: Graph, cover: Memberships, workers: Workers) -> Floats:
    """Return how much of each community's volume stays inside: 1 for all, and 0 as by chance."""
    volume = sum_by(cover.clusters, graph.degree[cover.points], cover.k)
    inside = sum_by(cover.owners, graph.induced(cover, workers).degree, cover.k)
    chance = volume / graph.degree.sum()
    return np.asarray((inside / volume - chance) / np.maximum(1 - chance, 1e-9))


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
    sample = rng.choice(cover.total, min(cover.total, _SAMPLED_MEMBERS), replace=False)
    read, closed = count_triangles(induced, sample, _SAMPLED_PATHS)
    degree = induced.edge_counts[sample[:read]]
    pairs = degree * (degree - 1.0) + 1e-9
    density = _density_of_induced(induced, cover)[cover.owners[sample[:read]]]
    return float(closed / pairs.sum()), float(pairs @ density / pairs.sum())


def are_random_inside(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> bool:
    """Tell whether two neighbours of a member are linked just as often as any two members.

    That holds in a clique or a planted group, and never in a patch of a continuum.
    """
    clustering, density = clustering_and_density(graph, cover, rng, workers)
    return abs(clustering - density) < RANDOM_INSIDE * density * (1 - density) + 1e-6
