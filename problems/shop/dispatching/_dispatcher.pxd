# A simulation of the shop, in which rules choose each machine's next operation.
#
# An operation is routed to a machine when its job predecessor starts, is `arriving` there until
# that ends, and `waiting` afterwards. Machines decide in order of time.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.solving._heaps cimport Heaps
from heurion.rules._evaluator cimport Evaluator


@cython.final
cdef class Dispatcher:
    cdef object shop
    cdef const int32_t[::1] first_operation, first_option, option_machine, job, family, quickest
    cdef const int64_t[::1] option_duration, release, available, share, load, following
    cdef const int32_t[::1] mounted_at_first
    cdef const int64_t[:, :, ::1] setups

    cdef Evaluator rule, routing
    cdef const double[:, ::1] facts  # by operation, the inputs known in advance that the rule reads
    cdef const int32_t[::1] fact_inputs
    cdef bint rescores, looks_ahead
    cdef int32_t shortlist
    # Added to the rules' scores, by operation and by option. Both are 0 until someone writes them.
    cdef public double[::1] bias, option_bias

    cdef Heaps arriving, waiting, agenda
    cdef int64_t[::1] free, due, backlog, work_left
    cdef int32_t[::1] mounted
    cdef int64_t total_left, horizon
    cdef int32_t[::1] batch

    cdef int32_t placed
    cdef int32_t[::1] order, option
    cdef int64_t[::1] start  # the arrival, until the operation is placed
    cdef readonly int64_t makespan

    cdef void begin(self) noexcept nogil
    cdef void proceed(self, int32_t until) noexcept nogil
    cdef void route(self, int32_t op, int64_t arrival) noexcept nogil
    cdef int32_t choose_option(self, int32_t op, int64_t arrival) noexcept nogil
    cdef void wake(self, int32_t machine) noexcept nogil
    cdef void admit(self, int32_t machine, int64_t now) noexcept nogil
    cdef int32_t choose(self, int32_t machine, int64_t now) noexcept nogil
    cdef void score(self, int32_t machine, int64_t now, int lanes) noexcept nogil
    cdef void look_onward(
        self, int lane, int steps, int64_t now, int backlog_input, int work_input
    ) noexcept nogil
    cdef void place(self, int32_t op, int32_t machine) noexcept nogil

    cdef inline double priority(self, int lane) noexcept nogil:
        return self.rule.output(0, lane) + self.bias[self.batch[lane]]
