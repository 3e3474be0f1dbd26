"""Chooses which of a level's nodes to merge."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._cut._score cimport Scoring, score


def best_partners(level, Scoring scoring):
    """Return the neighbour that each node loses least score by merging with, and that loss.

    A node without neighbours is its own partner, at the loss of leaving it out.
    """
    cdef const int64_t[::1] indptr = level.indptr
    cdef const int32_t[::1] indices = level.indices
    cdef const double[::1] weights = level.edge_weight, loops = level.loops
    cdef const double[::1] volumes = level.degree, sizes = level.sizes
    cdef int32_t n = loops.shape[0], node, other
    cdef int32_t[::1] partners = np.arange(n, dtype=np.int32)
    cdef double[::1] losses = np.full(n, INFINITY), scores = np.empty(n)
    cdef int64_t entry
    cdef double loss, size, swelling
    with nogil:
        for node in range(n):
            scores[node] = score(&scoring, loops[node], volumes[node], sizes[node])
        for node in range(n):
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                size = sizes[node] + sizes[other]
                loss = scores[node] + scores[other] - score(
                    &scoring,
                    loops[node] + loops[other] + 2 * weights[entry],
                    volumes[node] + volumes[other],
                    size,
                )
                if size > scoring.cap and (
                    weights[entry] / volumes[node] + weights[entry] / volumes[other] < scoring.tie
                ):
                    swelling = min(sizes[node], sizes[other], size - scoring.cap)
                    loss += scoring.size_penalty * swelling
                if loss < losses[node] and other != node:
                    losses[node], partners[node] = loss, other
            if partners[node] == node:
                losses[node] = scores[node]
    return np.asarray(partners), np.asarray(losses)


def merge_partners(
    const int64_t[::1] choosers, const int32_t[::1] partners, const double[::1] volumes
):
    """Merge each of `choosers` with its partner, in order, and return a label for every node.

    A loss is out of date once either node has merged, so such a chooser waits for the next round,
    unless it is the smaller of the two. Otherwise a hub would take one neighbour a round.
    """
    cdef int32_t[::1] labels = np.arange(partners.shape[0], dtype=np.int32)
    cdef uint8_t[::1] merged = np.zeros(partners.shape[0], np.uint8)
    cdef int64_t p, node, partner
    with nogil:
        for p in range(choosers.shape[0]):
            node, partner = choosers[p], partners[choosers[p]]
            if not merged[node] and (not merged[partner] or volumes[node] <= volumes[partner]):
                merged[node] = merged[partner] = True
                labels[node] = labels[partner]
    return np.asarray(labels)
