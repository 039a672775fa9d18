"""Follows influence forwards from the definition, for the checker."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from heurion.solving._random cimport random_bits

import numpy as np


def hops(network, const int32_t[::1] seeds):
    """Returns each node's number of arcs from the nearest of these distinct seeds, or -1 past d."""
    cdef const int32_t[::1] offsets = network.graph.successors.offsets
    cdef const int32_t[::1] targets = network.graph.successors.targets
    cdef int32_t[::1] found = np.full(len(network.graph), -1, np.int32), queue = found.copy()
    cdef int32_t node, arc, done = 0, size = 0, depth = network.d
    for node in seeds:
        found[node], queue[size], size = 0, node, size + 1
    while done < size and found[queue[done]] < depth:
        node, done = queue[done], done + 1
        for arc in range(offsets[node], offsets[node + 1]):
            if found[targets[arc]] < 0:
                found[targets[arc]], queue[size], size = found[node] + 1, targets[arc], size + 1
    return np.asarray(found)


@cython.final
cdef class Simulation:
    """Each arc's coin follows from the run's number and the arc's, whenever it is tossed.

    So a run reaches the same nodes in any order of the seeds, and two choices of seeds are compared
    on the same luck.
    """

    cdef const int32_t[::1] offsets, targets
    cdef const uint32_t[::1] odds  # an arc is live if 31 random bits are below this
    cdef const double[::1] weights
    cdef int32_t[::1] hops_left    # for each node that is reached, and otherwise -1
    cdef int32_t[::1] reached, queue
    cdef int32_t count, hops, step
    cdef readonly int64_t work     # coins tossed so far

    def __init__(self, network):
        graph = network.graph
        self.offsets, self.targets = graph.successors.offsets, graph.successors.targets
        self.odds = np.round(graph.probabilities * 2.0**31).astype(np.uint32)
        self.weights, self.hops, self.step = network.weights, network.d, network.d < len(graph)
        self.hops_left, self.reached, self.queue = np.full((3, len(graph)), -1, np.int32)

    def run(self, const int32_t[::1] seeds, uint64_t first, int32_t runs):
        """Returns the value reached in each run, and what each seed added in all of them."""
        cdef double[::1] totals = np.zeros(runs), adds = np.zeros(seeds.shape[0])
        cdef int32_t run, i
        cdef uint64_t luck
        cdef double added
        with nogil:
            for run in range(runs):
                luck = first + run
                luck = random_bits(&luck)
                for i in range(seeds.shape[0]):
                    added = self.cascade(seeds[i], luck)
                    adds[i] += added
                    totals[run] += added
                for i in range(self.count):
                    self.hops_left[self.reached[i]] = -1
                self.count = 0
        return np.asarray(totals), np.asarray(adds)

    cdef double cascade(self, int32_t seed, uint64_t luck) noexcept nogil:
        """Returns the value newly reached. A node that is now fewer hops away passes it on anew."""
        cdef int32_t size = 0, done = 0, node, arc, left
        cdef double added = 0
        cdef uint64_t state
        self.work += 4
        if self.hops_left[seed] < self.hops:
            added, self.queue[0], size = self.arrive(seed, self.hops), seed, 1
        while done < size and self.hops_left[self.queue[done]] > 0:
            node, done = self.queue[done], done + 1
            left = self.hops_left[node] - self.step
            self.work += 8 + self.offsets[node + 1] - self.offsets[node]
            for arc in range(self.offsets[node], self.offsets[node + 1]):
                state = luck + arc * 0x9E3779B97F4A7C15ULL
                if random_bits(&state) >> 33 < self.odds[arc]:
                    if self.hops_left[self.targets[arc]] < left:
                        added += self.arrive(self.targets[arc], left)
                        self.queue[size], size = self.targets[arc], size + 1
        return added

    cdef inline double arrive(self, int32_t node, int32_t left) noexcept nogil:
        cdef bint is_new = self.hops_left[node] < 0
        self.hops_left[node] = left
        if not is_new:
            return 0
        self.reached[self.count], self.count = node, self.count + 1
        return self.weights[node]
