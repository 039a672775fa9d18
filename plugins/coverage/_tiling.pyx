"""Covers a whole graph with the reaches of spread-out nodes, in a few passes over its arcs."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def forest(const int32_t[::1] offsets, const int32_t[::1] targets, const int32_t[::1] roots):
    """Searches breadth first from each root that is not reached yet.

    Returns the nodes in the order of their discovery, and their parents. A root is its own.
    """
    cdef int32_t[::1] order = np.empty(roots.shape[0], np.int32)
    cdef int32_t[::1] parents = np.full(roots.shape[0], -1, np.int32)
    cdef int32_t i, arc, node, size = 0, done = 0
    with nogil:
        for i in range(roots.shape[0]):
            if parents[roots[i]] < 0:
                parents[roots[i]], order[size], size = roots[i], roots[i], size + 1
            while done < size:
                node, done = order[done], done + 1
                for arc in range(offsets[node], offsets[node + 1]):
                    if parents[targets[arc]] < 0:
                        parents[targets[arc]], order[size], size = node, targets[arc], size + 1
    return np.asarray(order), np.asarray(parents)


def tile(network, const int32_t[::1] order, const int32_t[::1] parents):
    """For each node in order that is not reached yet, picks its highest ancestor within d arcs.

    Returns the weight that each node newly reached when it was picked, or 0. A search stops at
    nodes that an earlier pick is as near to, so all of them together cost little more than one
    pass over the graph.
    """
    cdef const int32_t[::1] offsets = network.graph.successors.offsets
    cdef const int32_t[::1] targets = network.graph.successors.targets, forced = network.forced
    cdef const double[::1] weights = network.weights
    cdef const uint8_t[::1] free = network.free.view(np.uint8)
    cdef int32_t[::1] hops_left = np.full(order.shape[0], -1, np.int32)
    cdef int32_t[::1] queue = np.empty(order.shape[0], np.int32)
    cdef double[::1] gains = np.zeros(order.shape[0])
    cdef int32_t i, pick, node, head, arc, size, done, left, depth = network.d
    cdef double gain
    cdef int64_t climbs = 64 * <int64_t>order.shape[0]  # where no ancestor is free, they repeat
    with nogil:
        for i in range(-forced.shape[0], order.shape[0]):
            if i < 0:
                pick = forced[-1 - i]
            else:
                node = order[i]
                if hops_left[node] >= 0 or weights[node] == 0:
                    continue
                pick, left = node, depth
                while left and parents[node] != node and climbs:
                    node, left, climbs = parents[node], left - 1, climbs - 1
                    pick = node if free[node] else pick
                if not free[pick]:
                    continue
            gain = weights[pick] if hops_left[pick] < 0 else 0
            hops_left[pick], queue[0], size, done = depth, pick, 1, 0
            while done < size and hops_left[queue[done]] > 0:
                node, done = queue[done], done + 1
                # With no limit on hops there is no need to count them, and nodes are met only once.
                left = hops_left[node] - (depth < order.shape[0])
                for arc in range(offsets[node], offsets[node + 1]):
                    head = targets[arc]
                    if hops_left[head] < left:
                        gain += weights[head] if hops_left[head] < 0 else 0
                        hops_left[head], queue[size], size = left, head, size + 1
            gains[pick] = gain
    return np.asarray(gains)
