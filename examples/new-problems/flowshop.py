"""The permutation flow shop: every job visits the machines in turn, and all keep one job order."""

import numba
import numpy as np

import heurion


class FlowShop(heurion.PermutationProblem):
    """Order the jobs of a flow shop so that the last one leaves the last machine early."""

    name = "flowshop"
    item = "job"

    def read(self, source):
        """Reads the numbers of jobs and machines, then a (machine, time) pair per operation."""
        jobs, machines, *pairs = map(int, source.text.split())
        return np.array(pairs[1::2]).reshape(jobs, machines)

    def size(self, times):
        return len(times)

    @staticmethod
    @numba.njit
    def cost(times, order):
        end = np.zeros(times.shape[1], np.int64)  # of the last job on each machine
        for job in order:
            end[0] += times[job, 0]
            for machine in range(1, times.shape[1]):
                end[machine] = max(end[machine], end[machine - 1]) + times[job, machine]
        return end[-1]
