"""The decoder of the default solver: a key for each column of a `Cover`."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.solving._random cimport random_unit
from heurion.abi cimport export_decoder
from heurion.plugins.coverage._matrix_swaps cimport MatrixSwaps
from heurion.problems.kddsp._reach cimport Reach

import numpy as np

cdef double COOLEST = 0.08, HOTTEST = 0.32  # what suits varies by graph, so each decode draws one
UNPICKED_KEY = 0.4
cdef double unpicked_key = UNPICKED_KEY


@cython.final
cdef class Marginal:
    cdef MatrixSwaps swaps
    cdef Reach reach
    cdef const int32_t[::1] nodes
    cdef double[::1] preferences
    # Two solutions, as nodes. Both begin with the `taken` nodes that the cover has picked already.
    cdef int32_t[::1] last, overrated_nodes
    cdef int32_t taken, last_size, overrated_size
    cdef public int64_t effort
    # The highest value that the cover gave to a solution which is worth less on the graph.
    cdef readonly int64_t overrated_value

    def __init__(self, network, cover, duals, seed):
        self.swaps, self.reach = MatrixSwaps(cover, duals, seed), network.forward()
        self.nodes, self.taken = cover.nodes, len(cover.taken)
        self.preferences = np.zeros(len(cover.nodes))
        self.last = np.pad(cover.taken, (0, len(self.swaps.best)))
        self.overrated_nodes = self.last.copy()

    def capsule(self):
        return export_decoder(decode, <void*>self)

    def solution(self):
        return np.array(self.last[: self.last_size])

    def overrated(self):
        return np.array(self.overrated_nodes[: self.overrated_size])

    cdef double decode(self, double* keys, const double* prior) noexcept nogil:
        cdef int32_t column, i
        cdef double heat = COOLEST + (HOTTEST - COOLEST) * random_unit(&self.swaps.random)
        for column in range(self.nodes.shape[0]):
            self.preferences[column] = keys[column] * (prior[self.nodes[column]] if prior else 1)
        self.swaps.build(self.preferences)
        self.swaps.improve(self.effort, heat)

        # A child then prefers its parents' columns, and fills up greedily where they overlap.
        for column in range(self.nodes.shape[0]):
            keys[column] = unpicked_key
        for i in range(self.swaps.best_size):
            keys[self.swaps.best[i]] = 1
            self.last[self.taken + i] = self.nodes[self.swaps.best[i]]
        self.last_size = self.taken + self.swaps.best_size
        cdef double value = self.reach.weigh(&self.last[0], self.last_size)
        if self.swaps.best_value > max(<int64_t>value, self.overrated_value):
            self.overrated_value, self.overrated_size = self.swaps.best_value, self.last_size
            self.overrated_nodes[:] = self.last
        return value


cdef double decode(void* state, double* keys, const double* prior) noexcept nogil:
    return (<Marginal>state).decode(keys, prior)
