"""Swap search on the graph itself, for instances whose matrix would be far too large."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from heurion.plugins.coverage._swaps cimport Members, Swaps
from heurion.problems.kddsp._reach cimport Reach
from heurion.solving._random cimport random_below

import numpy as np

cdef enum:
    LONGEST_WALK = 8  # arcs back from a node that is not reached


@cython.final
cdef class GraphSwaps(Swaps):
    """A column is a node that is not forced, and a search finds its rows each time."""

    cdef Reach reach

    def __init__(self, network, seed):
        self.reach, weights = network.forward(), network.weights.copy()
        weights[self.reach.union(network.forced)] = 0
        secured = int(network.weights.sum() - weights.sum())
        super().__init__(weights, secured, network.limits, network.typical_weight, 0, seed)

    def add(self, const int32_t[::1] nodes, int64_t effort):
        """Picks these nodes in turn until the effort is spent, and returns how many it picked."""
        cdef int64_t end = self.work + effort
        cdef int32_t done = 0
        with nogil:
            while done < nodes.shape[0] and self.work < end:
                self.enter(nodes[done], self.members(nodes[done]))
                done += 1
            self.save()
        return done

    def drop_idle(self):
        """Drops each node that adds nothing to the others, from the dearest down."""
        cdef int32_t slot
        used = np.array(self.order[: self.size])
        for slot in used[np.argsort(-np.asarray(self.slots)["cost"][used], kind="stable")]:
            if self.slots[slot].loss == 0:
                self.leave(slot)
        self.save()

    def improve(self, int64_t effort, double heat):
        """Anneals. Money counts at the rate that the least useful nodes give for it."""
        slots = np.asarray(self.slots)[np.asarray(self.order[: self.size])]
        if self.budget and (paid := slots["cost"] > 0).any():
            self.full_rate = np.quantile(slots["loss"][paid] / slots["cost"][paid], 0.1)
        with nogil:
            self.anneal(effort, heat)

    cdef Members members(self, int32_t column) noexcept nogil:
        self.work -= self.reach.work
        self.reach.search(&column, 1, False)
        self.work += self.reach.work + 3 * self.reach.count
        return Members(&self.reach.touched[0], self.reach.count)

    cdef int32_t candidate(self) noexcept nogil:
        """Returns a node a few arcs from a picked one, or before one that is not reached."""
        cdef int32_t node, step, steps
        if self.size and random_below(&self.random, 4):
            node = self.slots[self.order[random_below(&self.random, self.size)]].column
            steps = 1 + random_below(&self.random, 3)
            for step in range(steps):
                node = self.neighbour(node, random_below(&self.random, 2))
            return node
        node = self.open_rows[random_below(&self.random, self.open_count)]
        steps = random_below(&self.random, 1 + min(self.reach.depth, <int32_t>LONGEST_WALK))
        for step in range(steps):
            node = self.neighbour(node, True)
        return node

    cdef inline int32_t neighbour(self, int32_t node, bint backward) noexcept nogil:
        cdef const int32_t* offsets = &self.reach.offsets[0]
        if backward:
            offsets = &self.reach.back_offsets[0]
        cdef int32_t degree = offsets[node + 1] - offsets[node]
        if degree == 0:
            return node
        cdef int32_t arc = offsets[node] + random_below(&self.random, degree)
        return self.reach.back_targets[arc] if backward else self.reach.targets[arc]
