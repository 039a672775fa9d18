# Decides what each iteration works on: which measure, and which jobs or operations are to blame.

cimport cython
from libc.stdint cimport int32_t, uint64_t

from heurion.plugins.shop_search.general._network cimport Network
from heurion.problems.shop._costs cimport MEASURES
from heurion.problems.shop._timing cimport tick_t

cdef enum:
    OVERRUN = MEASURES  # stands beside the measures while the schedule is infeasible


@cython.final
cdef class Focus:
    cdef Network network
    cdef uint64_t random
    cdef const double[:, ::1] levels  # the objective's weights, by level and measure
    cdef const tick_t[::1] ideal  # when each job could end if it had the shop to itself
    cdef double mean_duration

    cdef int32_t level, measure
    cdef tick_t[::1] deadline  # by job, the latest end that harms no level up to this one
    cdef int32_t[::1] suspects  # operations whose end, or whose setup or change, costs something
    cdef double[::1] blame  # for each suspect, its share of the blame and that of all before it
    cdef int32_t count

    # Picks the first level that can still gain, though it passes over each with this probability.
    # Returns false if none can.
    cdef bint choose(self, double onward) noexcept nogil
    # Lists the suspects for the present measure.
    cdef void accuse(self) noexcept nogil
    # Fills `deadline` for the present level.
    cdef void set_deadlines(self) noexcept nogil
    # A suspect, drawn by its share of the blame.
    cdef int32_t draw(self) noexcept nogil

    cdef inline void suspect(self, int32_t op, double blame) noexcept nogil:
        """Adds an operation to the suspects."""
        self.suspects[self.count] = op
        self.blame[self.count] = blame + (self.blame[self.count - 1] if self.count else 0)
        self.count += 1
