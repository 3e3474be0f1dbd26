"""Large, sparse communities, which no seed grows into and no single cover makes likely.

The Bethe Hessian has a negative eigenvalue for each community that can be told from chance at all
(Saade, Krzakala and Zdeborová 2014), and just one for a random graph.
"""

import numpy as np
import scipy.sparse as sp

from nx_neo._core.eigen import leading_eigenvectors, partition_by
from nx_neo._core.threads import single_threaded_blas
from nx_neo._core.typing import Floats, Indices
from nx_neo._model import settings

_TOL = 1e-3  # of an eigenvalue, and also its margin over chance


def spectral_partition(adjacency: sp.csr_array, rng: np.random.Generator) -> tuple[Indices, int]:
    """Partition a graph by the signs of its edges; return the labels and their number."""
    with single_threaded_blas():
        vectors = _informative_vectors(adjacency.sign(), rng)
        return partition_by(vectors, np.sqrt(np.diff(adjacency.indptr)), vectors.shape[1] + 1)


def _informative_vectors(links: sp.csr_array, rng: np.random.Generator) -> Floats:
    """Return the eigenvectors of r·S⁻½AS⁻½ above 1, which is where S − rA is negative."""
    degree = np.diff(links.indptr)
    excess = max(np.average(degree, weights=degree) - 1, 1.5)
    scale = (degree + excess - 1) ** -0.5
    entries = np.sqrt(excess) * links.data * np.repeat(scale, degree) * scale[links.indices]
    matrix, count = sp.csr_array((entries, links.indices, links.indptr), shape=links.shape), 2
    while True:
        values, vectors = leading_eigenvectors(matrix, count, _TOL, rng)
        informative = values > 1 + _TOL
        if informative.sum() < count or count >= min(settings.MOST_SPECTRAL, len(degree) // 4):
            return np.asarray(vectors[:, informative])
        count *= 4
