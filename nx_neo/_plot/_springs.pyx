"""The steps of the layout, in which edges pull nodes together and near nodes push each other."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef double REACH = 2.0  # of the push between two nodes
# A long edge pulls no harder than one of this length, or it would drag its ends to the rims.
cdef double LONGEST = 3.0


cdef class Springs:
    """The forces on n nodes. Its arrays of points have a row (x, y) for each node.

    The edges are a CSR matrix of their stiffness. A node is also drawn to its `anchor` as firmly
    as its `grip` says, and stays within `room` of its `center`.
    """

    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const double[::1] stiffness, grip, room
    cdef const double[:, ::1] anchor, center
    cdef double[:, ::1] push, move, in_order
    cdef int64_t[::1] cell, first, by_cell

    def __init__(self, indptr, indices, stiffness, anchor, grip, center, room):
        self.indptr, self.indices, self.stiffness = indptr, indices, stiffness
        self.anchor, self.grip, self.center, self.room = anchor, grip, center, room
        n = len(room)
        self.push, self.move, self.in_order = np.empty((3, n, 2))
        self.cell, self.by_cell = np.empty((2, n), np.int64)
        self.first = np.empty(8 * n + 16, np.int64)  # for the most cells that `sort` makes

    def step(self, double[:, ::1] position, double heat):
        """Move all nodes at once, as `heat` falls from 1 to 0 over the steps.

        Springs rule at first, when nodes can pass each other, and repulsion at the end.
        """
        cdef Py_ssize_t i, place
        cdef double x, y, scale
        with nogil:
            self.pull(position)
            self.repel(position)
            for place in range(position.shape[0]):
                i = self.by_cell[place]
                x = heat * heat * self.move[i, 0] + 1.5 * (1 - heat) * self.push[place, 0]
                y = heat * heat * self.move[i, 1] + 1.5 * (1 - heat) * self.push[place, 1]
                scale = shortening(x, y, 0.1 + heat)
                x = position[i, 0] + scale * x - self.center[i, 0]
                y = position[i, 1] + scale * y - self.center[i, 1]
                scale = shortening(x, y, self.room[i])
                position[i, 0] = self.center[i, 0] + scale * x
                position[i, 1] = self.center[i, 1] + scale * y

    cdef void pull(self, const double[:, ::1] position) noexcept nogil:
        """Set `move` to the pull of each node's anchor and edges."""
        cdef int64_t i, entry
        cdef double x, y, dx, dy, scale
        for i in range(position.shape[0]):
            x = self.grip[i] * (self.anchor[i, 0] - position[i, 0])
            y = self.grip[i] * (self.anchor[i, 1] - position[i, 1])
            for entry in range(self.indptr[i], self.indptr[i + 1]):
                dx = position[self.indices[entry], 0] - position[i, 0]
                dy = position[self.indices[entry], 1] - position[i, 1]
                scale = self.stiffness[entry] * shortening(dx, dy, LONGEST)
                x, y = x + scale * dx, y + scale * dy
            self.move[i, 0], self.move[i, 1] = x, y

    cdef void repel(self, const double[:, ::1] position) noexcept nogil:
        """Set `push`, in the order of `by_cell`, to the push from the nodes within reach."""
        cdef int64_t width = self.sort(position), place, cell
        self.push[:, :] = 0
        # Each pair is met once: in one cell, in the next, or in the three of the row above.
        for place in range(position.shape[0]):
            cell = self.cell[self.by_cell[place]]
            self.push_apart(place, place + 1, self.first[cell + 2])
            self.push_apart(place, self.first[cell + width - 1], self.first[cell + width + 2])

    cdef inline void push_apart(self, int64_t place, int64_t start, int64_t stop) noexcept nogil:
        cdef int64_t other
        cdef double dx, dy, distance, scale
        for other in range(start, stop):
            dx = self.in_order[place, 0] - self.in_order[other, 0]
            dy = self.in_order[place, 1] - self.in_order[other, 1]
            if dx * dx + dy * dy < REACH * REACH:
                distance = length(dx, dy)
                scale = (1 - distance / REACH) * (1 - distance / REACH) / distance
                self.push[place, 0] += scale * dx
                self.push[place, 1] += scale * dy
                self.push[other, 0] -= scale * dx
                self.push[other, 1] -= scale * dy

    cdef int64_t sort(self, const double[:, ::1] position) noexcept nogil:
        """Sort the nodes into the square cells of a grid, and return its width in cells.

        The nodes of cell c are `by_cell[first[c]:first[c + 1]]`, and `in_order` has their
        positions. Empty cells lie to the left, to the right and above, so each has neighbours.
        """
        cdef int64_t n = position.shape[0], i, cell, width, cells
        cdef double left = INFINITY, right = -INFINITY, low = INFINITY, high = -INFINITY
        cdef double side = REACH
        for i in range(n):
            left, right = min(left, position[i, 0]), max(right, position[i, 0])
            low, high = min(low, position[i, 1]), max(high, position[i, 1])
        while True:
            width = <int64_t>((right - left) / side) + 3
            cells = width * (<int64_t>((high - low) / side) + 2)
            if cells < self.first.shape[0]:
                break
            side *= 2
        self.first[: cells + 1] = 0
        for i in range(n):
            cell = <int64_t>((position[i, 1] - low) / side) * width
            self.cell[i] = cell + <int64_t>((position[i, 0] - left) / side) + 1
            self.first[self.cell[i]] += 1
        for cell in range(cells):
            self.first[cell + 1] += self.first[cell]
        for i in range(n):  # fills each cell from its end, which leaves `first` at its start
            cell = self.cell[i]
            self.first[cell] -= 1
            self.by_cell[self.first[cell]] = i
            self.in_order[self.first[cell], 0] = position[i, 0]
            self.in_order[self.first[cell], 1] = position[i, 1]
        return width


cdef inline double length(double x, double y) noexcept nogil:
    return sqrt(x * x + y * y + 1e-18)  # never 0, as it divides


cdef inline double shortening(double x, double y, double longest) noexcept nogil:
    """Return the factor that makes a vector no longer than `longest`."""
    return min(1.0, longest / length(x, y))
