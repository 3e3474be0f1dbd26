"""Measures of communities: how well separated they are, how dense, and how clustered."""

from typing import NamedTuple, Self

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats
from nx_neo._tree._triangles import count_triangles

# The assortativity from which a community needs no evidence from the model. Louvain's method
# reaches it in a random graph only below a mean degree of about 4.
WELL_SEPARATED = 0.6
# Communities are *random inside* if `Clustering.excess` is within this distance of 0. Cliques and
# planted groups measure below 0.2, and patches of a continuum above 0.3.
RANDOM_INSIDE = 0.2
_SAMPLED_MEMBERS, _SAMPLED_PATHS = 1000, 2_000_000  # they give the clustering to within about 1%


def assortativity(graph: Graph, cover: Memberships, workers: Workers) -> Floats:
    """Return how much of each community's volume stays inside: 1 for all, and 0 as by chance."""
    volume = cover.sums(graph.degree)
    inside = sum_by(cover.owners, graph.induced(cover, workers).degree, cover.k)
    chance = volume / graph.degree.sum()
    return np.asarray((inside / volume - chance) / np.maximum(1 - chance, 1e-9))


def edge_density(graph: Graph, cover: Memberships, workers: Workers) -> Floats:
    """Return for each community the share of its pairs of members that are linked."""
    return _density_of_induced(graph.induced(cover, workers), cover)


def _density_of_induced(induced: Graph, cover: Memberships) -> Floats:
    ends = np.diff(induced.indptr[cover.by_cluster[0]])
    return np.asarray(ends / np.maximum(cover.sizes * (cover.sizes - 1), 1))


class Clustering(NamedTuple):
    """How often two neighbours of a member are linked, and how often chance would link them.

    All three count only edges inside communities, and weigh a member by its pairs of neighbours.
    """

    observed: float
    by_density: float  # if any two members were equally likely to be linked
    by_degrees: float  # if they were linked at random, but kept their degrees

    @classmethod
    def of(
        cls, graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
    ) -> Self:
        """Measure it on a sample of the members."""
        induced = graph.induced(cover, workers)
        sample = rng.choice(cover.total, min(cover.total, _SAMPLED_MEMBERS), replace=False)
        paths, closed = count_triangles(induced, sample, _SAMPLED_PATHS)
        sample = sample[: len(paths)]
        degree, owner = induced.edge_counts[sample], cover.owners[sample]
        pairs, density = degree * (degree - 1.0) + 1e-9, _density_of_induced(induced, cover)[owner]
        # The share of the other members that a neighbour is linked to, on average.
        reach = paths / np.maximum(degree * (cover.sizes[owner] - 2), 1)
        by_degrees = np.minimum(reach**2 / np.maximum(density, 1e-300), 1)
        sums = closed.sum(), pairs @ density, pairs @ by_degrees
        return cls(*(float(total / pairs.sum()) for total in sums))

    @property
    def excess(self) -> float:
        """By how much it exceeds the edge density p, in units of p(1 − p)."""
        return _excess(self.observed, self.by_density)

    @property
    def excess_for_degrees(self) -> float:
        """The same, if the degrees are allowed for."""
        return _excess(self.observed, self.by_degrees)


def _excess(observed: float, expected: float) -> float:
    return (observed - expected) / (expected * (1 - expected) + 1e-6)
