"""The search for a free spot among packed discs."""

from libc.math cimport INFINITY, M_PI, cos, sin, sqrt
from libc.stdint cimport int64_t

import numpy as np

cdef enum:
    ANGLES = 36  # spots tried around each host
    HOSTS = 12  # of each kind: the most strongly tied, and the latest


def pack_in_order(const double[::1] radius, const double[:, ::1] ties, double stretch):
    """Return a centre for each disc, placed in turn on the best free spot beside an earlier one.

    A good spot is near the discs that it is tied to, and keeps the whole compact: an ellipse
    whose width is `stretch`² times its height.
    """
    cdef Py_ssize_t count = radius.shape[0], new, other, rightmost = 0, found
    centers = np.zeros((count, 2))
    cdef double[:, ::1] center = centers
    cdef int64_t[:, ::1] strongest = np.argsort(
        -np.tril(ties, -1), axis=1, kind="stable"
    ).astype(np.int64)
    cdef int64_t[::1] hosts = np.empty(2 * HOSTS + 1, np.int64)
    with nogil:
        for new in range(1, count):
            hosts[0], found = rightmost, 1  # there is always room beside it
            for other in range(min(new, HOSTS)):
                hosts[found], hosts[found + 1] = strongest[new, other], new - 1 - other
                found += 2
            place(new, hosts[:found], center, radius, ties[new], strongest[new], stretch)
            if center[new, 0] + radius[new] > center[rightmost, 0] + radius[rightmost]:
                rightmost = new
    return centers


cdef void place(
    Py_ssize_t new,
    const int64_t[::1] hosts,
    double[:, ::1] center,
    const double[::1] radius,
    const double[::1] tie,
    const int64_t[::1] strongest,
    double stretch,
) noexcept nogil:
    """Set the centre of disc `new` to the cheapest free spot at which it touches a host."""
    cdef Py_ssize_t h, host, step, blocker = 0
    cdef double x, y, cost, least = INFINITY
    cdef double[ANGLES] across, up
    for step in range(ANGLES):
        across[step], up[step] = cos(2 * M_PI * step / ANGLES), sin(2 * M_PI * step / ANGLES)
    for h in range(hosts.shape[0]):
        host = hosts[h]
        for step in range(ANGLES):
            x = center[host, 0] + (radius[host] + radius[new]) * across[step]
            y = center[host, 1] + (radius[host] + radius[new]) * up[step]
            cost = length(x / stretch, y * stretch)
            if cost >= least or is_blocked(x, y, new, center, radius, &blocker):
                continue
            cost += mean_distance(x, y, new, center, tie, strongest)
            if cost < least:
                least, center[new, 0], center[new, 1] = cost, x, y


cdef inline bint is_blocked(
    double x,
    double y,
    Py_ssize_t new,
    const double[:, ::1] center,
    const double[::1] radius,
    Py_ssize_t* blocker,
) noexcept nogil:
    """Tell whether disc `new` would overlap an earlier one. The last `blocker` is tried first."""
    cdef Py_ssize_t other = blocker[0]
    cdef double dx, dy, apart
    for _ in range(new):
        dx, dy, apart = x - center[other, 0], y - center[other, 1], radius[new] + radius[other]
        if dx * dx + dy * dy < apart * apart * (1 - 1e-9):
            blocker[0] = other
            return True
        other = other + 1 if other + 1 < new else 0
    return False


cdef inline double mean_distance(
    double x,
    double y,
    Py_ssize_t new,
    const double[:, ::1] center,
    const double[::1] tie,
    const int64_t[::1] strongest,
) noexcept nogil:
    """Return the distance to the earlier discs of strongest tie, weighted by those ties."""
    cdef Py_ssize_t rank, other
    cdef double total = 0, weight = 0
    for rank in range(min(new, HOSTS)):
        other = strongest[rank]
        total += tie[other] * length(x - center[other, 0], y - center[other, 1])
        weight += tie[other]
    return total / weight if weight > 0 else 0


cdef inline double length(double x, double y) noexcept nogil:
    return sqrt(x * x + y * y)
