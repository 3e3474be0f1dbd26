"""Which points are in which clusters.

A point is a node or a row, and a cluster is a community. A pair is one point's membership in one
cluster. An array "by pair" has a value for each, ordered by point and then by cluster.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core._memberships import (
    add_by_label,
    keep_pairs,
    list_points,
    list_short_rows,
    mark_pairs,
    transpose_pairs,
    unite_pairs,
    unpack_pairs,
)
from nx_neo._core.typing import Floats, Indices, Mask, Offsets

MIN_SIZE = 3  # of a community, unless the caller gives another: a single edge is no community
# Two clusters with a greater Jaccard similarity are near copies. It is a definition, which the
# guards and the warnings of graphs and of vectors share.
NEAR_COPY = 0.9
# Two clusters match above this Jaccard similarity. It is clear of 1/2, which is that of a cluster
# and either of its halves.
_MATCH = 0.6


def pack(points: NDArray[np.integer[Any]], clusters: NDArray[np.integer[Any]]) -> Offsets:
    """Write each (point, cluster) pair as one integer, which sorts by point and then cluster."""
    return points.astype(np.int64) << 32 | clusters


def distinct(pairs: Offsets) -> Offsets:
    """Sort packed pairs and drop repeats. `np.unique` hashes them, which takes far longer."""
    pairs, is_first = np.sort(pairs, kind="stable"), np.ones(len(pairs), bool)
    is_first[1:] = pairs[1:] != pairs[:-1]
    return pairs[is_first]


def sum_by(labels: Indices, values: NDArray[Any] | None, count: int) -> Floats:
    """Add up the values of each of `count` labels, or count the labels if there are none."""
    sums = np.zeros(count)
    add_by_label(labels, None if values is None else np.asarray(values, np.float64), sums)
    return sums


def jaccard(shared: NDArray[Any], size: NDArray[Any], other_size: NDArray[Any]) -> Floats:
    """Return the points in both of two sets over the points in either."""
    return np.asarray(shared / (size + other_size - shared))


def first_equal_rows(indptr: NDArray[Any], indices: NDArray[Any]) -> Offsets:
    """Return for each sorted row of a CSR pattern the first row that has the same columns."""
    first: dict[bytes, int] = {}
    keys = (indices[start:stop].tobytes() for start, stop in pairwise(indptr.tolist()))
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)], np.int64)


@dataclass(frozen=True, eq=False)
class Memberships:
    """A set of (point, cluster) pairs, as the pattern of an n×k CSR matrix with sorted rows."""

    indptr: Offsets
    clusters: Indices
    k: int

    @classmethod
    def nobody(cls, n: int) -> Self:
        """Return no clusters of `n` points."""
        return cls(np.zeros(n + 1, np.int64), np.empty(0, np.int32), 0)

    @classmethod
    def everyone(cls, n: int) -> Self:
        """Return one cluster of all `n` points."""
        return cls.partition(np.zeros(n, np.int32), 1)

    @classmethod
    def from_pairs(cls, pairs: Offsets, n: int, k: int) -> Self:
        """Build from distinct packed pairs in any order."""
        return cls(*unpack_pairs(np.sort(pairs), n), k)

    @classmethod
    def from_labels(cls, labels: NDArray[np.integer[Any]], k: int | None = None) -> Self:
        """Build from the cluster of each point. A negative label means none."""
        k = int(labels.max(initial=-1)) + 1 if k is None else k
        placed = labels >= 0
        indptr = np.concatenate([[0], np.cumsum(placed)], dtype=np.int64)
        return cls(indptr, labels[placed].astype(np.int32), k)

    @classmethod
    def partition(cls, labels: Indices, k: int) -> Self:
        """Build from the cluster of each point, when all have one. `labels` is not copied."""
        return cls(np.arange(len(labels) + 1, dtype=np.int64), labels, k)

    @classmethod
    def from_matrix(cls, matrix: sp.csr_array) -> Self:
        """Build from the stored entries of an n×k matrix."""
        rows = matrix.sorted_indices()
        return cls(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.shape[1])

    @property
    def n(self) -> int:
        """The number of points, outliers included."""
        return len(self.indptr) - 1

    @property
    def total(self) -> int:
        """The number of pairs."""
        return len(self.clusters)

    @cached_property
    def counts(self) -> Offsets:
        """The number of clusters of each point."""
        return self.indptr[1:] - self.indptr[:-1]

    @cached_property
    def sizes(self) -> Offsets:
        """The number of points of each cluster."""
        return sum_by(self.clusters, None, self.k).astype(np.int64)

    @cached_property
    def points(self) -> Indices:
        """The point of each pair."""
        return list_points(self.indptr)

    @cached_property
    def short_rows(self) -> Indices:
        """The n×2 clusters of the points that have one or two, and −1 everywhere else.

        A kernel reads these with one cache miss, where `indptr` and `clusters` would take two.
        """
        return list_short_rows(self.indptr, self.clusters)

    @property
    def pairs(self) -> Offsets:
        """The packed pairs, in order."""
        return pack(self.points, self.clusters)

    @cached_property
    def by_cluster(self) -> tuple[Offsets, Indices]:
        """The points of each cluster, as the offsets and the sorted rows of the transpose."""
        return transpose_pairs(self.indptr, self.clusters, self.k)

    @property
    def owners(self) -> Indices:
        """The cluster of each entry of `by_cluster`, and so of each node of `Graph.induced`."""
        return np.repeat(np.arange(self.k, dtype=np.int32), self.sizes)

    @property
    def originals(self) -> Mask:
        """Mark the clusters that are no copy of an earlier one."""
        return np.asarray(first_equal_rows(*self.by_cluster) == np.arange(self.k))

    def sums(self, by_point: NDArray[Any]) -> Floats:
        """Add up a value of the points, such as their degree, over each cluster."""
        return sum_by(self.clusters, by_point[self.points], self.k)

    def matrix(self, values: NDArray[Any] | None = None) -> sp.csr_array:
        """Return the n×k matrix that holds a value for each pair, by default 1."""
        data = np.ones(self.total) if values is None else values
        return sp.csr_array((data, self.clusters, self.indptr), shape=(self.n, self.k))

    def union(self, other: "Memberships") -> Self:
        """Return the pairs that are in either set."""
        indptr, clusters = unite_pairs(self.indptr, self.clusters, other.indptr, other.clusters)
        return type(self)(indptr, clusters, self.k)

    def among(self, other: "Memberships") -> Mask:
        """Mark the pairs of `other` that are also here."""
        return mark_pairs(self.indptr, self.clusters, other.indptr, other.clusters)

    def spread(self, values: Floats, other: "Memberships") -> Floats:
        """Return the `values` of these pairs for the `other` pairs, and 0 for those not here."""
        spread = np.zeros(other.total)
        spread[self.among(other)] = values[other.among(self)]
        return spread

    def best(self, values: Floats) -> Mask:
        """Mark each point's pair of greatest value; of equal ones, the first."""
        if self.counts.max(initial=0) < 2:
            return np.ones(self.total, bool)
        starts = self.indptr[:-1][self.counts > 0]
        greatest = np.repeat(np.maximum.reduceat(values, starts), self.counts[self.counts > 0])
        ties = np.flatnonzero(values == greatest)
        best = np.zeros(self.total, bool)
        best[ties[np.diff(self.points[ties], prepend=-1) > 0]] = True
        return best

    def labels(self, values: Floats | None = None) -> Indices:
        """Return the cluster of each point's `best` pair, or of its first. An outlier gets −1."""
        labels = np.full(self.n, -1, np.int32)
        best = self.indptr[:-1][self.counts > 0] if values is None else self.best(values)
        labels[self.points[best]] = self.clusters[best]
        return labels

    def at_points(self, points: Mask) -> Self:
        """Renumber the points as the marked ones of a longer list, whose others are outliers."""
        indptr = self.indptr[np.concatenate([[0], np.cumsum(points)])]
        return type(self)(indptr, self.clusters, self.k)

    def of_points(self, points: Mask) -> Self:
        """Return the pairs of the marked points alone, which undoes `at_points`."""
        kept = self.subset(points[self.points])
        return type(self)(kept.indptr[np.append(points, True)], kept.clusters, self.k)

    def subset(self, kept: Mask) -> Self:
        """Return the marked pairs."""
        return type(self)(*keep_pairs(self.indptr, self.clusters, kept.view(np.uint8)), self.k)

    def capped(self, most: Offsets) -> Self:
        """Keep only the first `most` pairs of each point."""
        return self.subset(np.arange(self.total) - self.indptr[self.points] < most[self.points])

    def relabelled(self, labels: NDArray[np.integer[Any]], k: int) -> Self:
        """Move each pair to the cluster of its label, or drop it at −1. Equal pairs become one."""
        kept = labels >= 0
        pairs = distinct(pack(self.points[kept], labels[kept]))
        return type(self)(*unpack_pairs(pairs, self.n), k)

    def keeping(self, clusters: Mask) -> Self:
        """Return the marked clusters, in their order."""
        kept, numbers = self.subset(clusters[self.clusters]), np.cumsum(clusters, dtype=np.int32)
        return type(self)(kept.indptr, numbers[kept.clusters] - np.int32(1), int(clusters.sum()))

    def beside(self, other: "Memberships") -> Self:
        """Return these clusters, and after them the `other` clusters of the same points."""
        moved = other.clusters + np.int32(self.k)
        return type(self)(
            *unite_pairs(self.indptr, self.clusters, other.indptr, moved), self.k + other.k
        )

    def similarities(self, other: "Memberships") -> sp.coo_array:
        """Return the Jaccard similarity of each cluster with each `other` one that it meets."""
        met = (self.matrix().T @ other.matrix()).tocoo()
        met.data = jaccard(met.data, self.sizes[met.row], other.sizes[met.col])
        return met

    def matches(self, other: "Memberships") -> Indices:
        """Return for each cluster the `other` one that is mostly the same points, or −1.

        Points that are outliers on either side do not count. The most similar pairs match first,
        and no cluster matches twice.
        """
        ours = self.subset((other.counts > 0)[self.points])
        theirs = other.subset((self.counts > 0)[other.points])
        met = ours.similarities(theirs)
        alike = np.flatnonzero(met.data > _MATCH)
        alike = alike[np.argsort(-met.data[alike], kind="stable")]
        for side in met.row, met.col:
            alike = alike[np.sort(np.unique(side[alike], return_index=True)[1])]
        matches = np.full(self.k, -1, np.int32)
        matches[met.row[alike]] = met.col[alike]
        return matches

    def resized(self, k: int) -> Self:
        """Return exactly `k` clusters, none of them empty.

        The largest are kept. Each empty or missing one gets one of the points in fewest clusters.
        """
        if k == self.k and self.sizes.all():
            return self
        kept = np.sort(np.argsort(-self.sizes, kind="stable")[:k])
        renamed = np.full(self.k, -1)
        renamed[kept] = np.arange(len(kept))
        clusters = renamed[self.clusters]
        stays = clusters >= 0
        empty = np.setdiff1d(np.arange(k), clusters)
        founders = np.resize(np.argsort(self.counts, kind="stable"), len(empty))
        pairs = [pack(self.points[stays], clusters[stays]), pack(founders, empty)]
        return self.from_pairs(np.concatenate(pairs), self.n, k)
