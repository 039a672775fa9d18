# Each machine's and worker's bookings, into whose gaps operations are put one at a time.
#
# An operation never moves another. It must be placed after its predecessors, unless it is pinned.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.problems.shop._costs cimport Costs
from heurion.problems.shop._precedence cimport Arcs
from heurion.problems.shop._timing cimport Span, Timing, tick_t


cdef struct Booking:
    tick_t begin
    tick_t end
    tick_t room  # on a machine, the open time since the booking before
    int32_t op
    int32_t family


cdef struct Placement:
    int32_t option
    int32_t worker
    int32_t machine_slot  # the index in `bookings` that it would take
    int32_t worker_slot
    Span span
    int64_t turn  # orders operations within an instant
    double score


cdef struct Preference:
    # A placement's score is its end, plus these weights times what it uses up. The lowest wins.
    double duration
    double setup  # on the setup time that it adds
    double cost  # on what it adds to the objective through setups and changes


@cython.final
cdef class Timetable:
    cdef object shop
    cdef Timing timing
    cdef Costs costs
    cdef Arcs predecessors
    cdef int32_t machines  # resources are numbered machines first, then workers
    cdef const int32_t[::1] first_operation, first_option, option_machine, option_crew, family
    cdef const int32_t[::1] first_member, member  # the workers of each crew
    cdef const int32_t[::1] pinned  # the pinned operations, those with the least choice first
    cdef const tick_t[::1] earliest, pin
    cdef const tick_t[:, :, ::1] setups

    # A resource's bookings are sorted, from `first[r]` up to `stop[r]`. The one before them holds
    # the resource's opening, and the one at `stop[r]` begins after all times.
    cdef Booking[::1] bookings
    cdef int32_t[::1] first, stop
    cdef tick_t[::1] widest  # by machine, no less than the room before any of its bookings

    cdef int32_t[::1] option, worker  # by operation; the option is NONE while it is not placed
    cdef tick_t[::1] start, end, worker_end
    cdef int64_t[::1] turn
    cdef int64_t turns  # the turn of the next placement that is found
    cdef double side_costs  # of all setups and changes
    cdef int32_t unmet_setups  # taking an operation out can leave too little time for a setup
    cdef readonly int64_t work  # roughly in nanoseconds, but counted, so that runs repeat

    cdef public Preference preference  # a dictionary in Python
    cdef public double[::1] option_bias  # is added to each option's score

    # Takes all operations out, and books the pinned ones: in `options` and `workers` if given.
    cdef void reset(self, const int32_t* options, const int32_t* workers) noexcept nogil
    # When the operation's releases and predecessors allow it to start.
    cdef tick_t ready(self, int32_t op) noexcept nogil
    # The placement with the lowest score from `ready` on. `option` and `worker` narrow the choice,
    # unless they are NONE.
    cdef Placement find(
        self, int32_t op, tick_t ready, int32_t option, int32_t worker
    ) noexcept nogil
    # Tries each of a machine's gaps, and keeps in `best` any placement that beats it.
    cdef void try_option(
        self, int32_t op, int32_t option, int32_t worker, tick_t ready, Placement* best
    ) noexcept nogil
    # Finds the worker who lets the operation end first, and before `limit`. False if none does.
    cdef bint staff(
        self, Placement* placement, int32_t worker, tick_t ready, tick_t limit
    ) noexcept nogil
    # The index of the resource's first booking that ends after a moment.
    cdef int32_t slot_after(self, int32_t resource, tick_t moment) noexcept nogil
    # The index of an operation's booking.
    cdef int32_t slot_of(self, int32_t resource, int32_t op, tick_t end) noexcept nogil
    # Books a placement. Nothing may have changed since it was found or taken out.
    cdef void put(self, int32_t op, Placement placement) noexcept nogil
    # Takes an operation out, and returns the placement that would put it back.
    cdef Placement take(self, int32_t op) noexcept nogil
    # Counts the link from a machine's booking to the one before it: `sign` is 1 or -1.
    cdef void count_link(self, int32_t machine, int32_t slot, int32_t sign) noexcept nogil
    # When the last operation of a job ends.
    cdef tick_t job_end(self, int32_t job) noexcept nogil
    # By how much a full timetable misses pins, setups and calendars. It is 0 if it is feasible.
    cdef double overrun(self) noexcept nogil
    # The cost of a full timetable, without any penalty.
    cdef double cost(self) noexcept nogil

    cdef inline tick_t setup(
        self, int32_t machine, int32_t before, int32_t after
    ) noexcept nogil:
        """The setup between two families."""
        return self.setups[machine, before, after]
