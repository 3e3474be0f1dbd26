"""Divides each community as if it were a graph of its own."""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from nx_neo._core.graph import Graph
from nx_neo._core.memberships import Memberships, pack, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask
from nx_neo._louvain.level import louvain_level
from nx_neo._model import constants
from nx_neo._model._edges import inner_entries
from nx_neo._model.edges import Edges, few_blocks


class Splits(NamedTuple):
    """The `parts` of the communities of `cover`, and the nats that each community's parts save."""

    cover: Memberships
    parts: Memberships
    parents: Indices
    saving: Floats

    def applied(self, divided: Mask) -> tuple[Memberships, Indices]:
        """Return the cover with parts in place of the marked communities, and each one's parent."""
        whole, parts = np.flatnonzero(~divided), np.flatnonzero(divided[self.parents])
        columns = sp.hstack([self.cover.matrix()[:, whole], self.parts.matrix()[:, parts]], "csr")
        return Memberships.from_matrix(columns), np.append(whole, self.parents[parts]).astype("i4")


def find_splits(
    edges: Edges, cover: Memberships, rng: np.random.Generator, workers: Workers
) -> Splits:
    """Run Louvain's method inside each community. One without two parts saves −∞."""
    inside, owner = _induced(edges, cover, workers), np.repeat(np.arange(cover.k, dtype="i4"), cover.sizes)
    volume = sum_by(owner, inside.degree, cover.k)
    # With equal volumes, resolution k in the union is resolution 1 in each community.
    scale = np.repeat(volume[owner], np.diff(inside.indptr))
    level = Graph.from_csr(inside.indptr, inside.indices, inside.edge_weight / scale)
    labels = np.arange(inside.n, dtype=np.int32)
    while len(level.indices):
        merged, count = louvain_level(level, float(np.count_nonzero(volume)), rng, workers)
        if count == level.n:
            break
        labels, level = merged[labels], level.contract(merged, count, workers)
    groups, parents = inside.contract(labels, level.n, workers), np.empty(level.n, np.int32)
    parents[labels] = owner
    saving, kept = _saving(groups, parents, cover), groups.sizes >= constants.MIN_SIZE
    saving[np.bincount(parents[kept], minlength=cover.k) < 2] = -np.inf
    pairs = pack(cover.by_cluster[1], (np.cumsum(kept) - 1)[labels])[kept[labels]]
    parts = Memberships.from_pairs(pairs, cover.n, int(kept.sum()))
    return Splits(cover, parts, parents[kept], saving)


def _induced(edges: Edges, cover: Memberships, workers: Workers) -> Graph:
    """Return the disjoint union of the communities' subgraphs, weighted by rank."""
    blocks = few_blocks(cover.by_cluster[0] * (len(edges.indices) // edges.n))
    first, second, marks = np.concatenate(workers.map(partial(inner_entries, edges, cover), blocks)).T
    half = sp.csr_array((2 * edges.ranks[marks], (first, second)), shape=(cover.total,) * 2)
    return Graph.from_matrix(half + half.T)


def _saving(groups: Graph, parents: Indices, cover: Memberships) -> Floats:
    """Compare one rate inside the parts and one between them with a single rate for all pairs."""
    by_parent = partial(sum_by, parents, count=cover.k)
    volume = np.maximum(by_parent(groups.degree), 1e-12)
    ends = np.array([inner := by_parent(groups.loops), np.maximum(volume - inner, 0)])
    expected = np.array([chance := by_parent(groups.degree**2) / volume, volume - chance])
    gain = xlogy(ends, ends / np.maximum(expected, 1e-12)).sum(axis=0) / 2
    sparsity = np.maximum(1 - volume / cover.sizes**2, constants.LEAST_SPARSITY)
    cost = constants.COMMUNITY_COST - xlogy(groups.sizes, groups.sizes / cover.sizes[parents])
    return np.asarray(gain / sparsity - by_parent(cost) + constants.COMMUNITY_COST)
