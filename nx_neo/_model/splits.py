"""Divides each community as if it were a graph of its own.

A cover is given as `points` and `labels`, one of each for a pair, in any order.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import xlogy

from nx_neo._core.graph import Graph, renumber
from nx_neo._core.memberships import Memberships, pack, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets
from nx_neo._louvain.level import louvain_level
from nx_neo._model import constants
from nx_neo._model._edges import inner_entries
from nx_neo._model.edges import Edges, few_blocks


class Parts(NamedTuple):
    """The part of each pair; and by part, its parent, its size and the evidence for it.

    A part is `significant` if its parent's parts together describe the parent's edges more briefly.
    Its `gain` is the log-likelihood that it adds on its own.
    """

    labels: Indices
    parents: Indices
    sizes: Floats
    significant: Mask
    gain: Floats


def find_parts(
    edges: Edges,
    points: Indices,
    labels: Indices,
    rng: np.random.Generator,
    workers: Workers,
    resolution: float = 1.0,
) -> Parts:
    """Run Louvain's method inside each community. `resolution` multiplies the evidence."""
    order, sizes = np.lexsort((points, labels)), np.bincount(labels)
    inside, owner = induced(edges, points[order], sizes, workers), labels[order]
    volume = sum_by(owner, inside.degree, len(sizes))
    # With equal volumes, resolution k in the union is resolution 1 in each community.
    scale = np.repeat(volume[owner], np.diff(inside.indptr))
    level = Graph.from_csr(inside.indptr, inside.indices, inside.edge_weight / scale)
    part = np.arange(inside.n, dtype=np.int32)
    while len(level.indices):
        merged, count = louvain_level(level, float(np.count_nonzero(volume)), rng, workers)
        if count == level.n:
            break
        part, level = merged[part], level.contract(merged, count, workers)
    groups, parents = inside.contract(part, level.n, workers), np.empty(level.n, np.int32)
    parents[part] = owner
    return Parts(
        part[np.argsort(order)],
        parents,
        groups.sizes,
        *_evidence(groups, parents, sizes, resolution),
    )


def induced(edges: Edges, members: Indices, sizes: Offsets, workers: Workers) -> Graph:
    """Return the disjoint union of the communities' subgraphs, weighted by rank."""
    offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    blocks = few_blocks(offsets * (len(edges.indices) // edges.n))
    entries = workers.map(partial(inner_entries, edges, offsets, members), blocks)
    first, second, marks = np.concatenate(entries).T
    half = sp.csr_array((2 * edges.ranks[marks], (first, second)), shape=(len(members),) * 2)
    return Graph.from_matrix(half + half.T)


def _evidence(
    groups: Graph, parents: Indices, sizes: Offsets, resolution: float
) -> tuple[Mask, Floats]:
    """Compare one rate inside the parts and one between them with a single rate for all pairs."""
    by_parent = partial(sum_by, parents, count=len(sizes))
    volume = np.maximum(by_parent(groups.degree), 1e-12)
    chance = groups.degree**2 / volume[parents]
    gain = _log_ratio(groups.loops, chance, groups.degree)
    sparsity = np.maximum(1 - volume / sizes**2, constants.LEAST_SPARSITY)
    saving = resolution * _log_ratio(by_parent(groups.loops), by_parent(chance), volume) / sparsity
    cost = constants.COMMUNITY_COST - xlogy(groups.sizes, groups.sizes / sizes[parents])
    several = by_parent((groups.sizes >= constants.MIN_SIZE).astype(float)) > 1
    return (several & (saving > by_parent(cost) - constants.COMMUNITY_COST))[parents], gain


def _log_ratio(inner: Floats, chance: Floats, volume: Floats) -> Floats:
    """Return the log-likelihood gained when `inner` of `volume` edge ends stay, not `chance`."""
    ends, expected = (np.maximum([stay, volume - stay], 1e-12) for stay in (inner, chance))
    return np.asarray(xlogy(ends, ends / expected).sum(axis=0) / 2)


def divide(
    edges: Edges,
    cover: Memberships,
    tried: Mask,
    rng: np.random.Generator,
    workers: Workers,
    resolution: float = 1.0,
) -> tuple[Memberships, Indices]:
    """Replace the `tried` communities by their significant parts; also return each one's parent."""
    pairs, labels = np.flatnonzero(tried[cover.clusters]), cover.clusters.copy()
    if not len(pairs):
        return cover, np.arange(cover.k, dtype=np.int32)
    parts = find_parts(
        edges, cover.points[pairs], renumber(labels[pairs])[0], rng, workers, resolution
    )
    names = np.where(parts.sizes >= constants.MIN_SIZE, cover.k + np.arange(len(parts.sizes)), -1)
    labels[pairs] = np.where(parts.significant[parts.labels], names[parts.labels], labels[pairs])
    kept = labels >= 0
    labels, k = renumber(labels[kept])
    parents = np.empty(k, np.int32)
    parents[labels] = cover.clusters[kept]
    return Memberships.from_pairs(pack(cover.points[kept], labels), cover.n, k), parents


def all_but_least(parents: Indices, key: Floats | Offsets, eligible: Mask) -> Offsets:
    """List the `eligible` parts by rising `key`, but for the first of each parent."""
    parts = np.flatnonzero(eligible)[np.argsort(key[eligible], kind="stable")]
    return np.delete(parts, np.unique(parents[parts], return_index=True)[1])


def peel(
    edges: Edges,
    points: Indices,
    labels: Indices,
    k: int,
    rng: np.random.Generator,
    workers: Workers,
) -> tuple[Indices, Mask]:
    """Give the best parts labels of their own, until there are `k` labels or no more parts.

    One part of each community keeps its label. Also mark the pairs in significant parts.
    """
    count, significant = int(labels.max()) + 1, np.zeros(len(labels), bool)
    while count < k:
        parts = find_parts(edges, points, labels, rng, workers)
        eligible = parts.sizes >= constants.MIN_SIZE
        if parts.significant.any():  # these first, as their own parts may be significant too
            eligible &= parts.significant
        others = all_but_least(parts.parents, parts.gain, eligible)
        if not len(others):
            break
        best = others[::-1][: k - count]
        names = np.full(len(parts.sizes), -1, np.int32)
        names[best] = count + np.arange(len(best))
        moved = names[parts.labels] >= 0
        significant |= moved & parts.significant[parts.labels]
        labels, count = np.where(moved, names[parts.labels], labels), count + len(best)
    return labels, significant
