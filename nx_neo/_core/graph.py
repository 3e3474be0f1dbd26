"""The one graph type. An entry is one end of an edge: a place in `indices` and `edge_weight`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from nx_neo._core._graph import contract_rows, induced_rows, sum_rows
from nx_neo._core._links import fill_pieces, spread_labels, sum_links
from nx_neo._core._memberships import list_points
from nx_neo._core.memberships import Memberships, sum_by
from nx_neo._core.threads import Workers
from nx_neo._core.typing import Floats, Indices, Mask, Offsets

# `of_communities` counts a node in at most this many communities. That only bounds time and memory:
# a hub links each two of its communities, so it costs the square of their number.
_MOST_SHARERS = 64
Value = TypeVar("Value", bound=np.generic)


@dataclass(frozen=True, eq=False)
class Graph:
    """A symmetric adjacency matrix in CSR arrays, which may be the caller's and are never changed.

    `loops` is the diagonal and `degree` the row sums of |A|. After a contraction, each node
    stands for `sizes` of the original ones.
    """

    indptr: Offsets
    indices: Indices
    edge_weight: Floats
    loops: Floats
    degree: Floats
    sizes: Floats

    @classmethod
    def from_csr(cls, indptr: Offsets, indices: Indices, edge_weight: Floats) -> Self:
        """Build from rows of distinct columns and weights other than 0, sharing their memory."""
        degree, loops = sum_rows(indptr, indices, edge_weight)
        return cls(indptr, indices, edge_weight, loops, degree, np.ones(len(degree)))

    @classmethod
    def from_matrix(cls, matrix: sp.csr_array) -> Self:
        """Build from a symmetric matrix with no stored zeros."""
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls.from_csr(matrix.indptr.astype(np.int64), indices, matrix.data)

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.loops)

    @property
    def tails(self) -> Indices:
        """The row of each entry."""
        return list_points(self.indptr)

    @property
    def edge_counts(self) -> Offsets:
        """The number of entries of each node, whatever they weigh."""
        return self.indptr[1:] - self.indptr[:-1]

    @cached_property
    def unweighted(self) -> bool:
        """Whether all edges weigh the same."""
        return bool(self.edge_weight.min(initial=np.inf) >= self.edge_weight.max(initial=0))

    @cached_property
    def signed(self) -> bool:
        """Whether some edge repels."""
        return bool(self.edge_weight.min(initial=0) < 0)

    def matrix(self) -> sp.csr_array:
        """Return a SciPy array over the same memory."""
        # SciPy wants one index type, and narrowing the offsets is the cheap way to get it.
        narrow = len(self.indices) <= np.iinfo(np.int32).max
        indptr = self.indptr.astype(np.int32) if narrow else self.indptr
        return sp.csr_array((self.edge_weight, self.indices, indptr), shape=(self.n, self.n))

    def by_entry(self, values: NDArray[Value]) -> NDArray[Value]:
        """Repeat each node's value for every entry of its row."""
        return np.repeat(values, self.edge_counts)

    def keeping(self, entries: Mask) -> Self:
        """Return the graph of the marked entries, which must be symmetric."""
        if entries.all():
            return self
        kept = np.flatnonzero(entries)
        indptr = np.searchsorted(kept, self.indptr).astype(np.int64)
        return self.from_csr(indptr, self.indices[kept], self.edge_weight[kept])

    def within(self, labels: Indices) -> Self:
        """Return the graph of the edges between two different nodes of the same label."""
        inside = self.by_entry(labels) == labels[self.indices]
        if self.loops.any():
            inside &= self.tails != self.indices
        return replace(self.keeping(inside), sizes=self.sizes)

    def uncovered(self, cover: Memberships) -> Self:
        """Return the graph of the edges whose ends share no community."""
        first = cover.labels()  # settles most edges, before the slower test
        rest = self.keeping(self.by_entry(np.where(first < 0, -2, first)) != first[self.indices])
        member = cover.matrix()
        return rest.keeping(member[rest.tails].multiply(member[rest.indices]).sum(axis=1) == 0)

    def induced(self, cover: Memberships, workers: Workers) -> Self:
        """Return the communities' subgraphs side by side. Nodes are in `cover.by_cluster` order."""
        entries = self._entries(cover)
        task = partial(induced_rows, self, cover, entries)
        return self.from_csr(*_joined(workers.map(task, workers.few_blocks(entries))))

    def each_induced(self, cover: Memberships, workers: Workers) -> Iterator[tuple[Indices, Self]]:
        """Yield the members and the subgraph of each community."""
        offsets, members = cover.by_cluster
        if cover.k == 1 and cover.total == self.n:
            yield members, self
            return
        whole = self.induced(cover, workers)
        for start, stop in pairwise(offsets.tolist()):
            rows = slice(whole.indptr[start], whole.indptr[stop])
            indptr, indices = whole.indptr[start : stop + 1], whole.indices[rows]
            subgraph = self.from_csr(indptr - rows.start, indices - start, whole.edge_weight[rows])
            yield members[start:stop], subgraph

    def among(self, nodes: Mask, workers: Workers) -> Self:
        """Return the subgraph of the marked nodes."""
        subgraph = self.induced(Memberships.from_labels(nodes - 1, 1), workers)
        return replace(subgraph, sizes=self.sizes[nodes])

    def quotient(self, cover: Memberships, workers: Workers) -> Self:
        """Return the graph of the communities. A node's communities share its edges evenly."""
        entries = self._entries(cover)
        task = partial(contract_rows, self, cover, entries, False)
        return self.from_csr(*_joined(workers.map(task, workers.few_blocks(entries))))

    def of_communities(self, cover: Memberships, workers: Workers) -> Self:
        """Return the `quotient`, with each outlier counted in the community that is nearest to it.

        Without that, two communities that are linked only through outliers would seem unlinked.
        Degrees are kept above 0, so that callers can divide by them.
        """
        cover = self.with_outliers(cover).capped(np.full(self.n, _MOST_SHARERS))
        quotient = self.quotient(cover, workers)
        sizes = cover.sums(1 / np.maximum(cover.counts, 1))
        return replace(quotient, degree=np.maximum(quotient.degree, 1e-9), sizes=sizes)

    def with_outliers(self, cover: Memberships) -> Memberships:
        """Put each outlier in the community that is nearest to it, if a path leads to any."""
        nearest = self.nearest(cover.labels(), cover.k)
        return cover.union(Memberships.from_labels(nearest, cover.k))

    def pieces(self, cover: Memberships, workers: Workers) -> Indices:
        """Return for each pair the first pair of the same connected piece of its community."""
        first = np.empty(cover.total, np.int32)
        task = partial(fill_pieces, self, cover, first)
        workers.map(task, workers.few_blocks(self._entries(cover)))
        return first

    def cut_off(self, cover: Memberships, workers: Workers) -> Mask:
        """Mark the pairs outside the largest connected piece of their community."""
        piece, largest = self.pieces(cover, workers), np.zeros(cover.k, np.int64)
        rank = np.bincount(piece)[piece] << 32 | piece  # by size, and among equals by number
        np.maximum.at(largest, cover.clusters, rank)
        return np.asarray(rank < largest[cover.clusters])

    def links(
        self, cover: Memberships, nodes: Mask, weighted: bool = True, least: Floats | None = None
    ) -> tuple[Memberships, Floats]:
        """Pair the marked nodes with the communities that they link to, and add up the links.

        A pair with less than its community's `least` is left out.
        """
        indptr, clusters, links = sum_links(self, cover, nodes.view(np.uint8), weighted, least)
        matrix = sp.csr_array((links, clusters, indptr), shape=(self.n, cover.k))
        matrix.sort_indices()
        return Memberships.from_matrix(matrix), matrix.data

    def nearest(self, labels: Indices, count: int) -> Indices:
        """Give each node at −1 the label that it is best linked to, if a path leads to any."""
        return spread_labels(self, labels, count)

    def _entries(self, cover: Memberships) -> Offsets:
        """Add up the row lengths of the members, community by community."""
        offsets, members = cover.by_cluster
        return np.concatenate([[0], self.edge_counts[members].cumsum()])[offsets]

    def components(self) -> tuple[Indices, int]:
        """Return each node's connected component, and their number."""
        everyone = Memberships.everyone(self.n)
        first = np.empty(self.n, np.int32)
        fill_pieces(self, everyone, first, 0, 1)
        return renumber(first)

    def without_isolated(self) -> Self:
        """Return the graph of the nodes whose degree is not 0, in their order."""
        linked = self.degree > 0
        if linked.all():
            return self
        return type(self)(
            self.indptr[np.append(linked, True)],
            (np.cumsum(linked, dtype=np.int32) - np.int32(1))[self.indices],
            self.edge_weight,
            self.loops[linked],
            self.degree[linked],
            self.sizes[linked],
        )

    def without_unit(self) -> Self:
        """Rescale so that weights of 0.1, 0.2 and 0.3 act as 1, 2 and 3 do, ties included.

        The least weight becomes a power of two, and the others are rounded to 49 binary digits.
        """
        least = (abs(self.edge_weight) if self.signed else self.edge_weight).min(initial=2)
        unit = 2 * math.frexp(least)[0]
        if unit == 1:
            return self
        bits = (self.edge_weight / unit).view(np.int64)
        # The last four bits hold only rounding errors, so round to the nearest multiple of 16.
        bits += 8
        bits &= ~15
        return self.from_csr(self.indptr, self.indices, bits.view(np.float64))

    def for_cut(self) -> Self:
        """Return the graph whose plain cut is the signed one (Chiang, Whang and Dhillon 2012).

        Each node gets a self-loop as heavy as its negative edges, and keeps its degree. Then
        vol(C) − links(C, C) is the positive weight that leaves C plus the negative weight inside.
        """
        if not self.signed:
            return self
        repelled = -sum_by(self.tails, np.minimum(self.edge_weight, 0), self.n)
        matrix = sp.csr_array(self.matrix() + sp.diags_array(repelled))
        matrix.sort_indices()
        return replace(self.from_matrix(matrix), degree=self.degree)

    def contract(self, labels: Indices, count: int, workers: Workers) -> Self:
        """Return the graph whose nodes are the `count` groups that `labels` names."""
        groups = Memberships.partition(labels, count)
        entries = self._entries(groups)
        task = partial(contract_rows, self, groups, entries, True)
        csr = _joined(workers.map(task, workers.few_blocks(entries)))
        degree, sizes = sum_by(labels, self.degree, count), sum_by(labels, self.sizes, count)
        return type(self)(*csr, sum_rows(*csr)[1], degree, sizes)


def renumber(labels: NDArray[np.integer[Any]]) -> tuple[Indices, int]:
    """Close the gaps in `labels`, and return them with their number."""
    numbers = np.cumsum(np.bincount(labels) > 0, dtype=np.int32)
    return numbers[labels] - np.int32(1), int(numbers.max(initial=0))


def of_groups(labels: Indices, values: NDArray[Value]) -> NDArray[Value]:
    """Return the value that the members of each group have in common."""
    common = np.zeros(labels.max(initial=-1) + 1, values.dtype)
    common[labels] = values
    return common


def _joined(blocks: list[tuple[Offsets, Indices, Floats]]) -> tuple[Offsets, Indices, Floats]:
    """Turn the row lengths, columns and weights of blocks of rows into the arrays of one matrix."""
    lengths, indices, weights = map(np.concatenate, zip(*blocks, strict=True))
    indptr = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=indptr[1:])
    return indptr, indices, weights
