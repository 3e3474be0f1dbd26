"""The pairs that a step may touch: the memberships, and some pairs that could replace them."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_neo._core.memberships import Memberships
from nx_neo._core.typing import Floats, Mask
from nx_neo._cut._candidates import list_candidates
from nx_neo._neo.sparse import SparseClustering

_SAMPLE = 500  # this many nodes get the number of candidates right to within about a fifth
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples sample evenly, however nodes are ordered


class Candidates(NamedTuple):
    """The `pairs`, which of them are `held` by `state`, their `links`, and which are `pinned`."""

    state: SparseClustering
    pairs: Memberships
    held: Mask
    links: Floats
    pinned: Mask


def cheap_candidates(state: SparseClustering, per_membership: float) -> Candidates:
    """List the memberships, about `per_membership` times as many others, and each node's cheapest.

    Only pairs with an edge between the node and the community are listed.
    """
    members, kernel = state.memberships, state.kernel
    ceiling = _ceiling(state, per_membership * max(members.total / members.n, 1))
    nodes = np.arange(members.n, dtype=np.int32)
    task = partial(list_candidates, state, state.spreads, ceiling, nodes)
    blocks = kernel.workers.map(task, kernel.blocks)
    counts, clusters, links, prices = map(np.concatenate, zip(*blocks, strict=True))
    pairs = Memberships(np.concatenate([[0], counts.cumsum()], dtype=np.int64), clusters, members.k)
    return Candidates(state, pairs, prices == -np.inf, links, np.zeros(pairs.total, bool))


def open_candidates(state: SparseClustering, open_pairs: Memberships) -> Candidates:
    """List the `open_pairs`, and pin the other memberships. Only rows of unheld pairs are read."""
    members = state.memberships
    pairs = members.union(open_pairs)
    held, links = members.among(pairs), np.full(pairs.total, np.nan)
    links[held] = state.links
    links = state.kernel.links(members, pairs, links)
    return Candidates(state, pairs, held, links, ~open_pairs.among(pairs))


def _ceiling(state: SparseClustering, per_node: float) -> float:
    """Estimate the price up to which there are `per_node` linked pairs besides the memberships."""
    n = state.memberships.n
    sample = np.arange(_SAMPLE) * _GOLDEN_RATIO % 1 * n if n > _SAMPLE else np.arange(n)
    nodes = sample.astype(np.int32)
    *_, prices = list_candidates(state, state.spreads, math.inf, nodes, 0, len(nodes))
    prices, rank = prices[prices > -np.inf], int(per_node * len(nodes))
    return float(np.partition(prices, rank)[rank]) if rank < len(prices) else math.inf
