from libc.stdint cimport int32_t

from nx_neo._model._choice cimport Candidate, Choice
from nx_neo._model._state cimport State


cdef struct Contact:
    # The edges from the node at hand into one community. All zeros stand for no edge.
    int32_t first_link  # plus 1
    int32_t links
    int32_t unexplained  # those that lead into none of the node's own communities
    float stubs  # at their other ends


cdef class Neighbourhood:
    cdef State state
    cdef Choice choice
    cdef Candidate* candidates
    cdef int32_t listed  # the number of candidates
    cdef int32_t most  # the most communities that the node may take in this visit
    cdef double objective  # of the current `choice`, up to a constant
    cdef readonly int32_t most_k  # the number of communities that the memory has room for
    cdef Contact* contacts  # by community
    cdef int32_t* reached
    cdef int32_t* shortlist
    cdef list memory

    cdef void read(self, int32_t i) noexcept nogil
    cdef int32_t gather_edges(self, int32_t i) noexcept nogil
    cdef void list_candidates(self, int32_t i, int32_t reached) noexcept nogil
    cdef void list_candidate(self, int32_t c, double own_stubs) noexcept nogil
