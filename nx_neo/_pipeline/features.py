"""Where node features enter a call: in the graph, and in a k that the edges cannot fill."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import scipy.sparse as sp

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships
from nx_neo._core.soft_cover import SoftCover
from nx_neo._core.threads import Workers, single_threaded_blas
from nx_neo._core.typing import Floats
from nx_neo._features.classes import divided_by_classes
from nx_neo._features.kernel import with_features
from nx_neo._features.reduction import reduced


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


def divided_by_features(found: SoftCover, rows: Floats | None, k: int) -> SoftCover | None:
    """Return up to `k` communities, if the features plainly divide the fewer that were `found`."""
    if rows is None or k <= found.k:
        return None
    cover = found.memberships if found.k else Memberships.from_labels(np.zeros(len(rows), "i4"), 1)
    with single_threaded_blas():
        divided = divided_by_classes(cover, rows, k)
    return None if divided is None else SoftCover.certain(divided)
