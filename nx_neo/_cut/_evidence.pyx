"""How well each node's edges are explained by membership of its likeliest communities."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row
from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator


def weigh_memberships(
    graph,
    memberships,
    const int32_t[::1] homes,
    const double[:, ::1] rewards,
    const double[::1] priors,
    int32_t[:, ::1] choices,
    double[:, ::1] links,
    double[:, ::1] evidence,
    int32_t start,
    int32_t stop,
):
    """List each node's home and its best other communities, and score every prefix of the list.

    `rewards[C, r]` is the log-likelihood that a unit of weight into C earns a node with r + 1
    memberships, and `priors[C]` that of joining C. A neighbour's edge is split evenly among its
    communities. `links` gets the running total of the weight into the listed communities.
    """
    cdef const int64_t[::1] indptr = graph.indptr, rows = memberships.indptr
    cdef const int32_t[::1] indices = graph.indices, clusters = memberships.clusters
    cdef const double[::1] weights = graph.edge_weight
    cdef Py_ssize_t most = choices.shape[1], second = min(1, most - 1), count, p, r
    cdef double[::1] merits = np.empty(most)
    memory = np.zeros(2 * (memberships.k + 1))
    cdef SparseAccumulator accumulator = open_accumulator(memory)
    cdef int32_t node, neighbour, cluster
    cdef int64_t entry, pair
    cdef double merit, share, total
    with nogil:
        for node in range(start, stop):
            if homes[node] < 0:
                continue
            prefetch_row(&rows[0], 8, &indices[0], indptr[node], indptr[node + 1])
            for entry in range(indptr[node], indptr[node + 1]):
                neighbour = indices[entry]
                share = weights[entry] / (rows[neighbour + 1] - rows[neighbour])
                for pair in range(rows[neighbour], rows[neighbour + 1]):
                    add(&accumulator, clusters[pair], share)

            choices[node, 0], merits[0], count = homes[node], INFINITY, 1
            for p in range(accumulator.count):
                cluster = accumulator.listed[p]
                merit = accumulator.sums[cluster] * rewards[cluster, second] + priors[cluster]
                if cluster == homes[node] or (count == most and merit <= merits[most - 1]):
                    continue
                count = min(count + 1, most)
                r = count - 1
                while r > 1 and merits[r - 1] < merit:
                    merits[r], choices[node, r] = merits[r - 1], choices[node, r - 1]
                    r -= 1
                merits[r], choices[node, r] = merit, cluster

            total = 0
            for r in range(count):
                total += accumulator.sums[choices[node, r]]
                links[node, r], evidence[node, r] = total, 0
                for p in range(r + 1):
                    cluster = choices[node, p]
                    evidence[node, r] += (
                        accumulator.sums[cluster] * rewards[cluster, r] + priors[cluster]
                    )
            clear(&accumulator)
