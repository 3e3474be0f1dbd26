"""Where node features enter a call: in the graph, and in a k that the edges cannot fill."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import scipy.sparse as sp
from scipy.cluster.vq import kmeans, vq

from nx_neo._core.eigen import partition_by
from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Floats
from nx_neo._features.classes import divided_by_classes
from nx_neo._features.kernel import with_features
from nx_neo._features.reduction import reduced
from nx_neo._search.found import Basis, Found


def join_features(
    graph: Graph,
    blocks: Sequence[Floats | sp.csr_array],
    k: int | None,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Graph, Floats | None]:
    """Return the graph with the features' links, and the features as one narrow matrix."""
    if not blocks:
        return graph, None
    # The call's own stream is left as it is, so that features which add no link change nothing.
    rng = np.random.default_rng(deepcopy(rng).integers(1 << 63))
    with single_threaded_blas():
        rows, known = reduced(blocks, rng)
        return with_features(graph, rows, known, k, rng, workers), rows


def divided_by_features(found: Found, rows: Floats | None, k: int) -> SoftCover | None:
    """Return up to `k` communities, if the features divide the fewer that were `found`.

    Only distinct classes divide what the edges hold together. In noise, any clusters do.
    """
    cover = found.cover.memberships
    if rows is None or k <= cover.k:
        return None
    if not cover.k:
        cover = Memberships.everyone(len(rows))
    with single_threaded_blas():
        divided = divided_by_classes(cover, rows, k)
        if found.basis is Basis.NOTHING and (divided is None or divided.k < k):
            divided = _along_principal_axes(rows, k) or divided
    return None if divided is None else SoftCover.certain(divided)


def _along_principal_axes(rows: Floats, k: int) -> Memberships | None:
    """Cluster the rows on the k − 1 axes that k groups span, unless noise would give such axes."""
    n, width = rows.shape
    if min(n, width) < k:
        return None
    axes, spreads, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    # Independent columns seldom give an axis more variance than this (Davidson and Szarek 2001).
    chance = (1 + (np.sqrt(width) + 1) / np.sqrt(n)) ** 2
    if np.mean(spreads[: k - 1] ** 2) <= chance * np.mean(spreads[k - 1 :] ** 2):
        return None
    start = Memberships.from_labels(*partition_by(axes[:, : k - 1], np.ones(n), k))
    points = axes[:, : k - 1] * spreads[: k - 1]
    centres, _ = kmeans(points, start.matrix().T @ points / start.sizes[:, None])
    return Memberships.from_labels(*renumber(vq(points, centres)[0]))
