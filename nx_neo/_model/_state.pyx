"""The model's state: a cover that changes in place, with its parameters and its sums."""

from libc.math cimport ceil, frexp, log
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from nx_neo._core.memberships import Memberships

from nx_neo._core._memory cimport allocate

COMMUNITY = np.dtype(
    [
        (field, np.float64)
        for field in "rate leak mass size log_size inner exposure tested_mass".split()
    ]
)
MOST_COMMUNITIES_OF_A_NODE = MOST_MEMBERSHIPS

# The prior adds so many nodes to each class of degree, so that no number of memberships is
# impossible. Real classes soon outweigh them, so neither value is critical.
cdef double PRIOR_NODES = 4
cdef double PRIOR_OUTLIERS = 0.3  # the share of those that are outliers, at a very low degree


cdef class State:
    """Starts without communities. The graph has no self-loops and no isolated nodes."""

    def __init__(self, graph, grades, heaviness):
        cdef int32_t i
        cdef int64_t entry
        self.n, self.indptr, self.indices = graph.n, graph.indptr, graph.indices
        self.volume = self.indices.shape[0]
        self.mean_degree = self.volume / self.n
        self.grades, self.heaviness = grades, heaviness
        self.grade_counts = count_grades(grades, len(heaviness))
        self.background = 1 / self.volume
        self.background_lift, self.lift = np.ones((2, len(heaviness)))
        self.margin = np.zeros(self.n, np.float32)
        self.lower_ends = graph.indptr[: self.n].copy()
        for i in range(self.n):
            self.most_edges = max(self.most_edges, degree_of(self, i))
            for entry in range(self.indptr[i], self.indptr[i + 1]):
                self.lower_ends[i] += self.indices[entry] < i
        for i in range(MOST_MEMBERSHIPS + 1):
            self.log_count[i] = log(max(i, 1))

        self.memory = []
        cdef size_t address = <size_t>allocate(self.memory, (self.n + 1) * sizeof(Node))
        self.rows = Rows(
            <Node*>(address + sizeof(Node) - address % sizeof(Node)),  # aligned to the cache lines
            <int32_t*>allocate(self.memory, self.indices.shape[0] * sizeof(int32_t)),
            &self.indptr[0],
        )
        self.communities = np.zeros(0, COMMUNITY)
        set_up_classes(self)
        for i in range(self.n):
            self.place(i, NULL, 0)
            self.add_to_sums(i, 1)

    @property
    def cover(self):
        """The current memberships, as a value that later moves leave alone."""
        if self.cached_cover is None:
            self.cached_cover = Memberships(*export_rows(self), self.k)
        return self.cached_cover

    def load(self, cover, communities):
        """Replace all communities. Their table must hold each one's rate and leak."""
        cdef const int64_t[::1] starts = cover.indptr
        cdef const int32_t[::1] held = cover.clusters
        cdef Community[::1] table = communities
        cdef int32_t i, c
        self.communities, self.cached_cover, self.k = communities, cover, cover.k
        self.table = &table[0] if self.k else NULL
        cdef const int32_t* first = &held[0] if held.shape[0] else NULL
        with nogil:
            for c in range(self.k):
                self.table[c].mass = self.table[c].size = 0
            self.total = self.background_mass = 0
            for i in range(self.n):
                self.class_counts[self.degree_class[i], self.rows.nodes[i].count] -= 1
                self.place(i, first + starts[i], <int32_t>(starts[i + 1] - starts[i]))
                self.add_to_sums(i, 1)
            for c in range(self.k):
                self.table[c].log_size = log(self.table[c].size + 1)

    def forget_cover(self):
        """Note that nodes are about to move, so that `cover` must be read afresh."""
        self.cached_cover = None

    cdef void move(self, int32_t i, const int32_t* row, int32_t count) noexcept nogil:
        """Give node i other communities, and make its neighbours less sure of theirs."""
        cdef int64_t entry
        self.add_to_sums(i, -1)
        update_log_sizes(self, i)
        self.place(i, row, count)
        self.add_to_sums(i, 1)
        update_log_sizes(self, i)
        for entry in range(self.indptr[i], self.indptr[i + 1]):
            self.margin[self.indices[entry]] -= 1

    cdef void place(self, int32_t i, const int32_t* row, int32_t count) noexcept nogil:
        """Write the `Node` of node i, and no sum."""
        cdef Node* node = &self.rows.nodes[i]
        cdef double leak = count == 0
        cdef int32_t p
        node.count = count
        cdef int32_t* held = communities_of(&self.rows, i)
        for p in range(count):
            held[p] = row[p]
            leak += self.table[row[p]].leak
        node.stubs, node.leak = <double>degree_of(self, i) / max(count, 1), leak

    cdef void add_to_sums(self, int32_t i, int32_t sign) noexcept nogil:
        """Add node i to the sums that it is part of, or take it out with a sign of −1."""
        cdef const Node* node = &self.rows.nodes[i]
        cdef const int32_t* held = communities_of(&self.rows, i)
        cdef int32_t p
        self.background_mass += sign * <double>node.stubs * node.leak
        self.total += sign * node.count
        self.class_counts[self.degree_class[i], node.count] += sign
        for p in range(node.count):
            self.table[held[p]].mass += sign * node.stubs
            self.table[held[p]].size += sign

    cdef void refresh_leaks(self) noexcept nogil:
        """Bring the nodes' leaks and their sum up to date, after those of communities changed."""
        cdef int32_t i
        self.background_mass = 0
        for i in range(self.n):
            self.place(i, communities_of(&self.rows, i), self.rows.nodes[i].count)
            self.background_mass += <double>self.rows.nodes[i].stubs * self.rows.nodes[i].leak


