"""Draws reverse-reachable sets (Borgs et al. 2014).

Such a set holds the nodes from which one random cascade would have come to a random root. The
chance that it meets a choice of nodes is the share of all value that they are expected to reach.
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint64_t

from heurion.solving._random cimport random_unit

import numpy as np


@cython.final
cdef class Sampler:
    """One thread's state.

    No coin is tossed for an arc that fails. The wait for the next live arc is exponential, and each
    arc uses up its hazard, -log(1 - p), of it. Where a node's arcs differ, all get the highest
    hazard, and `kept` thins those that come up (as in SUBSIM, Guo et al. 2020).
    """

    cdef const int32_t[::1] offsets, tails
    cdef const double[::1] hazards     # for each node, that of an arc into it
    cdef const double[::1] kept        # for each arc, its chance over the node's highest; or empty
    cdef const double[::1] below       # the value of all nodes up to each one
    cdef int32_t hops
    cdef int32_t[::1] marks            # the number of the last set that each node was in
    cdef int32_t[::1] entries          # room for the sets of one draw
    cdef int32_t mark
    cdef double wait
    cdef uint64_t random
    cdef readonly int32_t[::1] alone   # for each node, the sets that held nothing else
    cdef readonly int64_t work

    def __init__(self, arcs, uint64_t seed):
        self.offsets, self.tails = arcs.lists.offsets, arcs.lists.targets
        self.hazards, self.kept = arcs.hazards, arcs.kept
        self.below, self.hops = arcs.below, arcs.hops
        self.marks, self.alone = np.zeros((2, len(arcs.lists)), np.int32)
        self.entries = np.empty(2 * len(arcs.lists) + 1024, np.int32)
        self.random = seed
        self.wait = -log(1 - random_unit(&self.random))

    def draw(self, int32_t count, int32_t large, int32_t thinning):
        """Draws `count` sets, and returns the sizes and the entries of those with several nodes.

        Each root comes from its own equal part of the total value, so that chance does not decide
        how often a node is a root. Of the sets that grow past `large` nodes, only one in `thinning`
        is finished and returned.
        """
        cdef int32_t[::1] sizes = np.empty(count, np.int32)
        cdef int32_t i, size, root = 0, stored = 0, used = 0, nodes = self.marks.shape[0]
        cdef double spot, part = self.below[nodes - 1] / count
        with nogil:
            for i in range(count):
                if used + nodes > self.entries.shape[0]:
                    with gil:
                        self.entries = np.resize(self.entries, 2 * self.entries.shape[0])
                spot = (i + random_unit(&self.random)) * part
                while self.below[root] <= spot and root + 1 < nodes:
                    root += 1
                size = self.search(root, &self.entries[used], large, thinning)
                self.alone[root] += size == 1
                sizes[stored] = size
                stored += size > 1
                used += size if size > 1 else 0
        return np.array(sizes[:stored]), np.array(self.entries[:used])

    cdef inline int32_t search(
        self, int32_t root, int32_t* found, int32_t large, int32_t thinning
    ) noexcept nogil:
        """Returns the size of the set, or 0 if it is given up."""
        cdef int32_t node, arc, last, tail, size = 1, done = 0, level_end = 1, hops = self.hops
        cdef int32_t mark = self.mark + 1
        cdef double hazard, wait = self.wait
        cdef bint is_thinned = self.kept.shape[0] > 0
        found[0], self.marks[root], self.mark = root, mark, mark
        while done < size and hops:
            node, done = found[done], done + 1
            arc, last, hazard = self.offsets[node], self.offsets[node + 1], self.hazards[node]
            while wait < hazard * (last - arc):
                arc = min(arc + <int32_t>(wait / hazard), last - 1)
                wait, tail = -log(1 - random_unit(&self.random)), self.tails[arc]
                if not is_thinned or random_unit(&self.random) < self.kept[arc]:
                    if self.marks[tail] != mark:
                        found[size], self.marks[tail], size = tail, mark, size + 1
                        if size == large + 1 and random_unit(&self.random) * thinning >= 1:
                            self.wait = wait
                            self.work += size
                            return 0
                arc += 1
            wait -= hazard * (last - arc)
            if done == level_end:
                level_end, hops = size, hops - 1
        self.wait = wait
        self.work += size
        return size
