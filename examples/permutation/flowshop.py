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
        free_at = np.zeros(times.shape[1], np.int64)
        for job in order:
            end = 0
            for machine in range(times.shape[1]):
                end = max(end, free_at[machine]) + times[job, machine]
                free_at[machine] = end
        return free_at[-1]


@heurion.hookimpl
def register_problems():
    return [FlowShop]
