"""Measures of communities: how well separated they are, how dense, and how clustered."""

from typing import Any, NamedTuple, Self

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.typing import Floats
from nx_neo._tree._measures import count_inside, count_triangles

# The assortativity from which a community needs no evidence from the model. Louvain's method
# reaches it in a random graph only below a mean degree of about 4.
WELL_SEPARATED = 0.6
# Communities are *random inside* if `Clustering.excess` is within this distance of 0. Cliques and
# planted groups measure below 0.2, and patches of a continuum above 0.3.
RANDOM_INSIDE = 0.2
# Clustering is measured on about so many paths of two edges, which gives it to within about 1%. A
# larger graph gets as many as it has edge ends, and a graph of great hubs at least so many members.
_PATHS, _LEAST_MEMBERS = 2_000_000, 30


def assortativity(graph: Graph, cover: Memberships) -> Floats:
    """Return how much of each community's volume stays inside: 1 for all, and 0 as by chance."""
    volume, (_, inside) = cover.sums(graph.degree), count_inside(graph, cover)
    chance = volume / graph.degree.sum()
    return np.asarray((inside / volume - chance) / np.maximum(1 - chance, 1e-9))


def edge_density(graph: Graph, cover: Memberships) -> Floats:
    """Return for each community the share of its pairs of members that are linked."""
    ends, _ = count_inside(graph, cover)
    return np.asarray(ends / np.maximum(cover.sizes * (cover.sizes - 1), 1))


class Clustering(NamedTuple):
    """For each community, the pairs of neighbours of some members, and how many are linked.

    Only edges inside the community count.
    """

    pairs: Floats
    linked: Floats
    by_density: Floats  # those expected if any two members were equally likely to be linked
    by_degrees: Floats  # those expected if members were linked at random, but kept their degrees

    @classmethod
    def of(cls, graph: Graph, cover: Memberships, rng: np.random.Generator) -> Self:
        """Count on a random sample of the members."""
        affordable = max(_PATHS, len(graph.indices)) / np.mean(graph.edge_counts**2.0)
        count = min(max(round(affordable), _LEAST_MEMBERS), cover.total)
        sample = np.sort(rng.choice(cover.total, count, replace=False))
        (edges, paths, linked), owner = count_triangles(graph, cover, sample), cover.owners[sample]
        pairs, density = edges * (edges - 1), edge_density(graph, cover)[owner]
        # The share of the other members that a neighbour is linked to, on average.
        reach = paths / np.maximum(edges * (cover.sizes[owner] - 2), 1)
        by_degrees = np.minimum(reach**2 / np.maximum(density, 1e-300), 1)
        by_member = pairs, linked, pairs * density, pairs * by_degrees
        return cls(*(sum_by(owner, counts, cover.k) for counts in by_member))

    @property
    def excess(self) -> float:
        """By how much the share of linked pairs exceeds the density p, in units of p(1 − p)."""
        return float(_excess(self.linked.sum(), self.by_density.sum(), self.pairs.sum()))

    @property
    def excess_for_degrees(self) -> Floats:
        """The same for each community, if the degrees are allowed for. It is ∞ without pairs."""
        return np.where(self.pairs > 0, _excess(self.linked, self.by_degrees, self.pairs), np.inf)


def _excess(linked: Any, expected: Any, pairs: Any) -> Any:
    return (linked - expected) / (expected * (1 - expected / np.maximum(pairs, 1)) + 1e-6)
