"""Traces a critical path. Its contract is in the .pxd."""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from heurion.plugins.shop_search.kernel._graph cimport tick_t
from heurion.solving._random cimport random_below, random_bits

import numpy as np


@cython.final
cdef class CriticalPath:
    def __init__(self, operations):
        self.nodes, self.block_first, self.block_last = np.zeros((3, operations), np.int32)

    cdef void trace(self, Graph graph, uint64_t* random) noexcept nogil:
        cdef node_t source, other, node = 0
        cdef int32_t index, starts = 0, length = 0, blocks = 0, first = 0
        cdef tick_t by_job = 0, by_machine = 0
        cdef uint64_t coins = random_bits(random)
        for source in range(graph.first_source, graph.first_sink):
            other = graph.next[source]
            by_machine = graph.end[source] + graph.gap[other] + graph.tail[other]
            if by_machine == graph.makespan and other < graph.first_source:
                starts += 1
                if starts == 1 or random_below(random, starts) == 0:
                    node, self.from_source = other, True
        for index in range(graph.released.shape[0]):
            other = graph.released[index]
            if graph.end[other - 1] + graph.tail[other] == graph.makespan:
                starts += 1
                if starts == 1 or random_below(random, starts) == 0:
                    node, self.from_source = other, False
        while graph.rank[node] >= 0:
            first = length
            while True:
                self.nodes[length] = node
                length += 1
                other, by_job = graph.next[node], graph.tail[node + 1]
                by_machine = graph.gap[other] + graph.tail[other]
                coins = (coins >> 1) | (coins << 63)
                if by_machine + <tick_t>(coins & 1) <= by_job or other >= graph.first_source:
                    break
                node = other
            # Each run on a machine is written as a block, and counts if it has several operations.
            self.block_first[blocks], self.block_last[blocks] = first, length - 1
            blocks += length > first + 1
            node = other if by_machine > by_job else node + 1
        self.length, self.blocks, self.to_sink = length, blocks, by_machine >= by_job
