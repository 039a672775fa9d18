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
    cdef const double[::1] factors, costs, weights
    cdef const int32_t[::1] free, forced
    cdef bint has_values
    cdef int32_t wanted, count
    cdef double budget
    cdef Heaps picked  # with the lowest value in front
    cdef int32_t[::1] chosen  # the first `count` are those of them that fit the budget

    def __init__(self, network, factors):
        self.reach, self.factors, self.forced = network.forward(), factors, network.forced
        self.free = np.flatnonzero(network.free).astype(np.int32)
        self.weights, self.has_values = network.weights, bool(network.values)
        limits = network.limits
        self.wanted, self.budget, self.costs = limits.k, limits.budget, limits.costs
        self.chosen = np.zeros(self.wanted, np.int32)
        self.picked = Heaps([self.wanted], breaks_ties=False)

    def capsule(self):
        return export_decoder(decode, <void*>self)

    def solution(self):
        return np.concatenate([self.forced, self.chosen[: self.count]])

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
        cdef double left = self.budget
        for i in range(self.wanted - 1, -1, -1):
            self.chosen[i] = self.picked.remove(0, 0) if self.budget else self.picked.at(0, i).item
        self.count = 0
        for i in range(self.wanted):
            node = self.chosen[i]
            if self.costs[node] <= left:
                self.chosen[self.count], self.count = node, self.count + 1
                left -= self.costs[node]

    cdef double influence(self) noexcept nogil:
        cdef int32_t i
        self.reach.clear()
        for i in range(self.forced.shape[0]):
            self.reach.seed(self.forced[i], 0)
        for i in range(self.count):
            self.reach.seed(self.chosen[i], 0)
        self.reach.run()
        return self.reach.weight(&self.weights[0] if self.has_values else NULL)


cdef double decode(void* state, double* keys, const double* prior) noexcept nogil:
    (<Ranking>state).pick(keys, prior)
    (<Ranking>state).afford()
    return (<Ranking>state).influence()
