"""Reads a networkx graph in one pass. Most of its time is spent waiting for scattered objects."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

from decimal import Decimal
from numbers import Real

import numpy as np

cdef object MISSING = object()
cdef tuple NUMBERS = (int, float, np.floating, np.integer, np.bool_, Decimal, Real)

cdef enum:
    EMPTY = -1
    SHARED = -2


def read_edges(rows, list nodes, weight, bint multigraph, bint directed):
    """List the edges whose weight is not 0, from `rows` such as `G.adjacency()` yields.

    Parallel edges are listed apart. Unless they are `directed`, each is listed from one end only.
    Return the positions in `nodes` of their two ends, their weights, whether any edge has the
    attribute `weight`, and the names of the attributes on the edges that lack it.
    """
    cdef NodeIndex index = NodeIndex(nodes)
    cdef EdgeList edges = EdgeList(nodes, weight)
    cdef int32_t u, v
    cdef dict row
    for node, neighbors in rows:
        PyErr_CheckSignals()
        u = index.position(node)
        row = neighbors if type(neighbors) is dict else dict(neighbors.items())
        for neighbor, attributes in row.items():
            v = index.position(neighbor)
            if v < u and not directed:
                continue
            if multigraph:
                for parallel in attributes.values():
                    edges.add(u, v, parallel)
            else:
                edges.add(u, v, attributes)
    tails, heads = np.asarray(edges.ends)[:edges.count].T.copy()
    return tails, heads, np.asarray(edges.weights)[:edges.count], edges.weighted, edges.other_names


@cython.final
cdef class NodeIndex:
    """The positions of a graph's nodes, in an open-addressed table of their hashes.

    A dict reads four scattered places to find and compare a key. A neighbour is known to be one
    of the nodes, so its hash identifies it, unless several share that hash. With a dict in its
    place, a graph of 150,000 nodes takes nearly twice as long to read.
    """

    cdef int64_t[:, ::1] slots  # a hash, and a position or a mark
    cdef int shift
    cdef dict sharing

    def __init__(self, list nodes):
        bits = (2 * <object>len(nodes) + 1).bit_length()
        self.slots = np.full((1 << bits, 2), EMPTY, np.int64)
        self.shift, self.sharing = 64 - bits, {}
        cdef int64_t code, slot, i
        for i, node in enumerate(nodes):
            code = hash(node)
            slot = self.slot_of(code)
            if self.slots[slot, 1] == EMPTY:
                self.slots[slot, 0], self.slots[slot, 1] = code, i
                continue
            if self.slots[slot, 1] != SHARED:
                self.sharing[nodes[self.slots[slot, 1]]] = self.slots[slot, 1]
            self.slots[slot, 1], self.sharing[node] = SHARED, i

    cdef inline int64_t slot_of(self, int64_t code) noexcept:
        # Fibonacci hashing spreads out integers, which are their own hashes.
        cdef int64_t slot = (<uint64_t>code * 0x9E3779B97F4A7C15ULL) >> self.shift
        while self.slots[slot, 1] != EMPTY and self.slots[slot, 0] != code:
            slot = (slot + 1) & (self.slots.shape[0] - 1)
        return slot

    cdef inline int32_t position(self, node) except -1:
        cdef int64_t found = self.slots[self.slot_of(hash(node)), 1]
        return <int32_t>found if found >= 0 else self.sharing[node]


@cython.final
cdef class EdgeList:
    """Growing arrays of edges. Counting them first would cost a second pass over a view."""

    cdef list nodes
    cdef object weight
    cdef int32_t[:, ::1] ends
    cdef double[::1] weights
    cdef Py_ssize_t count
    cdef bint weighted
    cdef set other_names

    def __init__(self, list nodes, weight):
        self.nodes, self.weight, self.other_names = nodes, weight, set()
        self.ends, self.weights = np.empty((256, 2), np.int32), np.empty(256)

    cdef int add(self, int32_t u, int32_t v, attributes) except -1:
        cdef double value = 1 if self.weight is None else self.weight_of(u, v, attributes)
        if value == 0:
            return 0
        if self.count == self.weights.shape[0]:
            self.ends = np.concatenate([self.ends, self.ends])
            self.weights = np.concatenate([self.weights, self.weights])
        self.ends[self.count, 0], self.ends[self.count, 1] = u, v
        self.weights[self.count] = value
        self.count += 1
        if self.count & 0xFFFF == 0:  # one hub's row can be most of the graph
            PyErr_CheckSignals()
        return 0

    cdef double weight_of(self, int32_t u, int32_t v, attributes) except? -1:
        if type(attributes) is dict:
            if not <dict>attributes:
                return 1
            given = (<dict>attributes).get(self.weight, MISSING)
        else:
            given = attributes.get(self.weight, MISSING)
        if given is MISSING:
            self.other_names.update(attributes)
            return 1
        self.weighted = True
        if type(given) is not float and not isinstance(given, NUMBERS):
            raise TypeError(self.refusal(u, v, given, "a real number: convert it with float()"))
        cdef double value
        try:
            value = given
        except (OverflowError, ValueError):  # a huge integer or fraction, or a signalling NaN
            value = INFINITY
        if 0 < fabs(value) < INFINITY or (value == 0 and given == 0):
            return value
        raise ValueError(
            self.refusal(u, v, given, "a number within float range: change it")
        )

    cdef str refusal(self, int32_t u, int32_t v, given, str remedy):
        return (
            f"edge ({self.nodes[u]!r}, {self.nodes[v]!r}) of G has {self.weight}={given!r}, "
            f"but a weight must be {remedy}, remove the edge, or pass weight=None to ignore weights"
        )
