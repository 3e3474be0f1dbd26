"""Spends spare memberships on the neighbours that communities gain most from."""

from functools import partial

import numpy as np

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack
from nx_neo._core.threads import BLOCK_WORK, sparse_blocks
from nx_neo._core.typing import Mask, Offsets
from nx_neo._cut._growth import grow_communities
from nx_neo._cut.guards import without_new_flaws
from nx_neo._neo.sparse import SparseClustering


def grow(graph: Graph, state: SparseClustering, total: int, caps: Offsets) -> Memberships:
    """Add memberships until there are `total`, or no community can take more of its share."""
    before, workers = state.memberships, state.kernel.workers
    missing, sizes = total - before.total, before.sizes
    # Each explores twice a fair share, so that those with good neighbours can outbid the others.
    quotas = np.ceil(missing * (sizes / before.total + 1 / before.k)).astype(np.int64)
    quotas = np.clip(caps - sizes, 0, quotas)
    slots = np.concatenate([[0], np.cumsum(quotas)])
    joiners, gains = np.zeros(slots[-1], np.int32), np.full(slots[-1], -np.inf)
    work = (slots + before.by_cluster[0]) * (len(graph.indices) // graph.n)
    workers.map(
        partial(grow_communities, graph, state, slots, joiners, gains),
        sparse_blocks(work, BLOCK_WORK + graph.n),
    )
    clusters = np.repeat(np.arange(before.k, dtype=np.int32), quotas)

    def take_best(frozen: Mask) -> Memberships:
        offers = np.flatnonzero((gains > -np.inf) & ~frozen[clusters])
        if len(offers) > missing:
            values = gains[offers]
            least = np.partition(values, -missing)[-missing]
            # Ties go to the earlier slot, so every community takes a prefix of its list.
            offers = np.concatenate([offers[values > least], offers[values == least]])[:missing]
        pairs = np.concatenate([before.pairs, pack(joiners[offers], clusters[offers])])
        return Memberships.from_pairs(pairs, before.n, before.k)

    return without_new_flaws(before, take_best, workers) or take_best(np.zeros(before.k, bool))
