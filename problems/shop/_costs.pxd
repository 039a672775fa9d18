# The objective as kernels see it: one number, in which each level outweighs all later ones.
#
# It only guides a search. What is reported comes from `objectives.py`.

cimport cython
from libc.stdint cimport int32_t

from heurion.problems.shop._timing cimport NEVER, NONE, tick_t

cdef enum:  # the measures, in the order of `objectives.MEASURES`
    MAKESPAN, TARDINESS, LATE_JOBS, MAX_LATENESS, FLOW_TIME, SETUP_TIME, CHANGES, MEASURES


@cython.final
cdef class Costs:
    cdef double weights[MEASURES]
    cdef readonly double penalty  # for each tick by which a pin is missed; it outweighs all else
    cdef double machine_change  # how many changes another machine counts for
    cdef bint sums_jobs  # whether `of_job` is ever above 0 in a feasible schedule
    cdef const tick_t[::1] due, release  # by job
    cdef const double[::1] weight
    cdef const int32_t[::1] planned_machine, planned_worker, planned_position  # by operation

    cdef inline double of_job(self, int32_t job, tick_t end) noexcept nogil:
        """The job's part in the measures that add up over jobs."""
        cdef tick_t late = max(end - self.due[job], 0)
        return self.weight[job] * (
            self.weights[TARDINESS] * late
            + self.weights[LATE_JOBS] * (late > 0)
            + self.weights[FLOW_TIME] * (end - self.release[job])
        )

    cdef inline double of_peaks(self, tick_t makespan, tick_t max_lateness) noexcept nogil:
        """The part of the measures that are a maximum over jobs."""
        if max_lateness < -NEVER // 2:  # no job has a due date
            max_lateness = 0
        return self.weights[MAKESPAN] * makespan + self.weights[MAX_LATENESS] * max_lateness

    cdef inline double of_link(
        self, int32_t machine, int32_t first, int32_t second, tick_t setup
    ) noexcept nogil:
        """What it costs that `second` follows `first`, which may be NONE, after this setup."""
        cdef double cost = self.weights[SETUP_TIME] * setup
        if (
            self.weights[CHANGES]
            and first != NONE
            and self.planned_machine[first] == machine == self.planned_machine[second]
            and self.planned_position[first] > self.planned_position[second]
        ):
            cost += self.weights[CHANGES]
        return cost

    cdef inline double of_choice(self, int32_t op, int32_t machine, int32_t worker) noexcept nogil:
        """What it costs that the operation has this machine and worker."""
        if not self.weights[CHANGES] or self.planned_position[op] == NONE:
            return 0
        return self.weights[CHANGES] * (
            self.machine_change * (machine != self.planned_machine[op])
            + (worker != self.planned_worker[op])
        )
