"""Large, sparse communities, which no seed grows into and no single cover makes likely.

The Bethe Hessian has a negative eigenvalue for each community that can be told from chance at all
(Saade, Krzakala and Zdeborová 2014), and just one for a random graph.
"""

import numpy as np
import scipy.sparse as sp
from scipy.linalg import polar, qr
from scipy.sparse.linalg import eigsh

from nx_neo._core.graph import renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.threads import single_threaded_blas
from nx_neo._core.typing import Floats
from nx_neo._model import constants
from nx_neo._model.edges import Edges

_TOL = 1e-3  # of an eigenvalue, and also its margin over chance


def spectral_partition(edges: Edges, rng: np.random.Generator) -> Memberships | None:
    """Partition the nodes by their eigenvectors, unless those show fewer than two communities."""
    with single_threaded_blas():
        vectors = _informative_vectors(edges, rng)
        if (k := vectors.shape[1]) < 2:
            return None
        # Rotate k nodes that are far apart onto the axes (Damle, Minden and Ying 2019).
        pivots = qr(vectors.T, mode="r", pivoting=True)[1][:k]
        labels, k = renumber((vectors @ polar(vectors[pivots].T)[0]).argmax(axis=1))
    return Memberships.from_labels(labels, k)


def _informative_vectors(edges: Edges, rng: np.random.Generator) -> Floats:
    """Return the eigenvectors of r·S⁻½AS⁻½ above 1, which is where S − rA is negative."""
    degree, n = edges.degree.astype(float), edges.n
    excess = degree @ degree / max(degree.sum(), 1) - 1
    if excess <= 1 or n <= 2 * constants.FEW_NODES:  # no giant component, or the search sufficed
        return np.empty((n, 0))
    scale = (degree + excess - 1) ** -0.5
    entries = np.sqrt(excess) * np.repeat(scale, edges.degree) * scale[edges.indices]
    matrix, count = sp.csr_array((entries, edges.indices, edges.indptr), shape=(n, n)), 2
    while True:
        values, vectors = eigsh(matrix, count, which="LA", v0=rng.random(n), tol=_TOL)
        if values.min() <= 1 + _TOL or count >= min(constants.MOST_SPECTRAL, n // 4):
            return np.asarray(vectors[:, values > 1 + _TOL])
        count *= 2
