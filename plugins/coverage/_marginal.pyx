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
    cdef const int32_t[::1] nodes, taken
    cdef double[::1] preferences
    cdef const double[::1] weights
    cdef bint has_values
    cdef int32_t[::1] overrated_columns
    cdef int32_t overrated_size
    cdef public int64_t effort
    # The highest value that the cover gave to a solution which is worth less on the graph.
    cdef readonly int64_t overrated_value

    def __init__(self, network, cover, duals, effort, seed):
        self.swaps, self.reach = MatrixSwaps(cover, duals, seed), network.forward()
        self.weights, self.has_values = network.weights, bool(network.values)
        self.nodes, self.taken = cover.nodes, cover.taken
        self.effort = effort
        self.preferences = np.zeros(len(cover.nodes))
        self.overrated_columns = self.swaps.best.copy()

    def capsule(self):
        return export_decoder(decode, <void*>self)

    def solution(self):
        return self.as_nodes(self.swaps.best[: self.swaps.best_size])

    def overrated(self):
        return self.as_nodes(self.overrated_columns[: self.overrated_size])

    cdef as_nodes(self, int32_t[::1] columns):
        return np.concatenate([self.taken, np.take(self.nodes, columns)])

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
        self.reach.clear()
        for i in range(self.swaps.best_size):
            keys[self.swaps.best[i]] = 1
            self.reach.seed(self.nodes[self.swaps.best[i]], 0)
        for i in range(self.taken.shape[0]):
            self.reach.seed(self.taken[i], 0)
        self.reach.run()
        cdef double value = self.reach.weight(&self.weights[0] if self.has_values else NULL)
        if self.swaps.best_value > max(<int64_t>value, self.overrated_value):
            self.overrated_value, self.overrated_size = self.swaps.best_value, self.swaps.best_size
            self.overrated_columns[:] = self.swaps.best
        return value


cdef double decode(void* state, double* keys, const double* prior) noexcept nogil:
    return (<Marginal>state).decode(keys, prior)
