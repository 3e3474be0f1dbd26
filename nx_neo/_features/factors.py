"""The directions in feature space along which linked nodes agree more than chance would have it.

They are the maximum autocorrelation factors of Switzer and Green (1984), with edges for distance.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from nx_neo._core.typing import Floats, Mask

_FACTORS = 64  # the most that are kept, as the cost of finding neighbours grows with their number
_ROWS_PER_COLUMN = 4  # with fewer rows for each principal component, noise can imitate any pattern
_MARGIN = 3  # standard errors by which a factor must exceed the best factor of noise
_MOST_SIGNAL = 0.95  # caps the signal of a factor, so that no factor outweighs all others


class Factors(NamedTuple):
    """Each node's `values`, of variance 1, and why linked nodes differ in them.

    A share `signal` of each factor's variance is true, and the rest is the noise of the features.
    An edge passes on a share `fidelity` of what is true. Their product is the autocorrelation.
    """

    values: Floats
    signal: Floats
    fidelity: float


def find_factors(
    adjacency: sp.csr_array, rows: Floats, known: Mask, rng: np.random.Generator
) -> Factors | None:
    """Return the factors that the edges confirm, if there are any. Noise has none."""
    judged = np.flatnonzero(known & (abs(adjacency) @ known > 0))
    if len(judged) < _ROWS_PER_COLUMN:
        return None
    links = _normalised(adjacency[judged][:, judged])
    sample = rows[judged]
    mean = sample.mean(axis=0)
    sample -= mean
    whitening = _whitening(sample)
    if not whitening.size:
        return None

    def agreement(values: Floats) -> Floats:
        return np.asarray(whitening.T @ (values.T @ (links @ values)) @ whitening)

    error = math.sqrt(links.data @ links.data)
    whitening = whitening[:, : _components_to_search(agreement(sample) / error)]
    values, vectors = np.linalg.eigh(agreement(sample))
    # For noise the matrix is Wigner's, whose spectrum ends at 2√d standard errors. Heavy tails
    # stretch the spectrum further, and a shuffle of the rows among the nodes shows how far.
    edge = 2 * error * math.sqrt(len(values))
    by_chance = max(edge, np.linalg.eigvalsh(agreement(rng.permutation(sample)))[-1])
    kept = np.flatnonzero(values > by_chance + _MARGIN * error)[-_FACTORS:]
    if not len(kept):
        return None
    # A true θ shows as θ + edge²/4θ (Féral and Péché 2007).
    correlation = (values[kept] + np.sqrt(values[kept] ** 2 - edge**2)) / 2
    loadings = whitening @ vectors[:, kept]
    factors = (rows @ loadings - mean @ loadings) * known[:, None]
    fidelity = _fidelity(links, factors[judged], correlation)
    return Factors(factors, np.minimum(correlation / fidelity, _MOST_SIGNAL), fidelity)


def _components_to_search(scores: Floats) -> int:
    """Return how many leading components to search, by Akaike's criterion.

    Each further component raises the agreement that noise can reach, which could hide a faint
    agreement in the first few. `scores` has the agreement of each two components over the edges,
    in standard errors.
    """
    squares = np.tril(scores, -1) ** 2 + np.diag(scores.diagonal() ** 2 / 2)
    gain = np.cumsum(squares.sum(axis=1) - 2 * np.arange(1, len(scores) + 1))
    return int(gain.argmax()) + 1 if gain.max() > 0 else len(scores)


def _fidelity(links: sp.csr_array, factors: Floats, correlation: Floats) -> float:
    """Return the share of a true value that an edge passes on, whatever the noise of the features.

    Noise lowers a correlation once, but stray edges lower it at every step. So the correlation two
    steps apart, over that at one step, is the edges' part (Heise 1969).
    """

    def two_steps(matrix: sp.csr_array, values: Floats) -> Floats:
        """Add up the products of the values over the pairs of different neighbours of a node."""
        return np.asarray(((matrix @ values) ** 2 - matrix.power(2) @ values**2).sum(axis=0))

    if np.diff(links.indptr).max() < 2:
        return 1.0
    further = two_steps(links, factors) / two_steps(abs(links), np.ones(len(factors)))
    # No correlation can be above the fidelity, which bounds an estimate that is itself noisy.
    least = min(correlation.max(), 1)
    return float(np.clip(further @ correlation / (correlation @ correlation), least, 1))


def _normalised(adjacency: sp.csr_array) -> sp.csr_array:
    """Return D^-½·A·D^-½, in which no hub dominates, scaled to a total weight of 1."""
    scale = sp.diags_array(abs(adjacency).sum(axis=1) ** -0.5)
    links = sp.csr_array(scale @ adjacency @ scale)
    return links / abs(links.data).sum()


def _whitening(centred: Floats) -> Floats:
    """Return the map to the leading principal components, in order, each of variance 1."""
    variance, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    # Columns vary by about 1, so anything this small is rounding.
    kept = np.flatnonzero(variance > 1e-9)[-(len(centred) // _ROWS_PER_COLUMN) :][::-1]
    return np.asarray(axes[:, kept] / np.sqrt(variance[kept]))
