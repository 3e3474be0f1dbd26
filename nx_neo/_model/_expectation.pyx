"""The E step: each edge is divided between the background and the communities of both its ends."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row
from nx_neo._model._terms cimport (
    INLINE, Node, Product, communities_of, logarithm, multiply_row
)


cdef struct Tally:
    double rate, ends, linked


def node_table(model, const int64_t[::1] starts):
    """Return a `Node` for each node. A long row is at `starts` in the pool."""
    cdef const int64_t[::1] indptr = model.memberships.indptr
    cdef const int32_t[::1] held = model.memberships.clusters
    cdef const double[::1] stubs = model.stubs, leak = model.node_leak
    memory = np.empty((stubs.shape[0] + 1) * sizeof(Node), np.uint8)
    aligned = memory[-memory.ctypes.data % sizeof(Node) :]
    cdef uint8_t[::1] table = aligned
    cdef Node* nodes = <Node*>&table[0]
    cdef int64_t i, p, count
    with nogil:
        for i in range(stubs.shape[0]):
            count = indptr[i + 1] - indptr[i]
            nodes[i].stubs, nodes[i].leak, nodes[i].count = stubs[i], leak[i], <int32_t>count
            nodes[i].row[0] = <int32_t>starts[i]
            for p in range(count if count <= INLINE else 0):
                nodes[i].row[p] = held[indptr[i] + p]
    return aligned


def fill_expectation(model, const uint8_t[::1] table, out, int32_t start, int32_t stop):
    """Fill the `Expectation` `out` for a block of nodes."""
    network = model.network
    cdef const int64_t[::1] indptr = network.graph.indptr, rows = model.memberships.indptr
    cdef const int32_t[::1] indices = network.graph.indices, held = model.memberships.clusters
    cdef const int32_t[::1] region = network.region
    cdef const uint8_t[::1] grades = network.grades
    cdef const double[::1] rate = model.rate, background = model.background
    cdef const double[::1] heaviness = network.heaviness
    cdef const double[:, ::1] lifts = model.lift
    cdef float[::1] odds = out.odds
    cdef double[::1] ends = out.ends, linked = out.linked, log_odds = out.log_odds
    cdef double[::1] linked_leak = out.linked_leak, heavy = out.heavy
    cdef double[:, ::1] memory = np.zeros((rate.shape[0] + 1, 3))
    cdef Tally* tallies = <Tally*>&memory[0, 0]
    cdef const Node* nodes = <const Node*>&table[0]
    cdef const int32_t* pool = &held[0] if held.shape[0] else NULL
    cdef const Node* other
    cdef const int32_t* row
    cdef const double* lift
    cdef Product product
    cdef double shared, base, weight, leaking, weighed
    cdef int64_t entry, p
    cdef int32_t i
    with nogil:
        for i in range(start, stop):
            if i + 1 < stop and indptr[i + 1] < indptr[i + 2]:
                prefetch_row(nodes, sizeof(Node), &indices[0], indptr[i + 1], indptr[i + 2])
            for p in range(rows[i], rows[i + 1]):
                tallies[held[p]] = Tally(rate[held[p]], 0, 0)
            base, lift = background[region[i]] * nodes[i].leak, &lifts[region[i], 0]
            leaking = weighed = 0
            for entry in range(indptr[i], indptr[i + 1]):
                other, shared = &nodes[indices[entry]], 0
                row = communities_of(other, pool)
                for p in range(other.count):
                    shared += tallies[row[p]].rate
                leaking += other.stubs * other.leak
                odds[entry] = lift[grades[entry]] * shared / (base * other.leak)
                weight = lift[grades[entry]] / (base * other.leak + lift[grades[entry]] * shared)
                weighed += heaviness[grades[entry]] * weight * shared
                for p in range(other.count):
                    tallies[row[p]].ends += weight
                    tallies[row[p]].linked += other.stubs
            product = Product(1, 0)
            if indptr[i] < indptr[i + 1]:
                multiply_row(&product, 1, &odds[indptr[i]], indptr[i + 1] - indptr[i])
            log_odds[i], linked_leak[i], heavy[i] = logarithm(product), leaking, weighed
            for p in range(rows[i], rows[i + 1]):
                ends[p] = tallies[held[p]].ends * rate[held[p]]
                linked[p], tallies[held[p]].rate = tallies[held[p]].linked, 0
