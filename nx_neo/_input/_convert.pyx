"""One pass over a networkx graph's rows."""

from cpython.dict cimport PyDict_Next
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from decimal import Decimal
from numbers import Real

import numpy as np

cdef object MISSING = object()
cdef tuple NUMBERS = (int, float, np.floating, np.integer, np.bool_, Decimal, Real)


def read_edges(G, list nodes, weight):
    """List each edge of positive weight once, parallel edges apart.

    Return the positions in `nodes` of their two ends, their weights, whether any edge has the
    attribute `weight`, and the names of the attributes on the edges that lack it.
    """
    cdef dict position = {node: i for i, node in enumerate(nodes)}
    cdef EdgeList edges = EdgeList(nodes, weight)
    cdef bint multigraph = G.is_multigraph(), directed = G.is_directed()
    cdef int32_t u, v
    cdef Py_ssize_t cursor
    cdef PyObject* neighbor
    cdef PyObject* data
    cdef dict row
    for node, neighbors in G.adjacency():
        PyErr_CheckSignals()
        u = position[node]
        row = neighbors if type(neighbors) is dict else dict(neighbors.items())
        cursor = 0
        while PyDict_Next(row, &cursor, &neighbor, &data):
            attributes = <object>data
            v = position[<object>neighbor]
            if v < u and not directed:
                continue
            if multigraph:
                for parallel in attributes.values():
                    edges.add(u, v, parallel)
            else:
                edges.add(u, v, attributes)
    tails, heads = np.asarray(edges.ends)[:edges.count].T.copy()
    return tails, heads, np.asarray(edges.weights)[:edges.count], edges.weighted, edges.other_names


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

    cdef double weight_of(self, int32_t u, int32_t v, attributes) except -1:
        if type(attributes) is dict:
            given = (<dict>attributes).get(self.weight, MISSING)
        else:
            given = attributes.get(self.weight, MISSING)
        if given is MISSING:
            if len(attributes):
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
        if 0 < value < INFINITY or (value == 0 and given == 0):
            return value
        raise ValueError(
            self.refusal(u, v, given, "0 or a positive number within float range: change it")
        )

    cdef str refusal(self, int32_t u, int32_t v, given, str remedy):
        return (
            f"edge ({self.nodes[u]!r}, {self.nodes[v]!r}) of G has {self.weight}={given!r}, "
            f"but a weight must be {remedy}, remove the edge, or pass weight=None to ignore weights"
        )
