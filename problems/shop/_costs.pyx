"""The objective as kernels see it. Its contract is in the .pxd."""

cimport cython

import numpy as np

from heurion.problems.shop import objectives


@cython.final
cdef class Costs:
    def __init__(self, shop, weights):
        """`weights` is by measure, as `objectives.blend` gives it."""
        self.weights = [weights.get(name, 0.0) for name in objectives.MEASURES]
        self.sums_jobs = any([self.weights[each] for each in (TARDINESS, LATE_JOBS, FLOW_TIME)])
        self.due, self.release, self.weight = shop.due, shop.opening.job_time, shop.weight
        self.penalty = 4 * sum(weights.values()) * (1 + shop.weight.sum())
        self.machine_change = objectives.MACHINE_CHANGE
        if shop.reference is None:
            self.weights[CHANGES] = 0
        else:
            self.planned_position = shop.reference.position
            self.planned_worker = shop.reference.worker
            is_new = shop.reference.position == NONE
            self.planned_machine = np.where(is_new, np.int32(NONE), shop.reference.machine)
