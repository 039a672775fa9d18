# Iterated greedy search (Ruiz and Stützle 2007) on schedules in which all machines take the jobs
# in one order.
#
# It removes a few jobs, and puts each back whole at its best position, on its best machines. One
# pass of tails and one of heads score all positions (Taillard 1990). The first insertions, into an
# empty schedule, are the NEH heuristic.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.problems.shop._timing cimport tick_t


cdef struct Edge:  # what a machine does on one side of a position
    tick_t time    # the end of its last operation before, or the tail of its first one after
    int32_t family  # of that operation


@cython.final
cdef class JobInsertion:
    cdef bint has_setups
    cdef const int32_t[::1] first_operation, first_option, option_machine, family
    cdef const tick_t[::1] option_duration, release, delivery
    cdef const tick_t[:, :, ::1] setups
    cdef Edge[::1] opening, closing

    # The first `placed` jobs of `sequence` are in the schedule, and the others wait their turn.
    cdef int32_t[::1] sequence, option
    cdef int32_t placed
    cdef Edge[::1] before, after  # by machine, at the position that is being scored
    cdef Edge[::1] behind         # by operation, `after` of its machine once it has been passed
    cdef int32_t[::1] chosen      # by operation, its best option at that position
    cdef tick_t busy              # the durations and setups of the placed jobs, in all
    cdef tick_t length            # the makespan of the placed jobs, as `find_tails` last saw it

    cdef int32_t[::1] kept_sequence, kept_option  # the solution that was last accepted
    cdef double kept_cost
    cdef int32_t[::1] best_sequence, best_option
    cdef tick_t shortest  # the makespan of the best solution
    cdef double mean_duration, temperature
    cdef double busy_weight  # in the cost of a position; it varies by round
    cdef int64_t moves_per_insertion
    cdef uint64_t random
    cdef int64_t work  # the options that have been read

    # Accepts the complete solution or returns to the last one, and then removes some jobs.
    cdef void begin_round(self) noexcept nogil
    # Takes the job at this position out of the schedule.
    cdef void remove(self, int32_t position) noexcept nogil
    # Removes up to `count` jobs that follow each other on one machine.
    cdef void remove_neighbors(self, int32_t count) noexcept nogil
    # Puts the next waiting job at its best position.
    cdef void insert(self) noexcept nogil
    # Sets `behind`, `busy` and `length`, and sets `before` and `after` for the first position.
    cdef void find_tails(self) noexcept nogil
    # Moves `before` and `after` past a job of the schedule.
    cdef void pass_job(self, int32_t job) noexcept nogil
    # Returns the cost of a job at the current position. Gives up above `limit`. Sets `chosen`.
    cdef double cost_here(self, int32_t job, double limit) noexcept nogil

    cdef inline tick_t setup(self, int32_t machine, int32_t first, int32_t second) noexcept nogil:
        """Returns the setup between two families."""
        return self.setups[machine, first, second] if self.has_setups else 0
