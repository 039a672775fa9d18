"""The paper's decoder: the k nodes of highest greedy value (Eq. 10 and 11)."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from heurion.solving._heaps cimport Heaps
from heurion.abi cimport export_decoder
from heurion.problems.kddsp._reach cimport Reach

import numpy as np


@cython.final
cdef class Ranking:
    cdef Reach reach
    cdef const double[::1] factors, costs
    cdef const int32_t[::1] free
    cdef int32_t forced, wanted, count
    cdef double budget
    cdef Heaps picked  # with the lowest value in front
    cdef int32_t[::1] chosen  # the first `count` are the forced nodes, and the picked ones that fit

    def __init__(self, network, factors):
        limits = network.limits
        self.reach, self.factors, self.forced = network.forward(), factors, len(network.forced)
        self.free = np.flatnonzero(network.free).astype(np.int32)
        self.wanted, self.budget, self.costs = limits.k, limits.budget, limits.costs
        self.chosen = np.pad(network.forced, (0, self.wanted + 1))
        self.picked = Heaps([self.wanted], breaks_ties=False)

    def capsule(self):
        return export_decoder(decode, <void*>self)

    def solution(self):
        return np.array(self.chosen[: self.count])

    cdef void pick(self, const double* keys, const double* prior) noexcept nogil:
        cdef int32_t i, node
        cdef double value, lowest = -INFINITY
        if self.wanted == 0:
            return
        self.picked.fill(0, self.wanted, lowest)
        for i in range(self.free.shape[0]):
            node = self.free[i]
            value = self.factors[node] * keys[node]
            if prior:
                value *= prior[node]
            if value > lowest:
                self.picked.replace(0, 0, value, node)
                lowest = self.picked.at(0, 0).key

    cdef void afford(self) noexcept nogil:
        """Takes the picked nodes from the highest value down, each if it still fits the budget."""
        cdef int32_t i, node
        cdef int32_t* ranked = &self.chosen[self.forced]
        cdef double left = self.budget
        for i in range(self.wanted - 1, -1, -1):
            ranked[i] = self.picked.remove(0, 0) if self.budget else self.picked.at(0, i).item
        self.count = self.forced
        for node in ranked[: self.wanted]:
            if self.costs[node] <= left:
                self.chosen[self.count], self.count = node, self.count + 1
                left -= self.costs[node]

    cdef double decode(self, const double* keys, const double* prior) noexcept nogil:
        self.pick(keys, prior)
        self.afford()
        return self.reach.weigh(&self.chosen[0], self.count)


cdef double decode(void* state, double* keys, const double* prior) noexcept nogil:
    return (<Ranking>state).decode(keys, prior)
