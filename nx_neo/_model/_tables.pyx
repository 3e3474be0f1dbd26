"""What follows from a model's memberships, each in one pass over the nodes."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._model._terms cimport INLINE, Node


def node_table(model, const int64_t[::1] starts):
    """Return a `Node` for each node. A long row is at `starts` in the pool."""
    cdef const int64_t[::1] rows = model.memberships.indptr
    cdef const int32_t[::1] held = model.memberships.clusters
    cdef const double[::1] degree = model.network.degree, leaks = model.leak
    cdef uint8_t[::1] table = np.empty((degree.shape[0] + 1) * sizeof(Node), np.uint8)
    table = table[(sizeof(Node) - <size_t>&table[0] % sizeof(Node)) % sizeof(Node) :]
    cdef Node* nodes = <Node*>&table[0]
    cdef int32_t p, count
    cdef int64_t i
    cdef double leak
    with nogil:
        for i in range(degree.shape[0]):
            count = <int32_t>(rows[i + 1] - rows[i])
            leak = count == 0
            nodes[i].row[0] = <int32_t>starts[i]
            for p in range(count):
                leak += leaks[held[rows[i] + p]]
                if count <= INLINE:
                    nodes[i].row[p] = held[rows[i] + p]
            nodes[i].stubs, nodes[i].leak, nodes[i].count = degree[i] / max(count, 1), leak, count
    return table


def count_memberships(model):
    """Return the fields of a `Census`."""
    network, cover = model.network, model.memberships
    cdef const int64_t[::1] rows = cover.indptr, classes = network.classes
    cdef const int32_t[::1] held = cover.clusters, region = network.region
    cdef const double[::1] degree = network.degree
    by_community, homes = np.zeros((2, cover.k)), np.zeros(cover.k, np.int32)
    by_class = network.pseudo_counts.copy()
    cdef double[:, ::1] sums = by_community
    cdef double[::1] peers = by_class
    cdef int32_t[::1] home = homes
    cdef int64_t i, p, count
    cdef double stubs
    with nogil:
        for i in range(degree.shape[0]):
            count = rows[i + 1] - rows[i]
            peers[classes[i] + count] += 1
            stubs = degree[i] / max(count, 1)
            for p in range(rows[i], rows[i + 1]):
                sums[0, held[p]] += stubs
                sums[1, held[p]] += count > 1
                home[held[p]] = region[i]
    return by_community[0], by_community[1], homes, by_class


def node_priors(model):
    """Return by region the terms of the prior that belong to single nodes."""
    network = model.network
    cdef const int64_t[::1] rows = model.memberships.indptr
    cdef const int32_t[::1] region = network.region
    cdef const double[::1] log_count = network.log_count, orders = network.log_orders
    cdef const double[::1] charged = network.charged, homeless = network.homeless
    cdef const double[::1] cost = model.overlap_cost
    totals = np.zeros(network.regions)
    cdef double[::1] sums = totals
    cdef int64_t i, count
    with nogil:
        for i in range(region.shape[0]):
            count = rows[i + 1] - rows[i]
            sums[region[i]] += orders[count] - cost[region[i]] * (
                charged[i] * log_count[count] + homeless[i] * (count == 0)
            )
    return totals
