"""Chooses which groups of a level's nodes to merge."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core._accumulator cimport SparseAccumulator, add, clear, open_accumulator
from nx_neo._cut._score cimport Scoring, score


def best_partners(level, const int32_t[::1] labels, int32_t count, Scoring scoring):
    """Return the neighbour that each group loses least score by merging with, and that loss.

    `labels` puts the nodes of `level` in `count` groups. A group without neighbours is its own
    partner, and its loss is that of leaving it out. The groups' volumes are returned as well.
    """
    cdef const int64_t[::1] indptr = level.indptr
    cdef const int32_t[::1] indices = level.indices
    cdef const double[::1] weights = level.edge_weight, degrees = level.degree
    cdef const double[::1] node_sizes = level.sizes
    cdef double[::1] inner, volumes, sizes, scores, losses = np.full(count, INFINITY)
    inner, volumes, sizes, scores = np.zeros((4, count))
    cdef int32_t[::1] partners = np.arange(count, dtype=np.int32)
    # The nodes of each group are a linked list.
    cdef int32_t[::1] first = np.full(count, -1, np.int32), following = np.empty_like(labels)
    memory = []
    cdef SparseAccumulator links = open_accumulator(memory, count)
    cdef int32_t node, group, other
    cdef int64_t entry, p
    cdef double loss, size, border
    with nogil:
        for node in range(labels.shape[0]):
            group = labels[node]
            following[node], first[group] = first[group], node
            volumes[group] += degrees[node]
            sizes[group] += node_sizes[node]
            for entry in range(indptr[node], indptr[node + 1]):
                inner[group] += weights[entry] * (labels[indices[entry]] == group)
        for group in range(count):
            scores[group] = score(&scoring, inner[group], volumes[group], sizes[group])

        for group in range(count):
            node = first[group]
            while node >= 0:
                for entry in range(indptr[node], indptr[node + 1]):
                    add(&links, labels[indices[entry]], weights[entry])
                node = following[node]
            for p in range(links.count):
                other = links.listed[p]
                border, size = links.sums[other], sizes[group] + sizes[other]
                loss = scores[group] + scores[other] - score(
                    &scoring,
                    inner[group] + inner[other] + 2 * border,
                    volumes[group] + volumes[other],
                    size,
                )
                if size > scoring.cap and (
                    border / volumes[group] + border / volumes[other] < scoring.tie
                ):
                    loss += scoring.size_penalty * min(
                        sizes[group], sizes[other], size - scoring.cap
                    )
                if loss < losses[group] and other != group:
                    losses[group], partners[group] = loss, other
            clear(&links)
            if partners[group] == group:
                losses[group] = scores[group]
    return np.asarray(partners), np.asarray(losses), np.asarray(volumes)


def merge_partners(
    const int64_t[::1] choosers, const int32_t[::1] partners, const double[::1] volumes
):
    """Merge each of `choosers` with its partner, in order, and return a label for every group.

    A loss is out of date once either group has merged, so such a chooser waits for the next round.
    The smaller of the two need not wait, or a hub would take only one neighbour a round.
    """
    cdef int32_t[::1] labels = np.arange(partners.shape[0], dtype=np.int32)
    cdef uint8_t[::1] merged = np.zeros(partners.shape[0], np.uint8)
    cdef int64_t p, group, partner
    with nogil:
        for p in range(choosers.shape[0]):
            group, partner = choosers[p], partners[choosers[p]]
            if not merged[group] and (not merged[partner] or volumes[group] <= volumes[partner]):
                merged[group] = merged[partner] = True
                labels[group] = labels[partner]
    return np.asarray(labels)
