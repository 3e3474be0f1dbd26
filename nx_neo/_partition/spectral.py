"""Large, sparse communities, which no seed grows into and no single cover makes likely.

The Bethe Hessian has a negative eigenvalue for each community that can be told from chance at all
(Saade, Krzakala and Zdeborová 2014), and just one for a random graph.
"""

import numpy as np
import scipy.sparse as sp

from nx_neo._core.eigen import leading_eigenvectors, partition_by
from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import single_threaded_blas
from nx_neo._core.typing import Floats, Indices

LEAST_NODES = 40  # a graph with no more is too small for its spectrum to tell anything
MOST_VECTORS = 32  # more communities than that are small enough for Louvain's method to find
_TOL = 1e-3  # of an eigenvalue, and also its margin over chance


def spectral_partition(
    graph: Graph, power: float, rng: np.random.Generator, most: int = MOST_VECTORS
) -> tuple[Indices, int]:
    """Partition a graph by a `power` of its weights, with their signs; return labels and number."""
    (matrix, roots), count = _bethe_matrix(graph, power), 2
    with single_threaded_blas():
        while True:
            values, vectors = leading_eigenvectors(matrix, count, _TOL, rng)
            informative = values > 1 + _TOL
            if informative.sum() < count or count >= min(most, graph.n // 4):
                return partition_by(vectors[:, informative], roots, informative.sum() + 1)
            count = min(max(2 * count, 8), most)  # in steps, as vectors of noise converge slowly


def spectral_start(graph: Graph, k: int, rng: np.random.Generator) -> Indices:
    """Partition a graph into `k` groups or fewer, whether or not chance could explain them."""
    # The self-loops of a signed graph stand for its negative degrees, and would drown its edges.
    matrix, roots = _bethe_matrix(graph.keeping(graph.tails != graph.indices), 1)
    with single_threaded_blas():
        return partition_by(leading_eigenvectors(matrix, k, _TOL, rng)[1], roots, k)[0]


def _bethe_matrix(graph: Graph, power: float) -> tuple[sp.csr_array, Floats]:
    """Return r·S⁻½AS⁻½, and the roots of the degrees.

    The Bethe Hessian is S − rA, so it is negative where this matrix has an eigenvalue above 1.
    """
    links = graph.matrix()
    links.data = np.sign(links.data) * abs(links.data) ** power
    links.data /= np.sqrt(np.mean(links.data**2))
    degree = sum_by(graph.tails, links.data**2, graph.n)
    arrival = np.mean(links.data**4)  # what the edge that a walk came by adds to a degree
    excess = max(np.average(degree, weights=degree) - arrival, 1.5 * arrival)
    scale = sp.diags_array((degree + excess - arrival) ** -0.5)
    return np.sqrt(excess) * scale @ links @ scale, np.sqrt(degree)
