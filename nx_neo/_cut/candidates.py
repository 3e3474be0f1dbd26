"""The pairs that a step may touch: the memberships, and the cheapest others that are linked."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Mask
from nx_neo._cut._candidates import list_candidates
from nx_neo._neo.sparse import SparseClustering

_SAMPLE = 500  # this many nodes get the number of candidates right to within about a fifth
_RIGID = 1e6  # a σ at which nothing moves; a greater one could overflow
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples sample evenly, however nodes are ordered
PINNED = -1e300  # below every true price, so that the assignment takes such a pair first


class Candidates(NamedTuple):
    """The `pairs`, which of them are `held` by `state`, and their `links` and `prices`.

    A membership that is pinned has the price `PINNED`.
    """

    state: SparseClustering
    pairs: Memberships
    held: Mask
    links: Floats
    prices: Floats


def find_candidates(state: SparseClustering, per_membership: float) -> Candidates:
    """List the memberships, `per_membership` times as many others, and each node's cheapest."""
    members, kernel = state.memberships, state.kernel
    nodes = np.arange(members.n, dtype=np.int32)
    ceiling = _ceiling(state, per_membership * max(members.total / members.n, 1))
    parts = kernel.workers.map(
        partial(list_candidates, state, state.spreads, ceiling, nodes), kernel.blocks
    )
    counts, clusters, held, links, prices = map(np.concatenate, zip(*parts, strict=True))
    indptr = np.concatenate([[0], np.cumsum(counts)], dtype=np.int64)
    return Candidates(state, Memberships(indptr, clusters, members.k), held, links, prices)


def open_candidates(
    state: SparseClustering, open_pairs: Memberships, sigma: float = 0.0
) -> Candidates:
    """List the memberships and the `open_pairs`. Only the rows of unheld pairs are read."""
    members, kernel = state.memberships, state.kernel
    pairs = members.union(open_pairs)
    held, links = members.among(pairs), np.full(pairs.total, np.nan)
    links[held] = state.links
    links = kernel.links(members, pairs, links)
    is_open, prices = np.flatnonzero(open_pairs.among(pairs)), np.full(pairs.total, PINNED)
    clusters, degrees = pairs.clusters[is_open], kernel.weights[pairs.points[is_open]]
    shift = min(sigma, _RIGID) * np.where(held[is_open], -1, 1)
    spreads = (state.inner / state.volumes)[clusters] + shift
    prices[is_open] = (degrees * spreads - 2 * links[is_open]) / state.volumes[clusters]
    return Candidates(state, pairs, held, links, prices)


def _ceiling(state: SparseClustering, per_node: float) -> float:
    """Estimate the price below which there are `per_node` pairs that are no memberships."""
    n = state.memberships.n
    spread = np.arange(_SAMPLE) * _GOLDEN_RATIO % 1 * n if n > _SAMPLE else np.arange(n)
    sample = spread.astype(np.int32)
    *_, held, _, prices = list_candidates(state, state.spreads, math.inf, sample, 0, len(sample))
    others, rank = prices[~held], int(per_node * len(sample))
    return float(np.partition(others, rank)[rank]) if rank < len(others) else math.inf
