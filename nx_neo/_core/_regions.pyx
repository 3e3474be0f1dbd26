"""Parts a graph where nothing, or only a single edge, joins two pieces that each have a cycle."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._prefetch cimport prefetch_row


def find_regions(graph):
    """Return a node of each node's region, by Tarjan's depth-first search for bridges."""
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef int32_t n = graph.n, clock = 0, root, node, other, above, p
    cdef int64_t[::1] cursor = graph.indptr.copy()
    cdef int32_t[::1] seen = np.full(n, -1, np.int32), low, parent, order, head
    low, parent, order, head = np.empty((4, n), np.int32)
    cdef uint8_t[::1] cyclic = np.zeros(n, np.uint8)  # what hangs from the node has a cycle
    with nogil:
        for root in range(n):
            if seen[root] >= 0:
                continue
            node, parent[root] = root, -1
            while node >= 0:
                if seen[node] < 0:
                    seen[node] = low[node] = clock
                    order[clock] = head[node] = node
                    clock += 1
                    if indptr[node] < indptr[node + 1]:
                        prefetch_row(&seen[0], 4, &indices[0], indptr[node], indptr[node + 1])
                above = parent[node]
                while cursor[node] < indptr[node + 1]:
                    other = indices[cursor[node]]
                    cursor[node] += 1
                    if seen[other] < 0:
                        parent[other], node = node, other
                        break
                    if other != above:
                        low[node] = min(low[node], seen[other])
                else:
                    if above >= 0 and (low[node] < seen[node] or not cyclic[node]):
                        head[node], low[above] = above, min(low[above], low[node])
                        cyclic[above] |= low[node] < seen[node]
                    node = above
        for p in range(n):
            node = order[p]
            if head[node] == node and parent[node] >= 0 and not cyclic[head[parent[node]]]:
                # The search began in a tree, which stays with the first cycle that it leads to.
                head[node] = parent[node]
                cyclic[head[parent[node]]] = True
            head[node] = head[head[node]]
    return np.asarray(head)
