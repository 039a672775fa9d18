# Scores several moves in one pass over the network, each in a lane of its own.
#
# For each node and lane, the pass finds by how much that move shifts the node's end. All lanes do
# the same sums and maxima, so the compiler turns them into vector instructions. The moved operation
# gets the end that its move estimates; that is exact unless the move also shifts a new predecessor
# of it by way of other operations.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from heurion.plugins.shop_search.general._network cimport Move, Network
from heurion.problems.shop._timing cimport tick_t

cdef enum:
    LANES = 20  # GCC unrolls loops of up to 16 steps first, and then fails to vectorize them


cdef struct Shifts:
    float lane[LANES]


@cython.final
cdef class Lanes:
    cdef Network network
    cdef Move moves[LANES]
    cdef int count  # of the moves
    cdef double changes[LANES]  # by how much each raises the cost
    cdef double scores[LANES]  # that, with the guidance
    # Many moves leave the cost as it is, yet bring a gain nearer. So each tick by which an
    # operation starts after its aim adds `guidance` times its weight to a move's score.
    cdef double guidance
    cdef const tick_t[::1] aim
    cdef const double[::1] aim_weight

    cdef Shifts[::1] shifts  # row 0 stays zero, for all nodes that no move shifts
    cdef int32_t[::1] row  # by node
    cdef int32_t[::1] shifted  # the node of each row
    cdef int32_t rows
    cdef uint32_t[::1] relinked  # by node, a bit for each lane in which it has new predecessors
    cdef int64_t work

    # Fills `changes` and `scores` for the first `count` moves.
    cdef void score(self) noexcept nogil
    # Fills `shifts`.
    cdef void propagate(self) noexcept nogil
    # Fills `relinked`, and returns the first rank that a move can shift.
    cdef int32_t mark_relinked(self) noexcept nogil
    # The shift of one node in one lane, with the arcs that it has there and the full timing rule.
    cdef float retime(self, int32_t op, int lane) noexcept nogil
    # Turns the shifts of the jobs' ends into changes and scores.
    cdef void total(self) noexcept nogil

    cdef inline float* shifts_of(self, int32_t node) noexcept nogil:
        """A node's shift in each lane."""
        return self.shifts[self.row[node]].lane
