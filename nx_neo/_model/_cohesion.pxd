"""The estimate of a community's cohesion: the share of its stubs that stay inside, or 1 − leak."""

from nx_neo._model._state cimport State


cdef inline double fitted_cohesion(
    State state, double inner, double mass, double shared_members
) noexcept nogil:
    """Estimate it from the `inner` edge ends, and the share of members that are also elsewhere."""
    # Ten stubs of the usual cohesion steady the estimate for a small community.
    cdef double prior_stubs = 10
    # Without a least leak for shared members, one more community that holds every node could take
    # the place of the background.
    cdef double least_leak = 0.2 * shared_members
    cdef double ends = min(inner, mass) + prior_stubs * state.usual_cohesion
    return min(ends / (mass + prior_stubs), 1 - least_leak)
