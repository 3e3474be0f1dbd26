"""Finds the independent series of a correlation matrix, whose edges are all noise.

The correlation of two independent series is about normal. So whether a matrix is raw, absolute or
raised to a power, the size of a weight of noise is c·|Z|^p for a standard normal Z. The light
weights give c and p, and those say how heavy noise can get. Weights that are no correlations can
look much the same, so no node is marked unless all the marked ones together behave like noise.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import single_threaded_blas
from nx_neo._core.typing import Floats, Mask, Offsets

_LEAST_DEGREE = 20  # fewer weights show no distribution
_SAMPLE = 1000  # rows at most, which bounds the time
_LEVELS = (np.arange(64) + 0.5) / 64  # the quantiles that stand for a row
_BULK = 0.1, 0.6  # the quantiles that are fitted: few real correlations are that light
_STRAYS = 0.1  # the edges of noise above the ceiling, for each node: too few to close a cycle
# The upper tail tests the fit: at this quantile, the log of |Z| may miss its prediction by so much.
# Series of 12 values miss by 0.05, exponential weights by 0.14 and uniform ones by 0.23.
_TAIL, _MISFIT = 0.9, 0.1
# Likewise for a row's greatest value: rows that reach higher are weak members of modules.
_EXCESS = 0.08
# In a matrix of n rows, that limit is at least this number over n, which is three standard errors.
_EXCESS_ERROR = 11
# The mean product of three standardised squared correlations around a triangle. Independent series
# of 12 values reach this, and longer ones less.
_MOST_TRANSITIVITY = 0.12
# By this the top eigenvalue of noise may pass its limit. Normal series stay within 0.2, and faint
# modules that the search can still find measure 0.6 or more.
_EIGENVALUE_MARGIN = 0.45


class Noise(NamedTuple):
    """The `nodes` that only noise links to others, and a `ceiling` that it seldom passes."""

    nodes: Mask
    ceiling: float = 0.0


def find_noise(graph: Graph) -> Noise:
    """Return the noise of a correlation matrix. Any other graph has none."""
    none, degree = Noise(np.zeros(graph.n, bool)), graph.edge_counts
    # A matrix with its negative entries set to 0 has half its edges.
    dense = degree > max(graph.n / 3, _LEAST_DEGREE)
    if 2 * dense.sum() <= graph.n or graph.unweighted:
        return none
    if not (fit := _fit_noise(graph, _sample(dense))):
        return none
    ceiling, power = fit
    heavy = graph.keeping((graph.edge_weight > ceiling) | (graph.edge_weight < -ceiling))
    nodes = dense & ~_two_core(heavy)
    if not nodes.any() or _has_modules(graph, _sample(nodes), ceiling, power):
        return none
    return none if nodes.all() and _leans_positive(graph) else Noise(nodes, ceiling)


def _sample(nodes: Mask) -> Offsets:
    """Return the marked nodes, or evenly spaced ones of them if there are many."""
    return np.flatnonzero(nodes)[:: nodes.sum() // _SAMPLE + 1]


def _fit_noise(graph: Graph, nodes: Offsets) -> tuple[float, float] | None:
    """Return the ceiling of noise and its power p, or None if the weights do not fit."""
    logs = np.log([_quantiles(graph, node) for node in nodes.tolist()])
    bulk, second, heaviest = logs[:, :-2], logs[:, -2], logs[:, -1]
    draws = float(np.median(graph.edge_counts[nodes]))
    # The logs of |Z| at the fitted quantiles, at a row's usual greatest value, and at the ceiling.
    levels = np.array([*_BULK, _TAIL, 0.5 ** (1 / draws), 1 - _STRAYS / draws])
    z_low, z_high, z_tail, z_heaviest, z_ceiling = np.log(ndtri((1 + levels) / 2))

    # Modules distort the fit, so it starts from the lightest rows and takes in those that agree.
    quiet = heaviest <= np.sort(heaviest)[math.isqrt(len(nodes))]
    for _ in range(4):
        low, high, tail = np.quantile(bulk[quiet], levels[:3])
        power = (high - low) / (z_high - z_low)
        predicted, seen = high + power * (z_heaviest - z_high), np.median(heaviest[quiet])
        # A correlation cannot pass 1, so short series fall short of the prediction.
        ceiling = min(predicted, seen) + power * (z_ceiling - z_heaviest)
        if power <= 0 or not (quiet := second <= ceiling).any():
            return None
    misfit, excess = (tail - high) / power - (z_tail - z_high), (seen - predicted) / power
    if abs(misfit) > _MISFIT or excess > max(_EXCESS, _EXCESS_ERROR / len(nodes)):
        return None
    return math.exp(ceiling), power


def _quantiles(graph: Graph, node: int) -> Floats:
    """Return the `_LEVELS` of the sizes of a node's weights, and then the two greatest."""
    row = slice(graph.indptr[node], graph.indptr[node + 1])
    sizes = np.sort(abs(graph.edge_weight[row][graph.indices[row] != node]))
    return np.append(sizes[(_LEVELS * len(sizes)).astype(np.int64)], sizes[-2:])


def _two_core(graph: Graph) -> Mask:
    """Mark the most nodes that each have two neighbours among them. Stray edges form only trees."""
    graph = graph.keeping(graph.tails != graph.indices)
    core, before = graph.edge_counts > 1, graph.n + 1
    while core.sum() < before:
        core, before = core & (sum_by(graph.tails, core[graph.indices], graph.n) > 1), core.sum()
    return core


def _leans_positive(graph: Graph) -> bool:
    """Say whether a signed graph has more positive edges than coin tosses would give.

    That shows modules which are too small and faint for the sizes of the weights to show.
    """
    edges = (len(graph.indices) - np.count_nonzero(graph.loops)) / 2
    negative = (np.count_nonzero(graph.edge_weight < 0) - np.count_nonzero(graph.loops < 0)) / 2
    return bool(graph.signed and edges - 2 * negative > 3 * math.sqrt(edges))


def _has_modules(graph: Graph, nodes: Offsets, ceiling: float, power: float) -> bool:
    """Say whether the `nodes` form modules together, though none of their edges stands out alone.

    The squared correlations of independent series have the spectrum of Marchenko and Pastur. In
    standard deviations it ends at 2 plus its skewness, which is the greater the shorter the series.
    """
    if len(nodes) < 4:
        return False
    sizes = abs(graph.matrix()[nodes][:, nodes].toarray())
    np.fill_diagonal(sizes, 0)
    squares = (np.minimum(sizes, ceiling) / ceiling) ** (2 / power)  # a lone pair is no module
    means = squares.sum(axis=1) / (len(nodes) - 1)
    squares -= means[:, None] + means - means.mean()  # a trend lifts whole rows, and is no module
    np.fill_diagonal(squares, 0)
    with single_threaded_blas():
        values = np.linalg.eigvalsh(squares)
    values /= values.std() or 1
    skewness = min(np.mean(values**3), _MOST_TRANSITIVITY * math.sqrt(len(nodes)))
    return bool(values[-1] > 2 + skewness + _EIGENVALUE_MARGIN)
