"""Tells a patch of something larger from a group that is random inside, by its triangles."""

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats


def surplus_triangles(
    graph: Graph, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> Floats:
    """Return by community how many more wedges close than its members' inner degrees explain.

    A wedge is two edges that meet. Each end of an inner edge is paired with one other at random.
    """
    inner = graph.induced(cover, workers)
    degree = np.diff(inner.indptr)
    community = np.repeat(np.arange(cover.k, dtype=np.int32), cover.sizes)
    start, count = inner.by_entry(inner.indptr[:-1]), inner.by_entry(degree)
    step = rng.integers(1, np.maximum(count, 2))
    left = inner.indices
    right = left[start + (np.arange(len(left)) - start + step) % count]
    volume = sum_by(community, degree, cover.k)[community[left]]
    chance = np.minimum(degree[left] * degree[right] / volume, 1) * (left != right)
    return sum_by(community[left], (inner.matrix()[left, right] != 0) - chance, cover.k)
