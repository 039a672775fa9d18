# The timing rule: when an operation can start, and when it then ends.
#
# Every kernel times operations through this file. The checker states the rule again, on its own.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

ctypedef int64_t tick_t

cdef enum:
    NONE = -1  # no machine, no worker or no pin

cdef extern from *:
    const tick_t NEVER "4000000000000000LL"  # as in arrays.py


cdef inline tick_t earliest_start(tick_t job_ready, tick_t machine_set_up) noexcept nogil:
    """The start in a shop without calendars. The machine is set up `setup` after its last end."""
    return max(job_ready, machine_set_up)


cdef struct Span:
    tick_t start
    tick_t end
    tick_t worker_end  # when the worker may leave


cdef struct Window:
    tick_t begin
    tick_t end
    tick_t worked  # the open time before it


cdef struct Cycle:  # see `calendars.Cycle`
    int32_t first  # its windows are those from `first` to `last`
    int32_t last
    int32_t recent  # the window that was found last; the next query is usually near it
    tick_t begin
    tick_t period
    tick_t limit  # from here on, times are first folded back by whole periods
    tick_t worked_by_begin
    tick_t worked_per_period


@cython.final
cdef class Timing:
    # A cycle is the common open time of some calendars. Cycle 0 is always open. Each thread needs
    # a `Timing` of its own.
    cdef Window[::1] windows
    cdef Cycle[::1] cycles
    cdef const int32_t[::1] machine_cycle
    cdef const int32_t[::1] option_cycle  # of the option's machine and its own calendar
    cdef const int32_t[:, ::1] joint_cycle  # by option cycle and the worker's calendar
    cdef const int32_t[::1] worker_calendar
    cdef const tick_t[::1] duration, unattended
    cdef const uint8_t[::1] unbroken, pinned  # by option
    cdef bint has_calendars

    # The open time before a moment.
    cdef tick_t worked(self, int32_t cycle, tick_t moment) noexcept nogil
    # The first moment by which there has been so much open time.
    cdef tick_t reached(self, int32_t cycle, tick_t work) noexcept nogil
    # The first window that ends after a moment, which must be below the cycle's limit.
    cdef int32_t search(self, int32_t cycle, tick_t moment) noexcept nogil
    # What `span` gives in a shop with calendars.
    cdef Span span_in_calendars(self, int32_t option, int32_t worker, tick_t ready) noexcept nogil
    # The latest start from which the work ends by `end`. It may be too late for an operation that
    # cannot pause, or whose worker leaves early, so it only guides a search.
    cdef tick_t latest_start(self, int32_t option, int32_t worker, tick_t end) noexcept nogil

    cdef inline Span span(self, int32_t option, int32_t worker, tick_t ready) noexcept nogil:
        """Times an operation whose job, machine and worker are all ready at `ready`."""
        if self.has_calendars:
            return self.span_in_calendars(option, worker, ready)
        cdef tick_t end = ready + self.duration[option]
        return Span(ready, end, end - self.unattended[option])

    cdef inline tick_t set_up(self, int32_t machine, tick_t free, tick_t setup) noexcept nogil:
        """When a machine that is free from `free` has finished a setup."""
        if not setup or not self.machine_cycle[machine] or free >= NEVER:
            return free + setup
        cdef int32_t cycle = self.machine_cycle[machine]
        return self.reached(cycle, self.worked(cycle, free) + setup)

    cdef inline tick_t open_time(self, int32_t machine, tick_t begin, tick_t end) noexcept nogil:
        """How long a machine is open between two moments."""
        cdef int32_t cycle = self.machine_cycle[machine]
        return self.worked(cycle, end) - self.worked(cycle, begin) if cycle else end - begin

    cdef inline int32_t cycle_of(self, int32_t option, int32_t worker) noexcept nogil:
        """The cycle in which an option's work advances while this worker, or none, attends it."""
        if worker == NONE:
            return self.option_cycle[option]
        return self.joint_cycle[self.option_cycle[option], self.worker_calendar[worker]]

    cdef inline int32_t window_at(self, int32_t cycle, tick_t moment) noexcept nogil:
        """As `search`, but quick if the window is the same as last time."""
        cdef int32_t window = self.cycles[cycle].recent
        if self.windows[window - 1].end <= moment < self.windows[window].end:
            return window
        return self.search(cycle, moment)