cdef inline void update_log_sizes(State state, int32_t i) noexcept nogil:
    cdef const int32_t* held = communities_of(&state.rows, i)
    cdef int32_t p
    for p in range(state.rows.nodes[i].count):
        state.table[held[p]].log_size = log(state.table[held[p]].size + 1)


cdef count_grades(const uint8_t[::1] grades, Py_ssize_t count):
    """Do as `np.bincount`, which would first copy the grades into eight bytes each."""
    cdef double[::1] counts = np.zeros(count)
    cdef Py_ssize_t entry
    if count == 1:
        counts[0] = grades.shape[0]
        return counts
    for entry in range(grades.shape[0]):
        counts[grades[entry]] += 1
    return counts


cdef tuple export_rows(State state):
    """Return the cover as the offsets and the columns of a CSR matrix."""
    cdef int64_t[::1] starts = np.zeros(state.n + 1, np.int64)
    cdef int32_t[::1] held = np.empty(<int64_t>state.total, np.int32)
    cdef int32_t i, p
    with nogil:
        for i in range(state.n):
            starts[i + 1] = starts[i] + state.rows.nodes[i].count
            for p in range(state.rows.nodes[i].count):
                held[starts[i] + p] = communities_of(&state.rows, i)[p]
    return np.asarray(starts), np.asarray(held)


cdef set_up_classes(State state):
    """Class the nodes by the octave of their degree, and add the prior's nodes to each class.

    Degrees below the mean show too little of their memberships to be classes of their own. Until
    the graph says otherwise, a node of mean degree has a further community one time in three. One
    of higher degree has more, and is less often an outlier.
    """
    cdef int octave = 0, lowest = 0, highest = 0
    frexp(state.mean_degree, &lowest)
    frexp(state.most_edges, &highest)
    cdef double[:, ::1] totals = np.zeros((2, highest - lowest + 1))
    cdef double ratio, further, none, chance
    cdef int32_t i, row, count
    state.degree_class = np.empty(state.n, np.int32)
    state.class_counts = np.empty((totals.shape[1], MOST_MEMBERSHIPS + 1))
    for i in range(state.n):
        frexp(degree_of(state, i), &octave)
        row = state.degree_class[i] = max(octave - lowest, 0)
        totals[0, row] += 1
        totals[1, row] += degree_of(state, i)
    for row in range(totals.shape[1]):
        ratio = (totals[1, row] / totals[0, row] if totals[0, row] else 1) / state.mean_degree
        further, none = ratio / (ratio + 2), PRIOR_OUTLIERS / (1 + ratio * ratio)
        chance = none
        for count in range(MOST_MEMBERSHIPS + 1):
            # Whole multiples of a power of two can be counted up and down without rounding.
            state.class_counts[row, count] = ceil(PRIOR_NODES * chance * 2.0**20) / 2.0**20
            chance = chance * further if count else (1 - none) * (1 - further)
