"""From matrices of any width to one narrow, dense matrix."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Floats, Mask

# The components kept of a sparse matrix, as in latent semantic analysis. Later ones are noisy.
_TOPICS = 64
_WIDTH = 256  # the most columns in all, since the cost of finding factors grows with their square
_POWER_STEPS = 4  # Halko, Martinsson and Tropp (2011) find that a few suffice


def reduced(
    blocks: Sequence[Floats | sp.csr_array], rng: np.random.Generator
) -> tuple[Floats, Mask]:
    """Return the blocks side by side and centred, and which rows have any value."""
    parts, known = [], np.zeros(blocks[0].shape[0], bool)
    for block in blocks:
        if isinstance(block, np.ndarray):
            known |= block.any(axis=1)
            parts.append(_leading(block, _WIDTH, rng))
        elif block.nnz:
            given = np.diff(block.indptr) > 0
            known |= given
            part = _leading(block, _TOPICS, rng)
            part[given] -= part[given].mean(axis=0)
            # A usual direction then varies as much as a standardised number does.
            parts.append(part / (part[given].std() or 1))
    return _leading(np.hstack([np.empty((len(known), 0)), *parts]), _WIDTH, rng), known


def _leading(matrix: Floats | sp.csr_array, count: int, rng: np.random.Generator) -> Floats:
    """Project the rows on about the `count` leading singular vectors, by subspace iteration."""
    if matrix.shape[1] <= count:
        return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())
    basis = rng.standard_normal((matrix.shape[1], count))
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    return np.asarray(matrix @ basis)
