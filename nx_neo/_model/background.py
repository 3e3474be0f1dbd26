"""Two cases in which communities and the background fit equally well."""

import numpy as np
from scipy.special import gammaln

from nx_neo._core.memberships import sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Mask
from nx_neo._model import constants
from nx_neo._model.edges import Edges
from nx_neo._model.model import Model


def dense_core(edges: Edges, outliers: Mask) -> Mask:
    """Mark the best-linked outliers, if they are dense and keep to themselves.

    Where one community has most of the edges, the background can stand in for it.
    """
    degree = edges.degree
    core = outliers & (2 * degree > degree[outliers].max(initial=0))
    size, volume = np.count_nonzero(core), degree[core].sum()
    inner = np.count_nonzero(core[edges.indices[np.repeat(core, degree)]])
    return np.asarray(core & (inner > max(volume / 2, constants.DENSE * size**2)))


def by_chance(model: Model, workers: Workers) -> Mask:
    """Mark the thinly spread nodes whose communities explain less than it costs to name them.

    Among few communities, a node that links at random fits about as well in a third of them as in
    none, and no single step of a sweep leads from there to none.
    """
    edges, cover = model.edges, model.memberships

    def by_node(values: Floats) -> Floats:
        return sum_by(cover.points, values[cover.clusters], cover.n)

    share = cover.sizes / max(cover.total, 1)
    suspect = (cover.counts > 1) & (by_node(share) > constants.WIDE)
    if suspect.any():
        suspect &= edges.degree < constants.THIN * by_node(model.mass / np.maximum(cover.sizes, 1))
    if not suspect.any():
        return suspect
    surprise = np.append(-np.log(model.divide(workers).shares), 0)
    gain = np.add.reduceat(surprise, edges.indptr[:-1])
    gain += edges.degree * (np.log(model.leak) - model.log_count[cover.counts])
    prior = gammaln(cover.counts + 1) + by_node(np.log(np.maximum(share, 1e-300)))
    return np.asarray(suspect & (model.weight * gain + prior < 0))
