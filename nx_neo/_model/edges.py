"""A graph as the model reads it: plain edges, each marked with the rank of its weight."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nx_neo._core.graph import Graph
from nx_neo._core.threads import Block, Workers, sparse_blocks
from nx_neo._core.typing import Floats, Indices, Offsets
from nx_neo._model import constants
from nx_neo._model._edges import copy_rows

Marks: TypeAlias = NDArray[np.uint8]

_WEIGHT_CLASSES = 8
_WEIGHTS_SAMPLED = 1 << 16
# Blocks see each other's changes a sweep late, and each copies all communities: keep them few.
_LEAST_BLOCK, _MOST_BLOCKS = 1 << 15, 32


def weight_classes(weights: Floats) -> tuple[Marks, Floats]:
    """Return each weight's class, and each class's mean rank from 0 to 1. Ties share a class."""
    marks = np.zeros(len(weights), np.uint8)
    if weights.min() == weights.max():
        return marks, np.array([0.5])
    values, counts = np.unique(weights[:: len(weights) // _WEIGHTS_SAMPLED + 1], return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    _, firsts = np.unique((_WEIGHT_CLASSES * ranks).astype(np.int64), return_index=True)
    for least in values[firsts[1:]]:
        marks += weights >= least
    return marks, np.add.reduceat(counts * ranks, firsts) / np.add.reduceat(counts, firsts)


def few_blocks(work: Offsets) -> list[Block]:
    """Split rows by their cumulative `work` into a power of two of blocks."""
    total = len(work) + int(work[-1])
    count = min(1 << (total // _LEAST_BLOCK).bit_length(), _MOST_BLOCKS)
    return sparse_blocks(work, total // count + 1)


@dataclass(frozen=True, eq=False)
class Edges:
    """Rows without self-loops, in which node i is the graph's `order[i]`.

    A row lists the neighbours of higher degree first, up to `upper`. `marks` holds each edge's
    weight class, and `ranks` each class's rank.
    """

    order: Indices
    indptr: Offsets
    indices: Indices
    marks: Marks
    upper: Offsets
    degree: Indices
    ranks: Floats

    @classmethod
    def of(
        cls, graph: Graph, marks: Marks, ranks: Floats, order: Indices, workers: Workers
    ) -> Self:
        """Copy the graph in an `order` that should keep neighbours close in memory."""
        degree = (np.diff(graph.indptr) - (graph.loops > 0)).astype(np.int32)[order]
        indptr = np.concatenate([[0], np.cumsum(degree, dtype=np.int64)])
        rows = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.uint8)
        edges = cls(order, indptr, *rows, np.empty(graph.n, np.int64), degree, ranks)
        workers.map(partial(copy_rows, graph, marks, edges.position, edges), edges.blocks)
        return edges

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.degree)

    @property
    def small(self) -> bool:
        """Whether a longer search costs too little to notice."""
        return len(self.indices) <= 2 * constants.SMALL_GRAPH

    @cached_property
    def position(self) -> Indices:
        """The number here of each of the graph's nodes."""
        position = np.empty_like(self.order)
        position[self.order] = np.arange(self.n)
        return position

    @cached_property
    def blocks(self) -> list[Block]:
        """The runs of nodes that threads share."""
        return few_blocks(self.indptr)

    @cached_property
    def max_degree(self) -> int:
        """The length of the longest row."""
        return int(self.degree.max())

    @cached_property
    def mark_counts(self) -> Floats:
        """The number of edge ends in each weight class."""
        return np.array([np.count_nonzero(self.marks == c) for c in range(len(self.ranks))], float)

    @cached_property
    def density(self) -> float:
        """The share of pairs that have an edge, counting a light edge as part of one."""
        return len(self.indices) / max(self.n * (self.n - 1), 1) * 0.5 / float(self.ranks[-1])

    @property
    def sparsity(self) -> float:
        """The factor by which Poisson rates under-rate the evidence in a dense graph."""
        return max(1 - self.density, constants.LEAST_SPARSITY)
