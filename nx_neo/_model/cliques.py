"""Chains of cliques so small that each costs the model more to state than it explains."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Offsets
from nx_neo._model import settings


def with_small_cliques(graph: Graph, found: SoftCover, workers: Workers) -> SoftCover:
    """Part each community that is nothing but near cliques with plain borders."""
    cover, degree = found.memberships, np.diff(graph.indptr)
    sparse = sum_by(cover.clusters, degree[cover.points] > settings.CHAIN_DEGREE, cover.k) == 0
    if not (sparse & (cover.sizes >= 2 * settings.MIN_SIZE)).any():
        return found
    nodes = cover.keeping(sparse).counts > 0
    links = graph.among(nodes, workers).matrix()
    in_triangles = Graph.from_matrix((links @ links).multiply(links).tocsr())
    piece, count = in_triangles.components()
    size, inner = np.bincount(piece), sum_by(piece, np.diff(in_triangles.indptr), count)
    tight = inner > settings.CLIQUE_TIE * size * (size - 1)
    pieces = Memberships.from_labels(piece, count).keeping(tight).at_points(nodes)

    def by_community(values: Floats | Offsets) -> Floats:
        return sum_by(cover.clusters, values[cover.points], cover.k)

    ends = np.zeros(graph.n)
    ends[nodes] = np.diff(in_triangles.indptr)
    met = np.diff((cover.matrix().T @ pieces.matrix()).tocsr().indptr)
    chain = sparse & (met > 1) & (by_community(pieces.counts) == cover.sizes)
    chain &= by_community(ends) > settings.BORDER * by_community(degree)
    freed = cover.keeping(chain).counts > 0
    cliques = pieces.keeping(sum_by(pieces.clusters, freed[pieces.points], pieces.k) > 0)
    return found.keeping(~chain).beside(SoftCover.certain(cliques))
