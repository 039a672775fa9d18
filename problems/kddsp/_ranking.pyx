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
    cdef const double[::1] factors
    cdef const int32_t[::1] free, forced
    cdef int32_t wanted
    cdef Heaps picked  # with the lowest value in front

    def __init__(self, network, factors):
        self.reach, self.factors, self.forced = network.forward(), factors, network.forced
        self.free = np.flatnonzero(network.free).astype(np.int32)
        self.wanted = network.k - len(network.forced)
        self.picked = Heaps([self.wanted], breaks_ties=False)

    def capsule(self):
        return export_decoder(decode, <void*>self)

    def solution(self):
        return np.concatenate([self.forced, self.picked.items])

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

    cdef int32_t influence(self) noexcept nogil:
        cdef int32_t i
        self.reach.clear()
        for i in range(self.forced.shape[0]):
            self.reach.seed(self.forced[i], 0)
        for i in range(self.wanted):
            self.reach.seed(self.picked.at(0, i).item, 0)
        self.reach.run()
        return self.reach.count


cdef double decode(void* state, double* keys, const double* prior) noexcept nogil:
    (<Ranking>state).pick(keys, prior)
    return (<Ranking>state).influence()
