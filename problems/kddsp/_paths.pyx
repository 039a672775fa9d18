"""Shortest paths from many sources, summed for closeness and betweenness (Brandes 2001)."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t

import numpy as np

cdef double MOST_PATHS = 1e290  # the counts on a large lattice would overflow
cdef int64_t NODE_WORK = 8  # a node takes as long as this many arcs


@cython.final
cdef class Paths:
    cdef const int32_t[::1] offsets, targets
    cdef int32_t[::1] depth, order, ends, onward
    cdef double[::1] sigma, pull
    cdef readonly int32_t searched  # sources
    cdef readonly int64_t work      # in arcs followed: a measure of time that repeats
    # Each sum runs over those sources, and leaves out the path from a node to itself.
    cdef readonly double[::1] through    # the shares of shortest paths that pass through a node
    cdef readonly double[::1] arrivals   # the sources that reach it
    cdef readonly double[::1] distance   # their distances to it
    cdef readonly double[::1] departures  # for a source, the nodes that it reaches

    def __init__(self, offsets, targets):
        self.offsets, self.targets = offsets, targets
        nodes = len(offsets) - 1
        self.depth = np.full(nodes, INT32_MAX, np.int32)
        self.order, self.ends = np.zeros((2, nodes + 1), np.int32)
        self.onward = np.empty(len(targets) + 1, np.int32)
        self.sigma, self.pull = np.zeros((2, nodes))
        self.through, self.arrivals, self.distance, self.departures = np.zeros((4, nodes))

    def search(self, int32_t source):
        with nogil:
            self.accumulate(self.explore(source))
        self.searched += 1

    cdef int32_t explore(self, int32_t source) noexcept nogil:
        """Counts shortest paths, and lists their arcs in `onward`. Returns the nodes reached."""
        cdef int32_t node, arc, head, level, done = 0, count = 1, kept = 0
        cdef double paths
        self.order[0], self.depth[source], self.sigma[source] = source, 0, 1
        while done < count:
            node = self.order[done]
            level, paths = self.depth[node] + 1, min(self.sigma[node], MOST_PATHS)
            self.work += NODE_WORK + self.offsets[node + 1] - self.offsets[node]
            # Most arcs lead back or sideways, unpredictably, so they are sifted without a branch.
            for arc in range(self.offsets[node], self.offsets[node + 1]):
                head = self.targets[arc]
                self.onward[kept] = head
                kept += self.depth[head] >= level
            for arc in range(self.ends[done], kept):
                head = self.onward[arc]
                self.order[count] = head
                count += self.depth[head] == INT32_MAX
                self.depth[head] = level
                self.sigma[head] += paths
            done += 1
            self.ends[done] = kept
        return count

    cdef void accumulate(self, int32_t count) noexcept nogil:
        cdef int32_t i, arc, node
        cdef double pull
        for i in range(count - 1, 0, -1):
            node, pull = self.order[i], 0
            for arc in range(self.ends[i], self.ends[i + 1]):
                pull += self.pull[self.onward[arc]]
            self.through[node] += min(self.sigma[node], MOST_PATHS) * pull
            self.pull[node] = pull + 1 / self.sigma[node]
            self.arrivals[node] += 1
            self.distance[node] += self.depth[node]
            self.depth[node], self.sigma[node] = INT32_MAX, 0
        node = self.order[0]
        self.departures[node] = count - 1
        self.depth[node], self.sigma[node] = INT32_MAX, 0
