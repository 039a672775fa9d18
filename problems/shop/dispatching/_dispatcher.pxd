# A simulation of the shop, in which rules choose each machine's next operation.
#
# An operation is routed to a machine when its last predecessor starts, is `arriving` there until
# its predecessors have ended, and `waiting` afterwards. Machines decide in order of time. In a shop
# with extras, an operation that has a choice of machines is only routed when it arrives. Outside
# work goes to one further machine, which is always free. A pin counts as a release.

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.problems.shop._precedence cimport Arcs
from heurion.problems.shop._timing cimport NONE, Span, Timing, earliest_start, tick_t
from heurion.rules._evaluator cimport Evaluator
from heurion.solving._heaps cimport Heaps


@cython.final
cdef class Dispatcher:
    cdef object shop
    cdef Timing timing
    cdef Arcs successors
    cdef bint routes_late
    cdef int32_t outside  # the number of the machine for outside work
    cdef const int32_t[::1] first_operation, first_option, option_machine, job, family, quickest
    cdef const int32_t[::1] option_crew, first_member, member
    cdef const int32_t[::1] predecessor_count, mounted_at_first
    cdef const tick_t[::1] option_duration, earliest, available, worker_available
    cdef const tick_t[::1] share, load, following
    cdef const tick_t[:, :, ::1] setups

    cdef Evaluator rule, routing
    # By operation, the inputs known in advance that each rule reads.
    cdef const double[:, ::1] facts, routing_facts
    cdef const int32_t[::1] fact_inputs, routing_fact_inputs
    cdef const tick_t[::1] latest_start  # only if a rule reads `urgent_backlog` or `open_slack`
    cdef bint rescores, looks_ahead
    cdef int32_t shortlist
    # Added to the rules' scores, by operation and by option. Both are 0 until someone writes them.
    cdef public double[::1] bias, option_bias

    cdef Heaps arriving, waiting
    cdef Heaps agenda  # of machines that will decide, and then of operations that will be routed
    cdef tick_t[::1] free, wake_time, backlog, work_left  # by machine
    cdef tick_t[::1] worker_free
    cdef int32_t[::1] mounted
    cdef int32_t[::1] unplaced_predecessors
    cdef tick_t total_left, horizon
    cdef int32_t[::1] batch  # the operations that the rule is scoring

    cdef int32_t placed
    cdef int32_t[::1] order, option, worker
    cdef tick_t[::1] start  # the arrival, until the operation is placed
    cdef tick_t[::1] end
    cdef readonly tick_t makespan

    # Empties the shop, and sends off the operations that have no predecessor.
    cdef void begin(self) noexcept nogil
    # Goes on until so many operations are placed.
    cdef void proceed(self, int32_t until) noexcept nogil
    # Routes an operation whose predecessors are placed, at once or when it arrives.
    cdef void send(self, int32_t op) noexcept nogil
    # Gives the operation a machine, and announces it there.
    cdef void route(self, int32_t op) noexcept nogil
    # The option that the `machine` rule scores lowest.
    cdef int32_t choose_option(self, int32_t op) noexcept nogil
    # Describes one of an operation's options to the `machine` rule.
    cdef void describe_option(self, int lane, int32_t op, int32_t option) noexcept nogil
    # When an operation would end if the option's machine first did so much other work.
    cdef tick_t end_behind(self, int32_t op, int32_t option, tick_t work) noexcept nogil
    # Describes to the `machine` rule what an operation would find in the front of a queue.
    cdef void look_into_queue(self, int lane, int32_t op, int32_t machine) noexcept nogil
    # Times an option from `ready`, with the worker who ends it first, whom it writes to `worker`.
    cdef Span staff(self, int32_t option, tick_t ready, int32_t* worker) noexcept nogil
    # Puts the machine's next decision on the agenda, if it has work in sight.
    cdef void wake(self, int32_t machine) noexcept nogil
    # Moves what has arrived into the queue, by its score of this moment.
    cdef void admit(self, int32_t machine, tick_t now) noexcept nogil
    # Takes the candidate with the lowest score off its queue.
    cdef int32_t choose(self, int32_t machine, tick_t now) noexcept nogil
    # Runs the rule on the operations in `batch`.
    cdef void score(self, int32_t machine, tick_t now, int lanes) noexcept nogil
    # Describes to the rule what calendars and workers mean for an operation in `batch`.
    cdef void look_at_hours(self, int lane, int32_t machine, tick_t now) noexcept nogil
    # Describes to the rule the machine that the job visits so many steps later.
    cdef void look_onward(
        self, int lane, int steps, tick_t now, int backlog_input, int work_input
    ) noexcept nogil
    # Starts the operation as early as it can, and sends off its successors.
    cdef void place(self, int32_t op, int32_t machine) noexcept nogil

    cdef inline double priority(self, int lane) noexcept nogil:
        """The score of an operation in `batch`, with its bias."""
        return self.rule.output(0, lane) + self.bias[self.batch[lane]]

    cdef inline int32_t queued(
        self, int32_t machine, int32_t index, int32_t waiting
    ) noexcept nogil:
        """An operation from a list of so many `waiting` ones, followed by the `arriving` ones."""
        if index < waiting:
            return self.waiting.at(machine, index).item
        return self.arriving.at(machine, index - waiting).item

    cdef inline tick_t ready(self, int32_t op, int32_t machine, tick_t work) noexcept nogil:
        """When an operation has arrived, and the machine has done so much work before it."""
        if machine == self.outside:
            return self.start[op]
        return earliest_start(self.start[op], self.timing.set_up(machine, self.free[machine], work))

    cdef inline tick_t setup(self, int32_t machine, int32_t op) noexcept nogil:
        """The setup that the operation would need if it came next."""
        if machine == self.outside:
            return 0
        return self.setups[machine, self.mounted[machine], self.family[op]]
