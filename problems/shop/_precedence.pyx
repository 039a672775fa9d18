"""Passes over a precedence graph, for `precedence.py`."""

cimport cython
from libc.stdint cimport int32_t, int64_t

import numpy as np


@cython.final
cdef class Arcs:
    def __init__(self, neighbors):
        self.first, self.operation, self.lag = neighbors.first, neighbors.operation, neighbors.lag


def repair(predecessors, successors, const int32_t[::1] order):
    """Returns the order with each operation held back until its predecessors are in."""
    cdef Arcs onward = Arcs(successors)
    # An operation waits for each of its predecessors, and once more for its own turn.
    cdef int32_t[::1] waits = np.diff(predecessors.first) + 1
    cdef int32_t[::1] repaired = np.empty(order.shape[0], np.int32)
    cdef int32_t index, arc, op, count = 0, passed_on = 0
    with nogil:
        for index in range(order.shape[0]):
            op = order[index]
            waits[op] -= 1
            if not waits[op]:
                repaired[count] = op
                count += 1
            while passed_on < count:
                op = repaired[passed_on]
                passed_on += 1
                for arc in range(onward.first[op], onward.first[op + 1]):
                    waits[onward.operation[arc]] -= 1
                    if not waits[onward.operation[arc]]:
                        repaired[count] = onward.operation[arc]
                        count += 1
    return np.asarray(repaired)[:count]


def longest_paths(neighbors, const int32_t[::1] order, const int64_t[::1] duration, least):
    """Returns the longest path from each operation through its neighbours, without itself.

    `order` must have each operation after its neighbours.
    """
    cdef Arcs arcs = Arcs(neighbors)
    cdef int64_t[::1] length = np.array(least, np.int64)
    cdef int32_t index, arc, op, other
    with nogil:
        for index in range(order.shape[0]):
            op = order[index]
            for arc in range(arcs.first[op], arcs.first[op + 1]):
                other = arcs.operation[arc]
                length[op] = max(length[op], length[other] + duration[other] + arcs.lag[arc])
    return np.asarray(length)
