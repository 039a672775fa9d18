# Breadth-first search to a fixed depth from up to LANES sources at once, one bit of a word each
# (Then et al. 2014). A sweep never costs more than its searches would apart, nor more than
# `depth` passes over the arcs, and it leaves nothing behind that grows with their number.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    WORD = 64


@cython.final
cdef class Reach:
    cdef const int32_t[::1] offsets, targets
    cdef const int32_t[::1] back_offsets, back_targets  # the same arcs, listed by their heads
    cdef const double[::1] weights  # may be None
    cdef int32_t depth, lanes
    cdef readonly int64_t work      # arcs followed so far: a measure of time that repeats
    cdef uint64_t every_lane        # those that have a source
    cdef uint64_t[::1] seen         # for each node, the lanes that have reached it
    cdef int32_t[::1] touched       # the first `count` are the nodes that any lane has reached
    cdef int32_t count
    cdef uint64_t[::1] arriving, leaving
    cdef int32_t[::1] frontier, following

    # Searches from these sources, which fills `seen` and `touched`. If `apart`, each has a lane.
    cdef void search(self, const int32_t* sources, int32_t count, bint apart) noexcept nogil
    # Returns the weight of the nodes that these sources reach, or their number for no weights.
    cdef double weigh(self, const int32_t* sources, int32_t count) noexcept nogil

    # Goes on from the sources, level by level.
    cdef void run(self) noexcept nogil
    # Tells whether a frontier of this size has so many arcs that `pull` is cheaper than `push`.
    cdef bint is_wide(self, int32_t size) noexcept nogil
    # Advances one level from the heads of all arcs. Returns the number of nodes with new lanes.
    cdef int32_t pull(self) noexcept nogil
    # Advances one level from the frontier into `marks`. Returns the new length of `marked`.
    cdef int32_t push(
        self, int32_t size, uint64_t[::1] marks, int32_t[::1] marked, int32_t count
    ) noexcept nogil
