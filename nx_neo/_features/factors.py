"""The directions in feature space along which linked nodes agree more than chance would have it.

They are the maximum autocorrelation factors of Switzer and Green (1984), with edges for distance.
"""

import math

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Floats, Mask

_FACTORS = 64  # the cost of finding neighbours grows with their number
_ROWS_PER_COLUMN = 4  # with fewer, noise can imitate any pattern
_MARGIN = 3  # standard errors above the best factor of noise
_MOST = 0.95  # of an autocorrelation, so that no factor outweighs all others


def find_factors(
    adjacency: sp.csr_array, rows: Floats, known: Mask, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return each node's factors, of variance 1, and their autocorrelations. Noise has none."""
    judged = np.flatnonzero(known & (abs(adjacency) @ known > 0))
    if len(judged) < _ROWS_PER_COLUMN:
        return rows[:, :0], np.empty(0)
    links = _normalised(adjacency[judged][:, judged])
    sample = rows[judged]
    mean = sample.mean(axis=0)
    sample -= mean
    whitening = _whitening(sample)
    if not whitening.size:
        return rows[:, :0], np.empty(0)

    def spectrum(values: Floats) -> tuple[Floats, Floats]:
        return np.linalg.eigh(whitening.T @ (values.T @ (links @ values)) @ whitening)

    values, vectors = spectrum(sample)
    # For noise the matrix is Wigner's, whose spectrum ends at 2√d standard errors. Heavy tails
    # carry it further, which the same rows on other nodes show.
    error = math.sqrt(links.data @ links.data)
    edge = 2 * error * math.sqrt(len(values))
    by_chance = max(edge, spectrum(rng.permutation(sample))[0][-1])
    kept = np.flatnonzero(values > by_chance + _MARGIN * error)[-_FACTORS:]
    # A true θ shows as θ + edge²/4θ (Féral and Péché 2007).
    correlation = (values[kept] + np.sqrt(values[kept] ** 2 - edge**2)) / 2
    loadings = whitening @ vectors[:, kept]
    factors = (rows @ loadings - mean @ loadings) * known[:, None]
    return factors, np.minimum(correlation, _MOST)


def _normalised(adjacency: sp.csr_array) -> sp.csr_array:
    """Return D^-½·A·D^-½, in which no hub dominates, scaled to a total weight of 1."""
    scale = sp.diags_array(abs(adjacency).sum(axis=1) ** -0.5)
    links = sp.csr_array(scale @ adjacency @ scale)
    return links / abs(links.data).sum()


def _whitening(centred: Floats) -> Floats:
    """Return the map to the leading principal components, each of variance 1."""
    variance, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    # Columns vary by about 1, so anything this small is rounding.
    kept = np.flatnonzero(variance > 1e-9)[-(len(centred) // _ROWS_PER_COLUMN) :]
    return np.asarray(axes[:, kept] / np.sqrt(variance[kept]))
