"""Chooses which nodes of a contracted graph to merge. Each of those nodes is called a group."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._partition._score cimport Scoring, score


def group_scores(graph, Scoring scoring):
    """Return the score that each group would have as a community."""
    cdef const double[::1] inner = graph.loops, volumes = graph.degree, sizes = graph.sizes
    cdef double[::1] scores = np.empty(graph.n)
    cdef Py_ssize_t group
    for group in range(scores.shape[0]):
        scores[group] = score(&scoring, inner[group], volumes[group], sizes[group])
    return np.asarray(scores)


def best_partners(graph, Scoring scoring):
    """Return the neighbour that each group loses least score by merging with, and that loss.

    A group without neighbours is its own partner, and its loss is that of leaving it out.
    """
    cdef const int64_t[::1] indptr = graph.indptr
    cdef const int32_t[::1] indices = graph.indices
    cdef const double[::1] weights = graph.edge_weight, scores = group_scores(graph, scoring)
    cdef const double[::1] inner = graph.loops, volumes = graph.degree, sizes = graph.sizes
    cdef double[::1] losses = np.full(graph.n, INFINITY)
    cdef int32_t[::1] partners = np.arange(graph.n, dtype=np.int32)
    cdef int64_t group, other, entry
    cdef double loss, size, border, united
    with nogil:
        for group in range(partners.shape[0]):
            for entry in range(indptr[group], indptr[group + 1]):
                other, border = indices[entry], weights[entry]
                size, united = sizes[group] + sizes[other], inner[group] + inner[other] + 2 * border
                loss = scores[group] + scores[other]
                loss -= score(&scoring, united, volumes[group] + volumes[other], size)
                if size > scoring.giant and (
                    border / volumes[group] + border / volumes[other] < scoring.tie
                ):
                    size = min(sizes[group], sizes[other], size - scoring.giant)
                    loss += scoring.size_penalty * size
                if loss < losses[group] and other != group:
                    losses[group], partners[group] = loss, <int32_t>other
            if partners[group] == group:
                losses[group] = scores[group]
    return np.asarray(partners), np.asarray(losses)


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
    for p in range(choosers.shape[0]):
        group, partner = choosers[p], partners[choosers[p]]
        if not merged[group] and (not merged[partner] or volumes[group] <= volumes[partner]):
            merged[group] = merged[partner] = True
            labels[group] = labels[partner]
    return np.asarray(labels)
