"""The E step: each edge is divided between the background and the communities of both its ends."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row
from nx_neo._model._terms cimport Node, Product, communities_of, logarithm, multiply_row


cdef struct Tally:
    double rate  # 0 but for the communities of the node at hand
    double ends, linked


def lower_ends(graph):
    """Return where each sorted row reaches the diagonal."""
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef int64_t[::1] ends = graph.indptr[:graph.n].copy()
    cdef int64_t i, entry
    with nogil:
        for i in range(ends.shape[0]):
            for entry in range(indptr[i], indptr[i + 1]):
                ends[i] += indices[entry] < i
    return np.asarray(ends)


def divide_edges(
    model,
    double[:, ::1] by_node,
    double[:, ::1] by_pair,
    float[::1] odds,
    int32_t start,
    int32_t stop,
):
    """Fill a block's part of the arrays that `Expectation` describes.

    Without `odds`, each edge is counted twice at one end, which is enough for totals.
    """
    network = model.network
    cdef bint whole = odds is not None
    cdef const int64_t[::1] indptr = network.graph.indptr, rows = model.memberships.indptr
    cdef const int64_t[::1] stops = indptr[1:] if whole else network.lower_ends
    cdef const int32_t[::1] indices = network.graph.indices, held = model.memberships.clusters
    cdef const int32_t[::1] region = network.region
    cdef const uint8_t[::1] grades = network.grades, table = model.table
    cdef const double[::1] rate = model.rate, background = model.background
    cdef const double[::1] heaviness = network.heaviness
    cdef const double[:, ::1] lifts = model.lift
    cdef double[:, ::1] memory = np.zeros((rate.shape[0] + 1, 3))
    cdef Tally* tallies = <Tally*>&memory[0, 0]
    cdef const int32_t* pool = &held[0] if held.shape[0] else NULL
    cdef const int32_t* row
    cdef const Node* nodes = <const Node*>&table[0]
    cdef const Node* other
    cdef const double* lift
    cdef Product product
    cdef double shared, base, weight, leaking, weighed, times = 2 - whole
    cdef int64_t entry, p
    cdef int32_t i
    with nogil:
        for i in range(start, stop):
            if i + 1 < stop and indptr[i + 1] < stops[i + 1]:
                prefetch_row(nodes, sizeof(Node), &indices[0], indptr[i + 1], stops[i + 1])
            for p in range(rows[i], rows[i + 1]):
                tallies[held[p]] = Tally(rate[held[p]], 0, 0)
            base, lift = background[region[i]] * nodes[i].leak, &lifts[region[i], 0]
            leaking = weighed = 0
            for entry in range(indptr[i], stops[i]):
                other, shared = &nodes[indices[entry]], 0
                row = communities_of(other, pool)
                for p in range(other.count):
                    shared += tallies[row[p]].rate
                leaking += other.stubs * other.leak
                if not shared:
                    continue  # its odds stay 0, and zeros that are never written take no memory
                if whole:
                    odds[entry] = lift[grades[entry]] * shared / (base * other.leak)
                weight = lift[grades[entry]] / (base * other.leak + lift[grades[entry]] * shared)
                weighed += heaviness[grades[entry]] * weight * shared
                for p in range(other.count):
                    tallies[row[p]].ends += weight
                    tallies[row[p]].linked += other.stubs
            for p in range(rows[i], rows[i + 1]):
                by_pair[0, p] = times * tallies[held[p]].ends * rate[held[p]]
                by_pair[1, p], tallies[held[p]].rate = times * tallies[held[p]].linked, 0
            by_node[0, i], by_node[1, i] = times * leaking, times * weighed
            if whole:
                product = Product(1, 0)
                if indptr[i] < indptr[i + 1]:
                    multiply_row(&product, 1, &odds[indptr[i]], indptr[i + 1] - indptr[i])
                by_node[2, i] = logarithm(product)
                by_node[3, i] = by_node[2, i] / 2 + (indptr[i + 1] - indptr[i]) * log(
                    <double>nodes[i].leak / max(nodes[i].count, 1)
                )


def add_up(model, const double[:, ::1] by_node, const double[:, ::1] by_pair):
    """Total what `divide_edges` has filled in, by community and by region.

    The first row of each is Σ stubs · (stubs + half of the linked stubs).
    """
    cdef const int64_t[::1] rows = model.memberships.indptr
    cdef const int32_t[::1] held = model.memberships.clusters, region = model.network.region
    cdef const double[::1] degree = model.network.degree, leaks = model.leak
    totals = np.zeros((2, leaks.shape[0])), np.zeros((3, model.network.regions))
    cdef double[:, ::1] by_community = totals[0], by_region = totals[1]
    cdef int64_t i, p
    cdef double stubs, leak
    with nogil:
        for i in range(degree.shape[0]):
            stubs, leak = degree[i] / max(rows[i + 1] - rows[i], 1), rows[i] == rows[i + 1]
            for p in range(rows[i], rows[i + 1]):
                by_community[0, held[p]] += stubs * (stubs + by_pair[1, p] / 2)
                by_community[1, held[p]] += by_pair[0, p]
                leak += leaks[held[p]]
            by_region[0, region[i]] += stubs * leak * (stubs * leak + by_node[0, i] / 2)
            by_region[1, region[i]] += by_node[1, i]
            if by_node.shape[0] > 2:
                by_region[2, region[i]] += by_node[3, i]
    return totals
