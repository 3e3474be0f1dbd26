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
_MOST_VECTORS = 32  # more communities than that are small enough for Louvain's method to find
_TOL = 1e-3  # of an eigenvalue, and also its margin over chance


def spectral_partition(
    graph: Graph, power: float, rng: np.random.Generator, most: int = _MOST_VECTORS
) -> tuple[Indices, int]:
    """Partition a graph by a `power` of its weights, with their signs; return labels and number."""
    links = graph.matrix()
    links.data = np.sign(links.data) * abs(links.data) ** power
    links.data /= np.sqrt(np.mean(links.data**2))
    degree = sum_by(graph.tails, links.data**2, graph.n)
    with single_threaded_blas():
        vectors = _informative_vectors(links, degree, most, rng)
        return partition_by(vectors, np.sqrt(degree), vectors.shape[1] + 1)


def _informative_vectors(
    links: sp.csr_array, degree: Floats, most: int, rng: np.random.Generator
) -> Floats:
    """Return the eigenvectors of r·S⁻½AS⁻½ above 1, which is where S − rA is negative."""
    heft = np.mean(links.data**4)  # what the edge that a walk came by adds to a degree
    excess = max(np.average(degree, weights=degree) - heft, 1.5 * heft)
    scale = sp.diags_array((degree + excess - heft) ** -0.5)
    matrix, count = np.sqrt(excess) * scale @ links @ scale, 2
    while True:
        values, vectors = leading_eigenvectors(matrix, count, _TOL, rng)
        informative = values > 1 + _TOL
        if informative.sum() < count or count >= min(most, len(degree) // 4):
            return np.asarray(vectors[:, informative])
        count = min(max(2 * count, 8), most)  # in steps, as vectors of mere noise converge slowly
